import json
from datetime import timedelta

import pytest
from django.utils import timezone

from benchmarks.replay_corpus import dialogues_in, replay
from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.partners.replay import forget_players
from negotiation.specs import PartnerSpec
from parley.commands import Refused
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from tests.desks import BEST, MIDDLE, WORST, Desk, apply_events, sit_down
from tests.fake_provider import Answer
from tests.races import at_once

pytestmark = pytest.mark.django_db


def talk(partner=None, **settings):
    return sit_down(partner, protocol="free_talk", **settings)


def pair(**settings):
    desk = talk(**settings)
    return desk, Desk(desk.session, 1, desk.session.seats.get(role=1).guest)


def answer_now():
    Job.objects.filter(key__startswith="partner:", status="waiting").update(
        run_after=timezone.now() - timedelta(seconds=1)
    )
    run_due_jobs()


def kinds(desk):
    return [kind for _, kind in desk.moves]


def test_either_side_writes_and_offers_at_any_time_and_a_new_offer_replaces_the_last():
    ann, bob = pair()
    page = ann.page()
    for desk, kind, offer in [
        (bob, "say", None),
        (bob, "offer", WORST),
        (bob, "offer", MIDDLE),
        (ann, "offer", BEST),
    ]:
        assert desk.move(kind, offer, "Hello")["ok"]
    assert ann.session.offer == BEST
    assert ann.move("accept")["error"] == "There is no offer of theirs to answer."
    assert bob.move("reject")["ok"]
    assert (ann.session.offer, ann.session.status) == (None, "running")
    assert not bob.move("accept")["ok"]
    assert apply_events(page, ann.session.stream.events.all()) == ann.page()["state"]


@pytest.mark.parametrize("kind", ["accept", "reject"])
def test_an_answer_is_stale_after_another_offer_and_not_after_a_message(kind):
    ann, bob = pair()
    bob.move("offer", MIDDLE)
    bob.move("offer", WORST)
    bob.move("say", message="Well?")
    assert ann.post("move", kind=kind, seen=1)["code"] == "stale"
    assert ann.post("move", kind="say", seen=0, message="Wait")["ok"]
    assert ann.post("move", kind=kind, seen=2)["ok"]
    assert ann.session.moves.last().offer == WORST


def test_a_message_that_is_sent_again_is_stored_once_and_the_same_words_later_twice():
    ann, _ = pair()
    codes = [ann.post("move", kind="say", seen=seen, message="ok").get("code") for seen in (0, 0, 1)]
    assert codes == [None, "repeated", None]


def test_messages_have_limits_and_no_place_in_alternating_offers():
    ann, _ = pair()
    assert ann.move("say", message=" ")["code"] == ann.move("say", message="x" * 2001)["code"] == "invalid"
    assert "too_fast" in [ann.move("say", message=f"{number}").get("code") for number in range(81)]
    assert sit_down().move("say", message="Hello")["error"] == "That move is not part of this negotiation."


def test_a_deal_waits_for_the_least_number_of_messages():
    ann, bob = pair(least_messages=2)
    bob.move("offer", MIDDLE, "Like so")
    assert ann.move("accept")["error"] == "Talk first: a deal needs 1 more message."
    ann.move("say", message="Fine")
    assert ann.move("accept")["ok"]
    assert "The other side accepted your offer." in bob.client.get(f"{bob.url}result/").text


def test_only_offers_use_steps_up():
    ann, bob = pair(n_steps=1, time_limit=None)
    for number in range(3):
        ann.move("say", message=str(number))
    ann.move("offer", BEST)
    assert ann.move("offer", MIDDLE)["error"] == "You have no offers left."
    bob.move("offer", WORST)
    ann.move("reject")
    assert [move.relative_time for move in ann.session.moves.all()] == [0.5] * 5 + [1]
    assert ann.session.status == "out_of_steps"


@pytest.mark.parametrize(
    ("entered", "status", "utility"), [(MIDDLE, "agreed", 0.58), (BEST, "mismatched", 0.35)]
)
def test_private_entries_stay_private_and_must_match(entered, status, utility):
    ann, bob = pair(closing="private_entry")
    bob.move("offer", WORST)
    assert not ann.move("accept")["ok"]
    bob.move("enter", MIDDLE)
    assert not bob.move("enter", WORST)["ok"]
    heard = [ann.page(), [event.data for event in ann.session.stream.events.filter(audience="seat:0")]]
    assert "$70,000" not in json.dumps(heard)
    ann.move("enter", entered)
    assert (ann.session.status, ann.seat.utility) == (status, pytest.approx(utility))
    assert ("They entered" in ann.client.get(f"{ann.url}result/").text) == (status == "mismatched")


