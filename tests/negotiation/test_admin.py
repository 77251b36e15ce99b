import io
import json

import pytest
from django.urls import reverse

from negotiation.models import Scenario
from parley.people.models import Ownership
from tests.desks import sit_down
from tests.negotiation.folders import genius, zipped

pytestmark = pytest.mark.django_db

IMPORT = "/admin/negotiation/scenario/import/"


@pytest.fixture
def signed_in(client, researcher):
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    return client


def test_a_researcher_picks_two_of_three_profiles(signed_in, researcher):
    files = genius()
    page = signed_in.post(IMPORT, {"file": zipped({**files, "trip_Cy.xml": files["trip_Ben.xml"]})})
    assert "Pick the two" in page.text
    assert "two different" in signed_in.post(IMPORT, {"first": "trip_Cy", "second": "trip_Cy"}).text

    page = signed_in.post(IMPORT, {"first": "trip_Cy", "second": "trip_Ana"}, follow=True)

    scenario = Scenario.objects.get(owner=researcher)
    assert (scenario.first_name, scenario.second_name, scenario.in_playground) == ("Cy", "Ana", False)
    assert "The Nash point gives" in page.text


def test_a_file_that_is_no_zip_is_explained(signed_in):
    upload = io.BytesIO(b"Hello")
    upload.name = "trip.zip"
    assert "trip.zip: this is not a readable zip" in signed_in.post(IMPORT, {"file": upload}).text


def test_a_refused_scenario_keeps_what_was_typed(signed_in):
    issue = {"name": "Price", "weights": [1, 1], "options": [{"label": "Low", "scores": [0, 1]}] * 2}
    form = {"title": "Mine", "first_reserved_value": "35", "terms": json.dumps({"issues": [issue]})}
    page = signed_in.post(reverse("admin:negotiation_scenario_add"), form).text
    assert "appears twice" in page
    assert "&quot;Price&quot;" in page
    assert 'value="35"' in page


def test_a_researcher_sees_only_their_own_sessions_and_scenarios(signed_in, researcher, other_researcher):
    own, foreign = (sit_down(ownership=Ownership(u.pk, "pilot")) for u in (researcher, other_researcher))
    own.exchange()
    Scenario.objects.filter(slug="supply-contract").update(owner=other_researcher, in_playground=False)

    def session_page(desk):
        return signed_in.get(reverse("admin:negotiation_session_change", args=[desk.session_id]))

    assert "Worth 100 and 0 points" in session_page(own).text
    assert session_page(foreign).status_code == 404
    for url in (reverse("admin:negotiation_scenario_changelist"), "/play/"):
        assert "supply contract" not in signed_in.get(url).text.lower()
    assert signed_in.post("/play/", {"scenario": "supply-contract"}).status_code == 200


def test_a_researcher_changes_a_bundled_scenario_only_through_a_copy(signed_in, researcher):
    bundled = Scenario.objects.get(slug="job-offer")
    url = reverse("admin:negotiation_scenario_change", args=[bundled.pk])
    assert signed_in.get(url).status_code == 200
    assert signed_in.post(url, {"title": "Mine"}).status_code == 403
    action = {"action": "copy", "_selected_action": bundled.pk}
    signed_in.post(reverse("admin:negotiation_scenario_changelist"), action)
    assert Scenario.objects.get(owner=researcher).terms == bundled.terms


def test_a_scenario_that_cannot_be_played_leaves_the_playground_open(client):
    Scenario.objects.filter(slug="supply-contract").update(domain="uninstalled")
    assert "is not a domain" in client.post("/play/", {"scenario": "supply-contract"}).text
    assert client.post("/play/").status_code == 302
