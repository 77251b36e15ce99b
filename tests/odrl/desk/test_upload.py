import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from negotiation.models import Scenario
from odrl.scenarios import DOCUMENTS
from tests.odrl.desk.building import term, use

URL = "/admin/odrl/scenario/"


def count(operator, value):
    return use(term("count", operator, value))


@pytest.fixture
def upload(client, researcher):
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")

    def send(**changed):
        usual = count("lteq", 10), count("lteq", 300), count("lteq", 100), count("gteq", 50)
        files = {
            name: SimpleUploadedFile(
                f"{name}.json", each if isinstance(each, bytes) else json.dumps(each).encode()
            )
            for name, each in (dict(zip(DOCUMENTS, usual, strict=True)) | changed).items()
        }
        fields = {"title": "<b>Maps</b>", "assigner": "Surveyor", "assignee": "Courier"}
        return client.post(URL, fields | files, follow=True).content.decode()

    return send


def test_an_upload_is_private_and_its_report_shows_a_lawful_deal(
    upload, client, researcher, other_researcher
):
    assert URL in client.get(reverse("admin:negotiation_scenario_changelist")).content.decode()
    page = upload(provider=json.dumps(count("lteq", 10)).encode("utf-16"))
    assert "A lawful deal exists" in page and "<td>at most 100</td>" in page and "<b>Maps" not in page
    scenario = Scenario.objects.get(owner=researcher)
    assert (scenario.domain, scenario.second_name, scenario.in_playground) == ("odrl", "Courier", False)
    assert client.get(reverse("admin:negotiation_scenario_change", args=[scenario.pk])).status_code == 200

    client.force_login(other_researcher, "django.contrib.auth.backends.ModelBackend")
    assert client.get(f"{URL}{scenario.pk}/").status_code == 404
    assert "Maps" not in client.get(URL).content.decode()
    other_researcher.groups.clear()
    assert client.get(URL).status_code == 403
    client.logout()
    assert client.get(URL).status_code == 302


def test_hard_policies_that_exclude_each_other_are_named(upload):
    page = upload(hard_consumer=count("gteq", 101))
    assert "No lawful deal exists" in page and "at least 101" in page and "Play it" in page


def test_a_deal_that_the_openings_do_not_reach_is_told_apart(upload):
    def purposes(*names):
        return use(term("purpose", "isAnyOf", list(names)))

    page = upload(
        provider=purposes("a"),
        consumer=purposes("b"),
        hard_provider=purposes("a", "c"),
        hard_consumer=purposes("b", "c"),
    )
    assert "A lawful deal exists" in page and "none was found between the two openings" in page


def test_a_strict_bound_reaches_what_the_other_side_needs(upload):
    page = upload(
        provider=count("lt", 10),
        consumer=count("lteq", 100),
        hard_consumer=count("gteq", 100),
        hard_provider=count("lteq", 200),
    )
    assert "A lawful deal exists" in page and "<td>less than 101</td>" in page


def test_a_duty_and_an_obligation_to_pay_are_one_issue_and_a_fixed_clause_is_shown(upload):
    def pay(operator, price):
        return [{"action": "compensate", "constraint": [term("payAmount", operator, price)]}]

    def licence(uses, **duty):
        terms = [term("count", "lteq", uses), term("spatial", "eq", "EU")]
        return {"permission": [{"action": "use", "constraint": terms, **duty}]}

    page = upload(
        provider=licence(10, duty=pay("eq", 900)),
        consumer=licence(300) | {"obligation": pay("eq", 100)},
        hard_provider=licence(100, duty=pay("gteq", 400)),
        hard_consumer={"obligation": pay("lteq", 600)},
    )
    assert re.findall(r'<th scope="row">(.*)</th>', page) == ["Number of uses", "Payment"]
    assert "A lawful deal exists" in page and "Courier may use the data in EU." in page


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"consumer": b"{'a': 1}"}, "consumer.json: not JSON at line 1"),
        ({"hard_provider": use(term("elapsedTime", "lteq", "P1X"))}, "is not a duration"),
        ({"provider": use(term("purpose", "eq", "a\0"))}, "NUL"),
        ({"provider": b" " * 200_001}, "larger than 200 kB"),
        ({"provider": {"permission": []}}, "It has no rules"),
        ({"consumer": count("lteq", 10)}, "differ in nothing"),
        ({"hard_provider": count("lteq", 5)}, "the provider could make no offer"),
        ({"provider": count("lteq", 10) | {"urn:seal": 1}}, "urn:seal&quot;: 1, on the policy"),
        (
            {
                "provider": count("lteq", 10) | {"target": "urn:a"},
                "consumer": count("lteq", 99) | {"target": "urn:b"},
            },
            "The openings are about different assets",
        ),
    ],
)
def test_bad_input_names_the_cause_and_saves_nothing(upload, researcher, changed, cause):
    assert cause in upload(**changed)
    assert not Scenario.objects.filter(owner=researcher).exists()
