"""Variables, conditions, preparation, and the round trip from a panel."""

import html
import re
from urllib.parse import parse_qs, urlsplit

import pytest

from negotiation.state import desk_state
from studies.actions.erasure import withdraw
from studies.actions.exits import leave
from studies.actions.publishing import Unfit
from studies.exit_statuses import ExitStatus
from studies.models import Answer, Participant
from studies.pay.actions import results_of
from tests.studies.admin_forms import save
from tests.studies.building import CONSENT, DEBRIEF, Person, draft, item, page, published, rounds, survey
from tests.studies.lobby import arrive, factor, lobby, pair, ticket_of
from tests.studies.test_feedback import SALE
from tests.studies.test_league import league
from tests.studies.test_lobby_pairs import exported

pytestmark = pytest.mark.django_db
PANEL = {
    "url_parameters": ["Source"],
    "redirects": {
        way: f"https://panel.test/{way}?code={{{{id}}}}&from={{{{url.Source}}}}"
        for way in (*ExitStatus.values, "turned_away")
    },
}
QUERY = "?id=a%26b&source=x%3D1+%23y&other=dropped"
TARGET = item("target", "number")
NOSY = {"name": "S", "strategy": "LLM", "model": "Fake", "prompt": "{{answer.target}}"}


def links_on(person):
    return [html.unescape(link) for link in re.findall(r'https://panel\.test/[^"]*', person.html)]


def is_link_for(way, link):
    parts = urlsplit(link)
    return parts.path == f"/{way}" and parse_qs(parts.query) == {"code": ["a&b"], "from": ["x=1 #y"]}


def problems(*steps, **more):
    with pytest.raises(Unfit) as refusal:
        published(*steps, **more)
    return "\n".join(refusal.value.problems)


def test_a_finisher_is_sent_back_once_and_only_after_their_answers_are_stored(tmp_path):
    study = published(survey(item("mood")), rules=PANEL)
    person = Person(study, QUERY)
    assert links_on(person) == links_on(person.send()) == []

    first, again = (person.client.post(person.url, {"turn": "0.0", "q1": "2"}) for _ in range(2))
    assert is_link_for("done", first.url)
    assert again.url == person.url
    assert (Answer.objects.get().value, person.row.exit_status) == ("Rather not", "done")
    assert links_on(person.reload()) == [first.url]
    assert links_on(Person().open(person.url)) == []
    [row] = exported(study, tmp_path, "participants")
    assert (row["url_source"], "url_other" in row) == ("x=1 #y", False)


@pytest.mark.parametrize("way", sorted(set(ExitStatus) - {ExitStatus.WITHDRAWN}))
def test_each_way_out_has_its_own_link_and_no_other(way):
    person = Person(published(CONSENT, rules=PANEL), QUERY)
    leave(person.row, way)
    [link] = links_on(person.reload())
    assert is_link_for(way, link)


def test_withdrawing_gives_the_link_once_and_erases_what_it_held():
    person = Person(published(CONSENT, rules=PANEL), QUERY)
    url = person.url
    [link] = links_on(person.post(url + "withdraw/"))
    assert is_link_for("withdrawn", link)
    assert links_on(person.open(url)) == []
    assert Participant.objects.get().parameters == {}


def test_a_full_study_sends_people_back_too():
    study = published(CONSENT, rules=PANEL, running={"capacity": 1})
    Person(study)
    [link] = links_on(Person(study, QUERY))
    assert is_link_for("turned_away", link)
    assert Person(study, "?source=" + "x" * 1001).status == 404


def test_a_value_stays_text_in_a_page_and_is_encoded_in_a_link():
    text = "Hello **{{answer.name}}**, [on](https://q.test/?n={{ answer.name }}&c={{code}})"
    typed = '<b>"[x](https://e.test)" {{id}} & *y*'
    person = Person(published(survey(item("name", "text")), page("next", text=text, title="{{answer.name}}")))
    person.send(q1=typed)
    assert f"<strong>{html.escape(typed)}</strong>" in person.html
    assert person.heading == html.escape(typed)
    link = html.unescape(re.search(r'href="(https://q\.test[^"]*)"', person.html)[1])
    assert parse_qs(urlsplit(link).query) == {"n": [typed], "c": ["P0001"]}


