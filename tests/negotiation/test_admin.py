import io
import json
import re

import pytest
from django.urls import reverse

from negotiation.models import Scenario
from parley.people.models import Ownership
from tests.desks import sit_down
from tests.negotiation.folders import genius, zipped
from tests.studies.admin_forms import FormReader

pytestmark = pytest.mark.django_db

IMPORT = "/admin/negotiation/scenario/import/"
NUMBERS = {"reserved_value": 35, "discount": 1}


@pytest.fixture
def signed_in(client, researcher):
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    return client


def test_a_researcher_picks_two_of_three_profiles(signed_in, researcher):
    files = genius()
    page = signed_in.post(IMPORT, {"file": zipped({**files, "trip_Cy.xml": files["trip_Ben.xml"]})})
    assert "Pick the two" in page.text
    tab = {"upload": re.search(r'name="upload" value="(\w+)"', page.text)[1], "first": "trip_Cy"}
    other_tab = zipped({**files, "trip_Cy.xml": files["trip_Ana.xml"]}, "other.zip")
    signed_in.post(IMPORT, {"file": other_tab})
    assert "two different" in signed_in.post(IMPORT, {**tab, "second": "trip_Cy"}).text

    page = signed_in.post(IMPORT, {**tab, "second": "trip_Ana"}, follow=True)

    assert "has been imported" in signed_in.post(IMPORT, {**tab, "second": "trip_Ana"}).text
    scenario = Scenario.objects.get(owner=researcher)
    assert (scenario.first_name, scenario.second_name, scenario.in_playground) == ("Cy", "Ana", False)
    assert scenario.title == "trip"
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


def add_scenario(client, issues, clicks=1):
    url = reverse("admin:negotiation_scenario_add")
    form = {
        "csrfmiddlewaretoken": FormReader(client.get(url).text).values["csrfmiddlewaretoken"],
        "title": "Mine",
        "first_name": "Ana",
        "second_name": "Ben",
        "terms": json.dumps({"issues": issues}),
    }
    form |= {f"{side}_{name}": value for side in ("first", "second") for name, value in NUMBERS.items()}
    pages = [client.post(url, form, follow=True).text for _click in range(clicks)]
    return pages[0]


def test_a_scenario_too_large_for_every_partner_says_so_and_a_double_click_saves_it_once(signed_in):
    options = [{"label": str(number), "scores": [number / 99, 1 - number / 99]} for number in range(100)]
    issues = [{"name": name, "weights": [0.3, 0.3], "options": options} for name in "ABC"]
    page = add_scenario(signed_in, issues, clicks=2)
    assert (Scenario.objects.filter(title="Mine").count(), "No partner here can play it" in page) == (1, True)


def test_the_scenario_form_speaks_in_points_and_plain_words(signed_in):
    options = [{"label": "Low", "scores": [0, 1]}, {"label": "High", "scores": [1, 0]}]
    page = add_scenario(signed_in, [{"name": "Price", "weights": [30, 1], "options": options}])
    assert "The best deal is worth 3000 points to Ana" in page
    assert "points to Ben" not in page

    page = add_scenario(
        signed_in, [{"name": "", "weights": [1, 1], "options": [{"label": "Low", "scores": [None, 1]}]}]
    )
    assert "Issue 1: give it a name" in page
    assert "Issue 1, option 1: give it a score for each role" in page

    bundled = Scenario.objects.get(slug="job-offer")
    page = signed_in.get(reverse("admin:negotiation_scenario_change", args=[bundled.pk])).text
    assert "35 points" in page
    assert ">0.35<" not in page


def test_an_import_says_that_no_partner_can_play_it_and_what_it_left_out(signed_in):
    wide = '<issue index="{0}" name="{0}" type="integer" lowerbound="1" upperbound="99">{1}</issue>'
    line = '<evaluator slope="0.01" offset="0"/><weight index="{0}" value="0.3"/>'
    issues = "".join(wide.format(number, line.format(number)) for number in range(3))
    files = dict.fromkeys(("a.xml", "b.xml"), f"<utility_space>{issues}</utility_space>")
    files |= {"domain.xml": f"<negotiation_template>{issues}</negotiation_template>", "notes.xml": "<notes/>"}
    page = signed_in.post(IMPORT, {"file": zipped(files)}, follow=True).text
    assert "No partner here can play it" in page
    assert "Left out notes.xml" in page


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
