from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django.utils.datastructures import MultiValueDict

from parley.jobs.running import run_due_jobs
from parley.people.models import Guest
from parley.people.presence import note_present
from studies.actions.enrolment import Arrival, enrol, enrol_test
from studies.actions.exits import leave
from studies.actions.progress import current_step, submit
from studies.actions.publishing import Unfit, publish
from studies.exit_statuses import ExitStatus
from studies.lobby.actions.matching import check_lobby
from studies.lobby.models import Group, Lobby, Ticket
from studies.lobby.pay import pay_for_waiting
from tests.studies.building import CONSENT, DEBRIEF, Person, draft, page, published, rounds
from tests.studies.lobby import arrive, factor, get_ready, let_wait, lobby, pair, room, run_timers, ticket_of

pytestmark = pytest.mark.django_db


def test_the_lobby_forms_groups_in_order_of_arrival_and_shows_who_waits():
    people = arrive(published(lobby(3), room()), 5)
    assert [ticket_of(person).group_id for person in people] == [Group.objects.get().pk] * 3 + [None] * 2
    assert [person.heading for person in people] == ["Room"] * 3 + ["Lobby"] * 2
    state = people[4].client.get(f"{people[4].url}waiting/?at=0").json()["state"]
    assert (state["present"], state["go"], state["deadline"] - state["since"]) == (2, None, 300_000)
    assert people[0].client.get(f"{people[4].url}waiting/?at=0").status_code == 404
    assert people[4].client.get(f"{people[4].url}waiting/?at=x").status_code == 404


def test_the_lobby_matches_only_those_who_are_ready_and_connected():
    study = published(lobby(), pair())
    reading, [offline] = Person(study), arrive(study, 1)
    let_wait(20, connected=False)
    [later] = arrive(study, 1)
    assert not Group.objects.exists()
    note_present({"socket": offline.guest.pk})
    run_timers("CheckLobby")
    assert (offline.reload().heading, later.reload().heading) == ("Pair", "Pair")
    assert ticket_of(reading) is None


def test_joining_the_lobby_twice_is_one_place():
    [person] = arrive(published(lobby(), pair()), 1)
    person.send().send(with_agents="1")
    assert (Ticket.objects.get().status, Group.objects.count()) == ("waiting", 0)


@pytest.mark.parametrize(("seconds_connected", "cents"), [(300, 60), (100, 20)])
def test_the_lobby_lets_the_unmatched_go_with_pay_for_the_time_they_were_there(seconds_connected, cents):
    study = published(lobby(cents_a_minute=12), pair(), running={"capacity": 1})
    [person] = arrive(study, 1)
    let_wait(301)
    Ticket.objects.update(seen_at=ticket_of(person).joined_at + timedelta(seconds=seconds_connected))
    run_timers("CheckLobby")
    assert (person.row.exit_status, pay_for_waiting(person.row)) == (ExitStatus.UNMATCHED, cents)
    assert person.reload().heading == "We could not find you a group"
    assert Person(study).heading == "Lobby"


def test_the_lobby_fills_seats_with_agents_and_flags_it():
    first, second = arrive(published(lobby(3, when_unmatched="agents"), room()), 2)
    let_wait(301, people=[first])
    run_timers("CheckLobby")
    assert "a computer program takes each empty seat" in second.reload().html
    assert [list(person.row.flags) for person in (first, second)] == [["agents_in_group"]] * 2
    get_ready(first), get_ready(second)
    seats = Group.objects.get().meetings.get().room.seats
    assert sorted(seats.values_list("is_simulated", flat=True)) == [False, False, True]


def test_nobody_times_out_of_the_lobby_because_the_server_was_down():
    [person] = arrive(published(lobby(), pair()), 1)
    let_wait(400, connected=False)
    Lobby.objects.update(checked_at=timezone.now() - timedelta(seconds=400))
    run_timers("CheckLobby")
    assert ticket_of(person).status == "waiting"


def test_somebody_who_withdraws_from_the_lobby_is_not_matched():
    study = published(lobby(), pair())
    [first] = arrive(study, 1)
    first.post(f"{first.url}withdraw/")
    [second] = arrive(study, 1)
    assert (second.heading, Ticket.objects.count()) == ("Lobby", 1)


def test_a_preview_has_a_lobby_of_its_own_and_can_skip_the_wait():
    study = published(lobby(), pair())
    [real], previewer = arrive(study, 1), Person()
    enrol_test(study.current_version, previewer.guest)
    assert previewer.reload().send().heading == "Lobby"
    assert (previewer.send(with_agents="").heading, real.reload().heading) == ("Pair", "Lobby")


def conditions_by_group():
    tickets = Ticket.objects.exclude(group=None).select_related("participant")
    groups = {ticket.group_id for ticket in tickets}
    return [[t.participant.cell for t in tickets if t.group_id == group] for group in sorted(groups)]


def test_a_groups_condition_is_drawn_when_the_lobby_forms_it_so_nobody_waits_for_their_own():
    pace = factor("pace", hasty={"n_steps": 2}, calm={"n_steps": 4})
    people = arrive(published(lobby(), pair(), factors=[pace]), 8)
    assert [ticket_of(p).group_id for p in people[::2]] == [ticket_of(p).group_id for p in people[1::2]]
    assert all(first == second for first, second in conditions_by_group())
    assert Counter(first["pace"] for first, _ in conditions_by_group()) == {"hasty": 2, "calm": 2}
    assert all(visit.levels == p.row.cell for p in people for visit in p.row.visits.all())