def test_a_rounds_role_and_result_can_be_piped():
    before = page("before", text="Next: {{role}} in {{round}}.", timing="before_each_round")
    after = page("after", text="Got {{result.points}}, {{result.agreed}}.", show_if="result.agreed = 0")
    person = Person(published(before, rounds(changes={"role": "second"}), after))
    [scenario] = person.row.design.materials.scenario.values()
    assert f"Next: {scenario.roles[1].name} in 1." in person.html
    person.send().walk_away_from_round()
    assert f"Got {100 * scenario.roles[1].reserved_value:g}, 0." in person.html


@pytest.mark.parametrize(("language", "shown"), [("", "−$1,250.50 and 2.5"), ("de", "−1.250,50 $ and 2,5")])
def test_a_number_is_written_for_people_in_a_page_and_for_programs_in_a_link(language, shown):
    sale = SALE["scenario"]["sale"] | {"roles": [{"name": "A", "no_deal_points": -1250.5}, {"name": "B"}]}
    text = "{{result.points}} and {{answer.target}} [on](https://q.test/{{result.points}}/{{answer.target}})"
    steps = survey(TARGET), rounds(), page("after", text=text, show_if="result.points = -1250.5")
    more = {"defaults": {"scenario": "sale"}, "materials": {"scenario": {"sale": sale}}}
    person = Person(published(*steps, rules={"language": language}, **more)).send(q1="2,5")
    person.walk_away_from_round()
    assert shown in person.html
    assert 'href="https://q.test/-1250.5/2.5"' in person.html


def test_a_chosen_option_is_piped_as_it_was_shown():
    again = item("name", "single", options=["Still {{answer.name}}", "Another"])
    steps = survey(item("name", "text")), survey(again, name="again"), page("a", text="[{{answer.name}}]")
    assert "[Still Ada]" in Person(published(*steps)).send(q1="Ada").send(q1="1").html


def test_steps_rounds_and_questions_depend_on_earlier_answers():
    study = published(
        survey(item("keen"), item("age", "number")),
        page("before", timing="before_each_round"),
        rounds(show_if="answer.keen = yes | Rather\nanswer.age >= 18"),
        page("after", timing="after_each_round"),
        survey(item("why", "text", show_if="answer.keen < 3"), item("last"), name="closing"),
    )
    keen, loath = Person(study).send(q1="4", q2="18"), Person(study).send(q1="1", q2="40")
    assert keen.heading == "Before"
    keen.send().walk_away_from_round()
    assert "About why?" not in keen.send().html
    assert "About why?" in loath.html
    loath.send(q1="Busy", q2="1")
    assert [visit.step for visit in loath.row.visits.all()] == ["survey", "closing"]
    assert (loath.row.exit_status, results_of(loath.row)) == ("done", [])


@pytest.mark.parametrize(
    ("steps", "more", "problem"),
    [
        ([survey(TARGET), page("a", text="{{answer.targt}}")], {}, "Write {{answer.target}}"),
        ([page("a", text="{{answer.target}}"), survey(TARGET)], {}, "not yet set"),
        ([survey(TARGET, item("b", show_if="answer.target > 1"))], {}, "not yet set"),
        ([page("a", text="{{result.points}}"), rounds()], {}, "not yet set"),
        ([rounds(), page("a", text="{{partner.points}}")], {}, "private to the other side"),
        ([page("a", text="{{url.wave}}")], {}, 'Add "wave" to the URL parameters'),
        ([survey(item("a")), page("b", show_if="answer.a = Maybe")], {}, '"Maybe" is no option'),
        ([survey(item("a", role="first"))], {}, "people have none yet"),
        (
            [lobby(), pair() | {"items": [TARGET | {"role": "first"}]}, page("a", text="{{answer.target}}")],
            {},
            "private to the first role",
        ),
        ([rounds(items=[TARGET])], {"materials": {"partner": {"soft": NOSY}}}, "private to the other side"),
        ([league(NOSY) | {"items": [TARGET]}], {}, "private to the other side"),
        (
            [survey(TARGET), rounds()],
            {
                "defaults": {"scenario": "sale"},
                "materials": {
                    "scenario": {"sale": SALE["scenario"]["sale"] | {"story": "{{answer.target}}"}}
                },
            },
            "would not be filled in the scenario",
        ),
        (
            [survey(TARGET)],
            {"rules": {"redirects": {"timed_out": "https://a.test/{{answer.target}}"}}},
            "not yet set",
        ),
        ([CONSENT], {"rules": {"redirects": {"finished": "https://a.test/"}}}, "is no way out"),
    ],
)
def test_publishing_refuses(steps, more, problem, language_model):
    assert problem in problems(*steps, **more)


