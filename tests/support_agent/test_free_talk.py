import pytest

from negotiation.specs import PartnerSpec
from parley.jobs.running import run_due_jobs
from tests.desks import MIDDLE, WORST, sit_down
from tests.fake_provider import Answer, Call
from tests.negotiation.scenarios import CAMP, HOUSE
from tests.support_agent.assistants import ask, assisted, panel

pytestmark = pytest.mark.django_db
FREE = {"protocol": "free_talk"}


@pytest.mark.parametrize("driver", ["Support Agent", "Conceder (talks)"])
@pytest.mark.parametrize(("scenario", "closing", "least"), [(CAMP, "private_entry", 5), (HOUSE, "accept", 4)])
def test_autopilot_talks_its_way_to_a_deal(driver, scenario, closing, least):
    partner = PartnerSpec(name="C", strategy="Conceder", talks=True)
    seat = panel(autopilot={"driver": driver})
    desk = sit_down(partner, seat=seat, scenario=scenario, closing=closing, least_messages=least, **FREE)
    assert desk.post("autopilot", on=True)["ok"]
    run_due_jobs()
    assert (desk.session.status, desk.session.flags) == ("agreed", {})
    assert desk.session.floor.messages >= least


def test_a_silent_driver_is_not_offered_where_a_deal_needs_messages():
    desk = sit_down(seat=panel(autopilot={"driver": "Linear"}), least_messages=2, **FREE)
    assert desk.post("autopilot", on=True)["code"] == "forbidden"


@pytest.mark.parametrize(("partner", "offers"), [("Linear", 2), (None, 1)])
def test_autopilot_takes_a_programs_words_for_its_answer_and_waits_for_a_persons(partner, offers):
    partner = partner and PartnerSpec(name="Slow", strategy=partner, delay=100)
    desk = sit_down(partner, seat=panel(autopilot={"driver": "Linear"}), **FREE)
    desk.post("autopilot", on=True)
    run_due_jobs()
    desk.other_side("say", None, "That is too much.")
    run_due_jobs()
    assert desk.moves.count(("autopilot", "offer")) == offers


def test_a_message_keeps_a_confirmation_and_a_new_offer_withdraws_it():
    desk = assisted(autonomy="semi", session=FREE)
    ask(desk, "accept it")
    desk.other_side("offer", WORST)
    assert desk.seat.assistant.confirmation is None
    desk.other_side("offer", MIDDLE)
    ask(desk, "accept it")
    desk.other_side("say", None, "Take your time.")
    assert desk.post("assistant/confirmation", id=desk.seat.assistant.confirmation["id"], approved=True)["ok"]
    assert (desk.session.status, desk.session.offer) == ("agreed", MIDDLE)


@pytest.mark.parametrize(("autonomy", "made"), [("full", ["reject", "say"]), ("suggest", [])])
def test_a_model_rejects_and_writes_within_its_grant_and_leaves_the_persons_words(
    provider, language_model, autonomy, made
):
    provider.script(
        Answer(calls=[Call("reject_offer"), Call("send_message", {"text": "No."}, id="b")]), Answer("Done.")
    )
    desk = assisted(model=language_model, autonomy=autonomy, session=FREE)
    desk.post("draft", seen=1, message="Half a thought")
    ask(desk)
    assert [kind for actor, kind in desk.moves if actor == "agent"] == made
    assert desk.seat.draft_message == "Half a thought"
