"""Codes and bonuses for people who wait in a lobby, and who meet at a desk or in a room."""

import pytest

from mediation.models import Room
from mediation.rooms import api as rooms
from mediation.rooms.actions.lifecycle import end
from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Session
from parley.commands import Refused
from parley.events.models import Listener
from parley.jobs.running import run_due_jobs
from parley.live.actions import add_flag
from studies.prolific.codes import codes_of
from studies.prolific.ledger import lines_of
from tests.mediation.rooms import GOOD_DEAL, PARTIES
from tests.studies.building import Person, published
from tests.studies.lobby import get_ready, let_wait, lobby, pair, room, run_timers, ticket_of
from tests.studies.prolific_world import bonus_step, code_on, run_jobs

pytestmark = pytest.mark.django_db

COACH = {"defaults": {"assistant": "coach"}, "materials": {"assistant": {"coach": {"name": "Coach"}}}}


def link_of(name):
    return f"?PROLIFIC_PID={name}&SESSION_ID=of{name}"


def meet(study, count):
    people = [Person(study, link_of(f"p{number}")).send().send() for number in range(count)]
    for person in people:
        get_ready(person)
    run_due_jobs()
    return sorted(people, key=lambda person: ticket_of(person).seat)


@pytest.mark.parametrize("rule", [[], [bonus_step(floor_cents=100)]])
def test_a_wait_in_vain_has_its_own_code_and_is_paid_after_the_return(world, rule):
    world.open(*rule, lobby(wait_seconds=120, cents_a_minute=15), pair())
    person = world.arrive()
    for _ in range(len(rule) + 1):
        person.send()
    let_wait(121)
    run_timers("CheckLobby")
    assert person.reload().row.exit_status == "unmatched"
    assert "For your time spent waiting: £0.30" in person.html
    assert "also after you return the study" in person.html
    assert code_on(person.html) == codes_of(world.recruitment)["unmatched"].text
    assert world.market.complete(person.submission, code_on(person.html)), "it asks for a return"

    world.market.set_status(person.submission, "RETURNED")
    world.poll()
    assert [line.caution for line in lines_of(world.recruitment)] == [""]
    world.prepare(), world.confirm(), run_jobs("Pay")
    assert (person.submission.bonus_payments, person.row.exit_status) == ([30], "unmatched")


def test_no_draft_is_made_in_which_no_group_could_form(world):
    with pytest.raises(Refused, match="A group needs 3 people, but only 2"):
        world.draft(lobby(3), room(), places=2)
    assert world.market.studies == {}


def test_each_of_a_pair_earns_by_their_own_points_also_in_a_second_browser():
    study = published(bonus_step(measure="points"), lobby(), pair(), **COACH)
    first, second = meet(study, 2)
    session, old = Session.objects.get(), first.guest
    first = Person(study, link_of(first.row.outside_id))
    assert first.client.get(session.get_absolute_url()).status_code == 200
    assert not Listener.objects.filter(guest=old).exists()
    assert session.attendances.get(role=0).guest == first.guest
    assert [seat.setup.panels["assistant"]["starts_enabled"] for seat in session.seats.all()] == [False] * 2
    assert second.open(study.get_absolute_url() + link_of(first.row.outside_id)).row.guest == second.guest
    assert first.row is not None, "the other member's browser cannot take the seat"

    offer = session.domain.best_outcome(0)
    make_move(session.pk, 0, Actor.PERSON, 0, Decision(MoveKind.OFFER, offer))
    make_move(session.pk, 1, Actor.PERSON, 1, Decision(MoveKind.ACCEPT))
    earned = [person.reload().row.bonus.cents for person in (first, second)]
    assert earned == [round(100 * session.domain.utility(role, offer)) for role in (0, 1)]


def test_a_partner_who_returns_the_study_costs_the_other_nothing(world):
    world.open(bonus_step(broken_round_cents=60), lobby(), pair(when_gone="end"))
    stayer, leaver = people = [world.arrive().send().send() for _ in range(2)]
    for person in people:
        get_ready(person)
    world.market.set_status(leaver.submission, "RETURNED")
    world.poll()
    assert stayer.reload().row.bonus.cents == 60
    assert not hasattr(leaver.row, "bonus")


@pytest.mark.parametrize("is_closed", [False, True])
def test_a_room_pays_by_the_points_above_the_walk_away_value(is_closed):
    study = published(bonus_step(broken_round_cents=7), lobby(3), room())
    people, opened = meet(study, 3), Room.objects.get()
    people[0] = Person(study, link_of(people[0].row.outside_id))
    assert opened.seats.get(index=0).guest == people[0].guest
    if is_closed:
        rooms.close_room(opened.pk)
    else:
        for party in PARTIES:
            rooms.table(opened.pk, party, GOOD_DEAL)
    gains = [round(brief.points_for(GOOD_DEAL) - brief.walk_away) for brief in opened.setup.scenario.parties]
    assert [person.reload().row.bonus.cents for person in people] == ([7] * 3 if is_closed else gains)
    assert min(gains) > 0


@pytest.mark.parametrize(
    ("flag", "cents"), [("parties_failed", 7), ("interrupted", 7), ("mediator_failed", 0)]
)
def test_a_room_that_we_kept_from_a_deal_is_made_good(flag, cents):
    (person,) = meet(published(bonus_step(broken_round_cents=7), lobby(1), room()), 1)
    opened = Room.objects.get()
    add_flag(opened, flag)
    end(opened, Room.End.DEADLINE)
    assert person.reload().row.bonus.cents == cents