def test_preparation_comes_under_the_brief_and_before_the_clock(tmp_path):
    step = rounds(items=[TARGET | {"scale": "aim"}, item("unasked", role="second")])
    step["options"]["answers_in_sight"] = True
    study = published(step, DEBRIEF)
    person = Person(study)
    assert person.html.index("Your role:") < person.html.index("About target?")
    assert "About unasked?" not in person.html
    assert "Please answer" in person.send().html
    assert person.row.visits.get().session is None

    person.send(q1="70")
    seat = person.row.visits.get().seat
    assert person.url == seat.session.get_absolute_url()
    assert desk_state(seat)["preparation"] == [["About target?", "70"]]
    assert "About target?" not in person.reload().html
    assert exported(study, tmp_path, "sessions")[0]["scale_aim"] == "70"


@pytest.mark.parametrize(("language", "typed"), [("", "$3,400"), ("", "3,400"), ("de", "3.400 €")])
def test_preparation_takes_a_price_as_the_brief_writes_it(language, typed):
    Person(published(rounds(items=[TARGET]), rules={"language": language})).send(q1=typed)
    assert Answer.objects.get().value == 3400


def test_each_of_two_people_prepares_in_private_and_erasure_reaches_their_prompt(language_model):
    helper = {"name": "Helper", "model": "Fake", "system_prompt": "Their plan: {{answer.plan}}"}
    step = pair(answers_in_sight=True) | {"items": [item("plan", "text"), TARGET | {"role": "second"}]}
    study = published(lobby(), step, defaults={"assistant": "a"}, materials={"assistant": {"a": helper}})
    first, second = sorted(arrive(study, 2), key=lambda person: ticket_of(person).seat)
    assert ["About target?" in person.html for person in (first, second)] == [False, True]
    first.send(q1="Hold\nfirm")
    assert "Please answer" in second.send(q1="Give way").html
    second.send(q1="Give way", q2="5")
    assert "Give way" in second.html
    assert "Hold" not in second.html

    session = second.row.visits.last().session
    prompts = [seat.panels["assistant"]["assistant"]["system_prompt"] for seat in session.setup.seats]
    assert prompts == ['Their plan: "Hold\\nfirm"', 'Their plan: "Give way"']
    withdraw(first.row)
    session.refresh_from_db()
    assert "Hold" not in str(session.frozen_setup)


def test_a_lobby_keeps_a_level_that_an_earlier_prompt_held(language_model):
    helper = {"name": "Helper", "model": "Fake", "system_prompt": "Be {{factor.tone}}."}
    study = published(
        rounds(),
        lobby(group_factors="tone"),
        pair(),
        factors=[factor("tone", warm={}, cold={})],
        defaults={"assistant": "a"},
        materials={"assistant": {"a": helper}},
    )
    people = [Person(study), Person(study)]
    for person in people:
        person.walk_away_from_round()
        person.send()
    assert {person.reload().row.cell["tone"] for person in people} == {"warm", "cold"}


def test_redirects_are_edited_as_lines(admin_client):
    study = draft(rules=PANEL)
    url = f"/admin/studies/study/{study.pk}/change/"
    for slip in (
        "https://a.test/",
        "done: a.test",
        "done: https://{{id}}.test/",
        "done: javascript:alert(1)",
    ):
        assert save(admin_client, url, {"redirects": slip}).status_code == 200
    assert save(admin_client, url, {"url_parameters": "id"}).status_code == 200
    assert save(admin_client, url, {"redirects": "Done: https://a.test/?c={{id}}\r\n"}).status_code == 302
    study.refresh_from_db()
    assert study.redirects == {"done": "https://a.test/?c={{id}}"}
