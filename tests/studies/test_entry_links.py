"""Links that name a person, at a shared computer and behind a mail scanner."""

import pytest

from studies.actions.links import make_links
from studies.models import Participant
from tests.studies.building import Person, item, published, rounds, survey

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("by_personal_link", [False, True])
def test_the_next_person_at_a_computer_can_neither_read_nor_erase_the_last_ones_data(by_personal_link):
    study = published(rounds(), survey(item("note", "text")))
    links = [f"{study.get_absolute_url()}?id={name}" for name in "AB"]
    if by_personal_link:
        links = [link.get_absolute_url() for link in make_links(study, list("AB"), None)]
    browser = Person().open(links[0]).post(links[0])
    desk, first = browser.walk_away_from_round().get_absolute_url(), browser.url
    assert all("no-store" in browser.client.get(url)["Cache-Control"] for url in (first, desk))
    browser.client.post(f"{first}draft/", {"turn": browser.turn, "q1": "ZEBRA"})

    assert browser.open(links[1]).post(links[1]).row.outside_id == "B"
    assert [browser.open(url).status for url in (first, desk)] == [404, 404]
    assert browser.post(f"{first}withdraw/").status == 404
    assert browser.open(links[0]).heading == "This link has already been used"
    assert Participant.objects.get(outside_id="A").visits.last().draft == {"q1": ["ZEBRA"]}


@pytest.mark.parametrize(
    "unfilled", ["%25SURVEY_CODE%25", "%SURVEY_CODE%", "${e://Field/id}", "{{id}}", "[%id%]", ""]
)
def test_a_placeholder_is_no_id(unfilled):
    person = Person(published(), f"?id={unfilled}")
    assert (person.heading, person.row) == ("This link is incomplete", None)


def test_a_scanner_that_keeps_cookies_does_not_use_up_an_id():
    study = published()
    Person().open(study.get_absolute_url() + "?id=abc")
    assert not study.participants.exists()
    assert Person(study, "?id=abc").heading == "Consent"


@pytest.mark.parametrize(
    ("query", "outside_id"), [("?ID=abc", "abc"), ("?session_id=7", ""), ("?id=abc&SESSION_ID=7", "abc")]
)
def test_another_panels_parameters_are_not_taken_for_prolifics(query, outside_id):
    person = Person(published(), query).row
    assert (person.source, person.outside_id) == ("public_link", outside_id)
