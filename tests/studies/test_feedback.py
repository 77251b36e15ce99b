"""Feedback after a round, and an assistant's memory of it."""

import json

import pytest

from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from parley.jobs.running import run_due_jobs
from parley.llm.models import LLMCall
from studies.actions.erasure import withdraw
from studies.actions.publishing import Unfit
from studies.feedback.by_model import review_by_model
from studies.models import Feedback
from support_agent.actions.chat import send_chat
from tests.fake_provider import Answer
from tests.studies.admin_forms import save
from tests.studies.building import DEBRIEF, Person, item, published, rounds
from tests.studies.lobby import lobby, meet, pair
from tests.studies.test_erasure import tables_holding
from tests.studies.test_lobby_pairs import exported

pytestmark = pytest.mark.django_db
PLAN = [item(name, "number") for name in ("walk_away", "target", "opening")]
PRICE = {
    "name": "Price",
    "number": {"low": 0, "high": 100, "unit": "$"},
    "points_each": [-1, 1],
    "zero_at": [80, 20],
}
SALE = {
    "scenario": {
        "sale": {
            "title": "Sale",
            "roles": [{"name": "Buyer"}, {"name": "Seller", "brief": "The seller's secret"}],
            "domain": "points",
            "terms": {"unit": "$", "issues": [PRICE]},
        }
    },
    "partner": {
        "soft": {
            "name": "S",
            "strategy": "Linear",
            "offers": [{"Price": p} for p in (95, 95, 70)],
            "accepts": "never",
        }
    },
}


def feedback(**options):
    return {"name": "review", "kind": "feedback", "title": "Review", "options": options}


def haggle(step, **more):
    """They plan to open at 30, hope for 50 and stop at 75, but offer 55, 60 and 62, and take 70."""
    defaults = {"scenario": "sale", "n_steps": 6, **more.pop("defaults", {})}
    study = published(rounds(items=PLAN), step, DEBRIEF, defaults=defaults, materials=SALE, **more)
    person = Person(study).send(q1="75", q2="50", q3="30")
    session = person.row.visits.get().session
    for turn, (price, words) in enumerate([(55, ""), (60, "Why so dear?"), (62, "")]):
        make_move(session.pk, 0, Actor.PERSON, 2 * turn, Decision(MoveKind.OFFER, {"Price": price}, words))
        run_due_jobs()
    make_move(session.pk, 0, Actor.PERSON, 6, Decision(MoveKind.ACCEPT))
    return person.reload()


def test_rules_compare_each_turn_with_the_plan(tmp_path):
    person = haggle(feedback())
    told = {row["move"]: row["text"] for row in exported(person.row.study, tmp_path, "feedback")}
    assert "planned to open with $30" in told["1"]
    assert "no room above your target of $50" in told["1"]
    assert "a question is how you learn" in told["3"]
    assert "gave way although they had not" in told["5"]
    assert "worth $10 to you. It falls short" in told[""]
    assert "$75 was stricter than your brief" in told[""]
    assert told.keys() == {"", "1", "3", "5"}
    assert all(told[move] in person.html for move in "135")
    assert "on single turns and on the whole round from fixed rules" in (tmp_path / "methods.md").read_text(
        "utf-8"
    )


def test_feedback_tells_no_figure_that_the_desk_hid():
    haggle(feedback(), defaults={"hides_no_deal": True})
    assert "$" not in str(list(Feedback.objects.values()))


def test_a_model_reads_the_plan_and_the_whole_transcript_once(provider, language_model, admin_client):
    turns = [{"move": 3, "comment": "<b>Nice</b>"}, {"move": 2, "comment": "Not theirs to hear"}]
    provider.script(Answer(json.dumps({"turns": turns, "overall": "zebra-7431"})))
    person = haggle(feedback(model="Fake", prompt="Coach {{role}}."))
    assert "is being written" in person.send().html
    url = f"/admin/studies/step/{person.row.study.steps.get(name='review').pk}/change/"
    assert save(admin_client, url, {"prompt": "Edited"}).status_code == 302

    run_due_jobs()
    assert "&lt;b&gt;Nice" in person.reload().html
    assert Feedback.objects.values_list("author", "comments").get() == ("model", {"3": "<b>Nice</b>"})
    sent = str(LLMCall.objects.get(purpose="feedback").sent)
    assert all(
        part in sent for part in ("Coach Buyer.", '"About target?": "50"', "Why so dear?", "Move 7, ours")
    )
    assert "secret" not in sent
    assert person.send().heading == "Debrief"
    withdraw(person.row)
    assert tables_holding("zebra-7431") == set()


