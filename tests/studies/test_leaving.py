"""What becomes of somebody whose partner leaves, at a desk and in a room."""

import math
from contextlib import contextmanager
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import Phase, example, given, seed, settings
from hypothesis import strategies as st

from mediation.models import Room
from mediation.rooms import api as rooms
from mediation.rooms.actions import oversight
from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Session
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from parley.llm.models import LLMCall
from parley.people.models import Presence
from parley.people.presence import note_present
from studies.actions.erasure import withdraw
from studies.pay.models import Bonus
from support_agent.actions.autopilot import switch_autopilot
from tests.mediation.rooms import GOOD_DEAL
from tests.studies.building import Person, published, rounds
from tests.studies.lobby import arrive, get_ready, lobby, pair, room, ticket_of
from tests.studies.prolific_world import bonus_step
from tests.studies.test_lobby_pairs import exported

pytestmark = pytest.mark.django_db

SECONDS, GRACE, TICK, MADE_GOOD = 120, 90, 10, 60


class Talks:
    """Two people whose round or room has begun, on a clock that the test moves."""

    def __init__(self, activity, when_gone="end", **more):
        meeting = (
            pair(when_gone=when_gone, grace_seconds=GRACE)
            if activity == "pair"
            else room(
                when_gone=when_gone,
                setup={"duration_seconds": SECONDS, "replace_after_seconds": GRACE, "pace_seconds": 600},
            )
        )
        more["defaults"] = {"time_limit": SECONDS, "partner": "hard", **more.get("defaults", {})}
        self.study = published(bonus_step(broken_round_cents=MADE_GOOD), lobby(), meeting, **more)
        people = [Person(self.study).send().send() for _ in range(2)]
        for person in people:
            get_ready(person)
        self.people = sorted(people, key=lambda person: ticket_of(person).seat)
        self.venue = (Session if activity == "pair" else Room).objects.get()
        self.now = timezone.now()

    @contextmanager
    def on_the_clock(self):
        with patch("django.utils.timezone.now", lambda: self.now):
            yield self

    def wait(self, seconds, connected):
        for _ in range(seconds // TICK):
            self.now += timedelta(seconds=TICK)
            Presence.objects.all().delete()
            note_present({str(role): self.people[role].guest.pk for role in connected})
            run_due_jobs()

    def press_on(self, role):
        """Make the same proposal again, if they can."""
        self.venue.refresh_from_db()
        venue = self.venue
        if isinstance(venue, Room):
            if venue.is_open and not venue.seats.get(index=role).is_simulated:
                rooms.say(venue.pk, venue.setup.party_ids[role], "Well?")
        elif venue.is_running and venue.role_to_move == role and not venue.attendances.get(role=role).is_gone:
            offer = Decision(MoveKind.OFFER, venue.domain.best_outcome(role))
            make_move(venue.pk, role, Actor.PERSON, venue.move_count, offer)

    def pay(self, role):
        participant = self.people[role].reload().row
        bonus = participant and Bonus.objects.filter(participant=participant).first()
        return bonus.cents if bonus else 0


@pytest.mark.parametrize("activity", ["pair", "room"])
@pytest.mark.parametrize("when_gone", ["end", "agent"])
def test_whoever_stays_is_never_the_worse_paid(activity, when_gone):
    """The leaver may come back, to sit there or to play on. Neither side would ever accept."""
    talks = Talks(activity, when_gone, defaults={"n_steps": None})
    start = talks.now

    @seed(activity + when_gone)
    @settings(max_examples=6, phases=[Phase.explicit, Phase.generate])
    @example(leaver=1, how="closes", when=SECONDS - TICK, is_back_after=None, plays_on=False)
    @example(leaver=0, how="closes", when=20, is_back_after=40, plays_on=True)
    @given(
        leaver=st.sampled_from([0, 1]),
        how=st.sampled_from(["closes", "idles", "withdraws"]),
        when=st.sampled_from(range(0, SECONDS, TICK)),
        is_back_after=st.none() | st.sampled_from(range(TICK, SECONDS, TICK)),
        plays_on=st.booleans(),
    )
    def play(leaver, how, when, is_back_after, plays_on):
        talks.now, stayer = start, 1 - leaver
        back = when + is_back_after if is_back_after and how != "withdraws" else math.inf
        with transaction.atomic(), talks.on_the_clock():
            for second in range(0, SECONDS + TICK, TICK):
                if second < when or (second >= back and plays_on):
                    talks.press_on(leaver)
                elif second == when and how == "withdraws":
                    withdraw(talks.people[leaver].row)
                if second % 30 == 0 or second <= when or second >= back:
                    talks.press_on(stayer)
                talks.wait(TICK, [stayer] if when <= second < back and how != "idles" else [0, 1])
            paid = talks.pay(stayer), how != "withdraws" and talks.pay(leaver)
            exit_status = talks.people[stayer].row.exit_status
            transaction.set_rollback(True)
        is_gone = how != "idles" and (back >= SECONDS or back - when >= GRACE)
        has_played_on = plays_on and back < SECONDS
        # Falling silent near the end cannot be told from holding out, which is an impasse.
        may_be_impasse = not is_gone and (has_played_on or when >= SECONDS - 40)
        assert exit_status == "done"
        assert paid == (MADE_GOOD, 0) or (may_be_impasse and paid == (0, 0))

    play()


@pytest.mark.parametrize(("activity", "table"), [("pair", "sessions"), ("room", "rooms")])
@pytest.mark.parametrize(("is_back", "exit_status"), [(False, "timed_out"), (True, "done")])
def test_a_tab_that_is_closed_near_the_end_has_its_grace_period(
    activity, table, is_back, exit_status, tmp_path
):
    with Talks(activity).on_the_clock() as talks:
        talks.wait(40, [0, 1])
        talks.wait(SECONDS - 40, [0])
        talks.wait(30, [0, 1] if is_back else [0])
        assert [talks.pay(0), talks.pay(1), talks.people[1].row.exit_status] == [MADE_GOOD, 0, exit_status]
    rows = {row["participant"]: row for row in exported(talks.study, tmp_path, table)}
    assert [rows[person.row.code]["absence"] for person in talks.people][1] == "away"
    assert all("participant_away" in row["flags"] for row in rows.values())


@pytest.mark.parametrize("activity", ["pair", "room"])
@pytest.mark.parametrize("first_leaves_at", [0, 60])
def test_when_both_leave_neither_is_paid_for_staying(activity, first_leaves_at):
    with Talks(activity).on_the_clock() as talks:
        talks.wait(first_leaves_at, [0, 1])
        talks.wait(10, [1])
        talks.wait(GRACE - 10 if first_leaves_at == 0 else SECONDS - 70, [])
        assert [talks.pay(0), talks.pay(1)] == [0, 0]


def test_somebody_who_does_nothing_all_round_has_gone_and_hard_bargaining_is_no_absence(tmp_path):
    with Talks("pair").on_the_clock() as talks:
        talks.press_on(0)
        talks.wait(SECONDS, [0, 1])
        assert [talks.pay(0), talks.people[1].row.exit_status] == [MADE_GOOD, "timed_out"]
    assert {row["partner_absence"] for row in exported(talks.study, tmp_path, "sessions")} == {"idle", ""}
    Session.objects.all().delete()
    with Talks("pair").on_the_clock() as talks:
        for role in (0, 1, 0):
            talks.wait(30 if role else 40, [0, 1])
            talks.press_on(role)
        talks.wait(TICK, [0, 1])
        assert [talks.pay(0), talks.pay(1), Session.objects.get().flags] == [0, 0, {}]


@pytest.mark.parametrize(
    ("has_offered", "paid", "way_out"), [(False, MADE_GOOD, "timed_out"), (True, 0, "done")]
)
def test_in_free_talk_asking_again_excuses_no_silence_and_words_answer_no_offer(has_offered, paid, way_out):
    with Talks("pair", defaults={"protocol": "free_talk"}).on_the_clock() as talks:
        session = talks.venue
        if has_offered:
            make_move(
                session.pk, 1, Actor.PERSON, 0, Decision(MoveKind.OFFER, session.domain.best_outcome(1))
            )
        for number in range(1 if has_offered else SECONDS // TICK):
            make_move(session.pk, 0, Actor.PERSON, 0, Decision(MoveKind.SAY, message=f"Hello? {number}"))
            talks.wait(SECONDS if has_offered else TICK, [0, 1])
        assert [talks.pay(0), talks.people[1].reload().row.exit_status] == [paid, way_out]


def test_a_seat_that_autopilot_plays_is_not_lost():
    autopilot = {"name": "P", "allowed": True, "driver": "Boulware", "step_delay": 0}
    more = {"defaults": {"autopilot": "p"}, "materials": {"autopilot": {"p": autopilot}}}
    with Talks("pair", **more).on_the_clock() as talks:
        switch_autopilot(talks.venue.seats.get(role=1), on=True)
        talks.wait(GRACE + 20, [0])
        assert Session.objects.get().is_running


def test_a_drop_out_is_not_the_researchers_doing_and_a_takeover_leaves_the_setup_frozen(tmp_path):
    with Talks("pair", "agent").on_the_clock() as talks:
        talks.wait(GRACE + TICK, [0])
        assert Session.objects.get().frozen_setup == talks.venue.frozen_setup
        talks.people[0].reload()
        rows = exported(talks.study, tmp_path, "sessions")
        assert {(row["partner"], row["stand_in"]) for row in rows} == {("", "Boulware"), ("", "")}
        talks.wait(TICK, [0])
        made = Session.objects.get().move_count
        withdraw(talks.people[0].row)
    assert Session.objects.get().moves.get(number=made + 1).actor == "system"


def test_a_round_keeps_one_row_for_its_clock():
    with Talks("pair").on_the_clock() as talks:
        before = Job.objects.count()
        talks.wait(60, [0, 1])
        assert Job.objects.count() == before


@pytest.mark.parametrize(("when_gone", "flag"), [("end", "participant_left"), ("agent", "seat_taken_over")])
def test_removing_somebody_from_a_room_does_what_its_page_says(when_gone, flag, admin_client, admin_user):
    talks = Talks("room", when_gone)
    opened = talks.venue
    page = admin_client.get(f"/admin/mediation/room/{opened.pk}/change/").text
    assert ("That ends the room for everyone" in page) == (when_gone == "end")
    oversight.remove(opened.pk, admin_user, opened.setup.party_ids[1])
    opened.refresh_from_db()
    assert (opened.is_open, {"participant_left", "seat_taken_over"} & {*opened.flags}) == (
        when_gone == "agent",
        {flag},
    )
    state = talks.people[0].client.get(f"{opened.get_absolute_url()}state/").json()["state"]
    assert [seat.get("left", False) for seat in state["seats"]] == [False, True, False]


def test_a_studys_room_and_its_run_cannot_be_deleted_from_under_it(admin_client):
    opened = Talks("room").venue
    rooms.table(opened.pk, opened.setup.party_ids[0], GOOD_DEAL), rooms.close_room(opened.pk)
    opened.refresh_from_db()
    for model, pk in [("storedrun", opened.run_id), ("room", opened.pk)]:
        admin_client.post(f"/admin/mediation/{model}/{pk}/delete/", {"post": "yes"})
    assert Room.objects.get().run_id == opened.run_id


def test_a_room_whose_budget_is_spent_applies_the_studys_rule():
    (person,) = arrive(published(lobby(1), room(), rounds(), rules={"when_budget_ends": "leave"}), 1)
    get_ready(person)
    opened = Room.objects.get()
    LLMCall.objects.create(scope=opened.scope, status=LLMCall.Status.OVER_BUDGET, sent=[])
    rooms.close_room(opened.pk)
    assert person.reload().row.exit_status == "over_budget"


def test_somebody_who_is_still_reading_sees_a_countdown_until_they_are_ready():
    ready, reading = arrive(published(lobby(), pair()), 2)
    get_ready(ready)
    assert reading.client.post(f"{reading.url}pulse/").json()["notices"] == 1
    assert ["data-until" in person.reload().html for person in (ready, reading)] == [False, True]
    assert "data-until" not in reading.open(get_ready(reading).url).html