def test_the_lobby_matches_on_a_shared_condition_that_people_have_already_met():
    primed = page("prime", only_for={"frame": ["gain"]})
    study = published(
        primed, lobby(group_factors=["frame"]), pair(), factors=[factor("frame", gain={}, no={})]
    )
    people = [Person(study) for _ in range(8)]
    assigned = [person.row.cell for person in people]
    for person in people:
        (person.send() if person.heading == "Prime" else person).send()
    run_due_jobs()
    assert [person.row.cell for person in people] == assigned
    assert [first == second for first, second in conditions_by_group()] == [True] * 4


def test_the_lobby_deals_a_factor_over_the_seats():
    tools = factor("tools", few={"view": "simple"}, many={"view": "full"})
    arrive(published(lobby(seat_factors="tools"), pair(), factors=[tools]), 8)
    assert [{cell["tools"] for cell in cells} for cells in conditions_by_group()] == [{"few", "many"}] * 4


def test_a_group_from_the_lobby_shares_one_order_of_within_conditions():
    pace = factor("pace", hasty={"n_steps": 2}, calm={"n_steps": 4}) | {"within": True}
    orders = [person.row.order for person in arrive(published(lobby(), pair(rounds=2), factors=[pace]), 4)]
    assert orders[0] == orders[1] != orders[2] == orders[3]


VIEW = [factor("tools", few={"view": "simple"}, many={"view": "full"})]


@pytest.mark.parametrize(
    ("steps", "more", "problem"),
    [
        ([pair()], {}, "no lobby before it"),
        ([room(), lobby()], {}, "no lobby before it"),
        ([lobby(), DEBRIEF], {}, "nothing to do"),
        ([lobby(3), pair()], {}, "groups of 3. Make it 2"),
        ([lobby(4), room()], {}, "the room has 3 parties"),
        ([lobby(), pair()], {"defaults": {"time_limit": None}}, "Give it a time limit"),
        ([lobby(), pair(when_gone="agent")], {"defaults": {"partner": None}}, "There is no partner"),
        ([lobby(group_factors="typo"), pair()], {}, '"typo" is no factor'),
        ([rounds(), lobby(seat_factors="tools"), pair()], {"factors": VIEW}, "meet it before this lobby"),
        ([lobby(seat_factors="tools", group_factors="tools"), pair()], {"factors": VIEW}, "a group shares"),
    ],
)
def test_a_lobby_that_cannot_work_is_not_published(steps, more, problem):
    with pytest.raises(Unfit, match=problem):
        publish(draft(CONSENT, *steps, **more), None)


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_sixty_arrivals_at_once_in_the_lobby_form_twenty_groups_while_others_time_out_or_leave():
    study = published(lobby(3), room())
    people = [enrol(study, Arrival(Guest.objects.create(), "public_link")) for _ in range(72)]
    overdue, leaving, arriving = people[:6], people[6:12], people[12:]
    long_ago = timezone.now() - timedelta(seconds=100)
    for person in [*overdue, *leaving]:
        submit(person, "0.0", MultiValueDict())
        Ticket.objects.update(joined_at=long_ago, seen_at=long_ago)
    Ticket.objects.filter(participant__in=overdue).update(deadline=timezone.now())
    lobby_id = Lobby.objects.get().pk

    def act(person):
        try:
            if person in arriving:
                note_present({str(person.pk): person.guest_id})
                submit(person, "0.0", MultiValueDict())
            elif person in leaving:
                leave(person, ExitStatus.REMOVED)
            check_lobby(lobby_id)
            current_step(person)
        finally:
            connection.close()

    with ThreadPoolExecutor(60) as pool:
        list(pool.map(act, sorted(people, key=lambda person: person.number % 6)))
    run_due_jobs()

    assert [group.tickets.count() for group in Group.objects.all()] == [3] * 20
    ends = {
        row[0]: row[1:]
        for row in study.participants.values_list("pk", "tickets__status", "exit_status", "position")
    }
    assert Ticket.objects.count() == 72
    assert {ends[person.pk] for person in arriving} == {("matched", "", 1)}
    assert {ends[person.pk] for person in overdue} == {("unmatched", "unmatched", 0)}
    assert {ends[person.pk] for person in leaving} == {("left", "removed", 0)}


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_somebody_at_the_lobbys_deadline_is_matched_or_timed_out_and_never_both():
    study = published(lobby(), pair())

    def in_own_connection(action):
        try:
            action()
        finally:
            connection.close()

    for _ in range(8):
        first, second = (enrol(study, Arrival(Guest.objects.create(), "public_link")) for _ in range(2))
        submit(first, "0.0", MultiValueDict())
        ticket = first.tickets.get()
        first.tickets.update(deadline=timezone.now(), joined_at=timezone.now() - timedelta(minutes=1))
        race = [lambda p=second: submit(p, "0.0", MultiValueDict()), lambda t=ticket: check_lobby(t.lobby_id)]
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(in_own_connection, race))
        ticket.refresh_from_db()
        outcome = (ticket.status, ticket.pay_cents, second.tickets.get().status)
        assert outcome in [("matched", 0, "matched"), ("unmatched", 15, "waiting")]
        leave(second, ExitStatus.REMOVED)
