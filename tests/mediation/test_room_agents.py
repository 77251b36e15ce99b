import json

import pytest
from django.apps import apps

from mediation import Decision, Mediator, Utterance
from mediation.models import Room, StoredRun
from mediation.rooms import api
from parley.jobs.running import run_due_jobs
from parley.llm.budgets import set_budget
from parley.people.models import Ownership
from tests.fake_provider import Answer
from tests.mediation.fake_model import answer, task_of
from tests.mediation.rooms import GOOD_DEAL, GREEDY, SECRET, let_pass, open_for, secretive_scenario, speakers

pytestmark = pytest.mark.django_db


class Parrot(Mediator):
    """It always speaks. `meanwhile` holds what happens in the room while it thinks."""

    meanwhile = []

    def decide(self, talk, rng):
        while self.meanwhile:
            self.meanwhile.pop()()
        return Decision(Utterance(text=f"I heard {len(talk.turns)}.", package=GOOD_DEAL))


@pytest.fixture(autouse=True)
def parrot(settings):
    settings.PARLEY_MEDIATORS = {"parrot": f"{__name__}.Parrot"}


def test_a_rooms_mediator_keeps_its_gap_and_wipes_no_votes():
    room = open_for(mediator="parrot", mediator_gap_seconds=20)
    api.table(room.pk, "maker", GOOD_DEAL)
    run_due_jobs()
    api.say(room.pk, "finance", "Hm.")
    let_pass(10)
    assert speakers(room) == ["maker", "mediator", "finance"]
    let_pass(11)
    assert speakers(room)[3:] == ["mediator"]
    assert api.talk_of(room).on_the_table.votes == {"maker": True}


def test_a_reply_that_the_room_has_overtaken_is_made_again():
    room = open_for(mediator="parrot")
    api.say(room.pk, "maker", "Hello.")
    Parrot.meanwhile.append(lambda: api.table(room.pk, "finance", GREEDY))
    run_due_jobs()
    assert [turn.text for turn in api.talk_of(room).turns if turn.is_mediator] == ["I heard 2."]
    assert Room.objects.get().dropped_replies == 1


@pytest.mark.parametrize("mediator", ["placebo", "generic", "social"])
def test_a_rooms_mediator_breaks_a_silence_once(mediator):
    room = open_for(mediator=mediator)
    let_pass(29)
    assert speakers(room) == []
    for _ in range(3):
        let_pass(50)
    assert speakers(room) == ["mediator"]


def test_simulated_parties_in_a_room_pause_and_leave_a_person_the_floor():
    room = open_for(["finance"], mediator="none", pace_seconds=10, silence_seconds=600)
    let_pass(5)
    assert speakers(room) == []
    for _ in range(5):
        let_pass(15)
    assert sorted(speakers(room)) == ["maker", "medical"]


def test_simulated_parties_in_a_room_vote_by_their_points_and_the_clock():
    room = open_for(["finance"], mediator="none", duration_seconds=100, silence_seconds=600)
    api.table(room.pk, "finance", GREEDY)
    run_due_jobs()
    assert api.talk_of(room).on_the_table.is_refused
    let_pass(90)
    api.table(room.pk, "finance", GOOD_DEAL)
    run_due_jobs()
    assert api.results(room.pk)["maker"].flags == ["has_simulated_parties", "simulated"]
    assert api.results(room.pk)["finance"].agreement


def test_a_model_in_a_rooms_seat_must_answer_the_package_on_the_table(provider, language_model):
    evasion, acceptance = {"text": "Well."}, {"text": "Agreed.", "package": GOOD_DEAL, "vote": True}
    provider.script(Answer(json.dumps(evasion)), Answer(json.dumps(acceptance)))
    room = open_for(["finance"], mediator="none", party_model=language_model.freeze())
    api.table(room.pk, "finance", GOOD_DEAL)
    run_due_jobs()
    assert (api.results(room.pk)["finance"].agreement, len(provider.requests)) == (True, 3)
    assert "seconds left" in provider.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize("trouble", ["empty", "down", "budget"])
def test_a_failing_mediator_is_flagged_and_the_room_goes_on(provider, language_model, trouble):
    provider.script(Answer("", status=503 if trouble == "down" else 200))
    set_budget(Ownership(scope="study:1"), max_cost=0 if trouble == "budget" else 1, max_tokens=None)
    room = open_for(mediator_model=language_model.freeze())
    for text in "One", "Two":
        api.say(room.pk, "maker", text)
        run_due_jobs()
    room.refresh_from_db()
    assert (speakers(room), room.flags, len(room.failures)) == (["maker", "maker"], ["mediator_failed"], 2)


def test_a_mediator_that_reads_only_the_later_turns_is_flagged(provider, language_model):
    too_long = Answer("The request exceeds the available context size.", status=400)
    provider.respond = lambda body: too_long if "First words" in str(body) else answer(body)
    room = open_for(mediator_model=language_model.freeze())
    for text in "First words", "Later words":
        api.say(room.pk, "maker", text)
    run_due_jobs()
    room.refresh_from_db()
    assert ("history_shortened" in room.flags, room.failures) == (True, [])


@pytest.mark.django_db(transaction=True)
def test_models_in_a_room_get_no_others_brief_and_erasure_leaves_no_word(provider, language_model):
    def echo(body):
        """Like a real model's, its private notes quote what was said."""
        reply = json.loads(answer(body).text)
        if "OKAPI" in str(body["messages"]):
            reply |= {"thoughts": ["OKAPI"]} if task_of(body["messages"]) == "think" else {}
            reply |= {"stances": {"term": "OKAPI"}} if task_of(body["messages"]) == "stances" else {}
        return Answer(json.dumps(reply))

    provider.respond = echo
    models = dict.fromkeys(("mediator_model", "party_model", "judge_model"), language_model.freeze())
    room = open_for(["finance"], scenario=secretive_scenario(), mediator="generic", **models)
    api.say(room.pk, "finance", "My name is OKAPI.")
    run_due_jobs()
    api.close_room(room.pk)
    run_due_jobs()
    not_the_judges = [body for body in provider.requests if task_of(body["messages"]) != "opening stances"]
    assert SECRET.format("maker") in str(not_the_judges)
    assert SECRET.format("finance") not in str(not_the_judges)

    def tables_with_the_word():
        return {m.__name__ for m in apps.get_models() if "OKAPI" in str(list(m._default_manager.values()))}

    assert tables_with_the_word() == {"Room", "RoomMessage", "StoredRun", "Event", "LLMCall"}
    metrics = StoredRun.objects.get().read().metrics
    api.erase_words(room.pk, "finance")
    assert tables_with_the_word() == set()
    assert StoredRun.objects.get().read().metrics == metrics
    assert api.results(room.pk)["finance"].guest_id is None