def test_a_strategy_that_cannot_talk_answers_offers_only_and_replays_alike():
    desks = [talk("Linear"), talk("Linear")]
    for desk, forgets in zip(desks, (False, True), strict=True):
        for kind in ("say", "offer", "reject", "say", "offer", "offer"):
            assert desk.move(kind, BEST, "Well")["ok"]
            if forgets:
                forget_players()
            run_due_jobs()
        assert [kind for actor, kind in desk.moves if actor == "partner"] == ["offer"] * 3
        assert desk.session.flags == {}
    assert desks[0].session.offer == desks[1].session.offer


def test_a_talking_strategy_chats_until_a_deal_is_allowed_and_enters_it():
    desk = talk(
        PartnerSpec(name="L", strategy="Linear", talks=True), least_messages=3, closing="private_entry"
    )
    for kind in ("offer", "say", "say"):
        desk.move(kind, WORST, "" if kind == "offer" else "Hi")
        run_due_jobs()
    desk.move("enter", WORST)
    assert kinds(desk) == ["offer", "say", "say", "say", "enter", "say", "enter"]
    assert desk.session.status == "agreed"


def test_a_strategy_whose_own_message_allows_the_deal_goes_on_to_answer_the_offer():
    desk = talk(PartnerSpec(name="L", strategy="Linear", talks=True), least_messages=2)
    desk.move("offer", WORST, "Take it all")
    run_due_jobs()
    assert kinds(desk) == ["offer", "say", "accept"]


def test_a_model_leaves_the_first_offer_to_the_first_mover(provider, language_model):
    desk = talk(PartnerSpec(name="M", strategy="LLM", model=language_model.freeze()))
    provider.script(
        Answer(json.dumps({"action": "offer", "offer": WORST})),
        Answer('{"action": "say", "message": "After you"}'),
    )
    desk.move("say", message="Hi")
    answer_now()
    assert kinds(desk) == ["say", "say"]


def test_a_model_answers_several_quick_messages_once_and_never_an_offer_that_it_has_not_seen(
    provider, language_model
):
    desk = talk(PartnerSpec(name="M", strategy="LLM", model=language_model.freeze()))
    provider.script(Answer('{"action": "say", "message": "Hello to you"}'))
    for text in ("Hi", "there", "friend"):
        desk.move("say", message=text)
        run_due_jobs()
    answer_now()
    [request] = provider.requests
    assert all(f'"{text}"' in request["messages"][-1]["content"] for text in ("Hi", "there", "friend"))
    assert desk.session.moves.last().message == "Hello to you"

    desk.move("offer", WORST)
    with pytest.raises(Refused, match="moved on"):
        desk.move("offer", BEST)
        make_move(desk.session_id, 1, Actor.PARTNER, 5, Decision(MoveKind.ACCEPT))


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_no_deal_is_made_on_an_offer_that_the_accepter_had_not_seen():
    for _ in range(12):
        ann, bob = pair()
        bob.move("offer", MIDDLE)
        moves = [(0, "accept", None), (1, "offer", WORST), (1, "say", None), (0, "say", None)]
        at_once(
            *(
                lambda move=move, desk=ann: make_move(
                    desk.session_id, move[0], Actor.PERSON, 1, Decision(MoveKind(move[1]), move[2], "Now")
                )
                for move in moves
            )
        )
        session = ann.session
        assert (session.status, session.offer) in [("agreed", MIDDLE), ("running", WORST)]
        assert [move.number for move in session.moves.all()] == list(range(1, session.move_count + 1))
        assert session.status == "agreed" or kinds(ann).count("say") == 2


def test_a_dialogue_of_each_corpus_is_replayed(tmp_path):
    line = "<input> 1 4 2 3 2 0 </input> <dialogue> YOU: the book ? <eos> THEM: <selection> </dialogue> "
    line += "<output> item0=1 item1=1 item2=0 item0=0 item1=1 item2=2 </output> "
    line += "<partner_input> 1 0 2 1 2 4 </partner_input>"
    ranks = {"value2issue": {"High": "Food", "Medium": "Water", "Low": "Firewood"}}
    log = [{"id": "mturk_agent_2", "text": text, "task_data": {}} for text in ("No.", "Walk-Away")]
    camp = [{"chat_logs": log, "participant_info": {"mturk_agent_1": ranks, "mturk_agent_2": ranks}}]
    for text, points in [(line, [7, 9]), (json.dumps(camp), [5, 5])]:
        (tmp_path / "corpus").write_text(text)
        assert [replay(each) for each in dialogues_in(tmp_path / "corpus")] == [
            {"points": points, "messages": 1}
        ]


def test_casinos_dialogues_give_the_published_points(samples):
    path = samples / "mediation/casino_valid.json"
    people = [entry["participant_info"] for entry in json.loads(path.read_text())]
    published = [[info[camper]["outcomes"]["points_scored"] for camper in sorted(info)] for info in people]
    assert [replay(dialogue)["points"] for dialogue in dialogues_in(path)] == published