@pytest.mark.parametrize(
    ("rules", "cause"), [({}, "could not be used"), ({"participant_max_cost": 0}, "budget")]
)
def test_the_rules_stand_in_for_a_model_and_that_is_flagged(provider, language_model, rules, cause):
    provider.script(Answer("Sorry."))
    person = haggle(feedback(model="Fake", comments_on_turns=False), rules=rules)
    run_due_jobs()
    assert "falls short" in person.reload().html
    assert Feedback.objects.values_list("author", "comments").get() == ("rules", {})
    assert cause in person.row.flags["feedback_failed"]


@pytest.mark.parametrize("while_it_writes", [False, True])
def test_erasure_reaches_a_quotation_in_the_other_persons_feedback(
    provider, language_model, monkeypatch, while_it_writes
):
    provider.script(Answer('{"overall": "They said zebra-7431."}'))
    first, second = meet(published(lobby(), pair(), feedback(model="Fake")), 2)
    session = first.reload().row.visits.last().session
    make_move(session.pk, 0, Actor.PERSON, 0, Decision(MoveKind.END, message="zebra-7431"))
    second.reload()
    if while_it_writes:
        monkeypatch.setattr(
            "studies.feedback.actions.review_by_model",
            lambda *given: (review_by_model(*given), withdraw(first.row))[0],
        )
    run_due_jobs()
    assert ("feedback_failed" in second.row.flags) == while_it_writes
    if not while_it_writes:
        assert "zebra-7431" in second.reload().html
        withdraw(first.row)
    assert tables_holding("zebra-7431") == set()


@pytest.mark.parametrize("remembers", [True, False])
def test_an_assistant_remembers_only_if_the_study_says_so(provider, language_model, remembers):
    provider.script(Answer("Noted."))
    helper = {"assistant": {"a": {"name": "Helper", "model": "Fake"}}}
    person = Person(
        published(rounds(2), defaults={"assistant": "a", "remembers": remembers}, materials=helper)
    )
    for words in ("I hate commuting", "Remember me?"):
        session = person.reload().start_round()
        send_chat(session.seats.first(), words)
        run_due_jobs()
        make_move(session.pk, 0, Actor.PERSON, 0, Decision(MoveKind.END))
    sent = str(LLMCall.objects.latest("pk").sent)
    assert "Remember me?" in sent
    assert ("I hate commuting" in sent, "There was no deal." in sent) == (remembers, remembers)


def test_a_skipped_round_does_not_get_an_earlier_rounds_feedback():
    second, again = rounds(name="second", show_if="result.agreed = 1"), feedback() | {"name": "again"}
    person = Person(published(rounds(), feedback(), second, again, DEBRIEF))
    person.walk_away_from_round()
    assert (person.heading, person.send().heading) == ("Review", "Debrief")


def test_publishing_refuses_feedback_with_no_round_and_a_coach_with_a_memory():
    with pytest.raises(Unfit, match=r"(?s)Put it after one.*cannot remember"):
        published(
            feedback(),
            rounds(),
            defaults={"assistant": "a", "remembers": True},
            materials={"assistant": {"a": {"name": "C"}}},
        )


def test_rejecting_a_bad_offer_is_not_taken_for_making_one():
    defaults = {"scenario": "sale", "protocol": "free_talk", "first_mover": "partner"}
    person = Person(published(rounds(), feedback(), DEBRIEF, defaults=defaults, materials=SALE)).send()
    run_due_jobs()
    session = person.row.visits.get().session
    for seen, kind in enumerate([MoveKind.REJECT, MoveKind.END], 1):
        make_move(session.pk, 0, Actor.PERSON, seen, Decision(kind))
    person.reload()
    run_due_jobs()
    page = person.reload().html
    assert ("right not to take it" in page, "than your walk-away point" in page) == (True, False)
