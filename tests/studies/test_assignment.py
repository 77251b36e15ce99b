import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from django.db import connection
from django.utils.datastructures import MultiValueDict

from negotiation.models import Session
from parley.commands import Refused
from parley.people.models import Guest
from studies.actions.enrolment import Arrival, enrol, enrol_by_link, enrol_test
from studies.actions.exits import leave
from studies.actions.links import make_links
from studies.actions.progress import submit
from studies.design.conditions import balanced_latin_square, label_of
from studies.exit_statuses import ExitStatus
from tests.studies.building import TWO_BY_TWO, Person, item, page, published, rounds, survey

WITHIN = {
    "name": "clock",
    "within": True,
    "levels": [{"name": f"s{seconds}", "changes": {"time_limit": seconds}} for seconds in (60, 120, 180)],
}


def arrive(study):
    return enrol(study, Arrival(Guest.objects.create(), "test"))


def all_at_once(function, arguments):
    barrier = threading.Barrier(len(arguments))

    def run(argument):
        barrier.wait()
        try:
            return function(argument)
        except Refused as refusal:
            return refusal.code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(run, arguments))


@pytest.mark.parametrize("size", range(1, 10))
def test_the_latin_square_balances_positions_and_neighbours(size):
    rows = balanced_latin_square(size)
    each = len(rows) // size
    assert all(sorted(row) == list(range(size)) for row in rows)
    assert all(Counter(column) == dict.fromkeys(range(size), each) for column in zip(*rows, strict=True))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert list(neighbours.values()) == [each] * (size * (size - 1))


def test_the_seed_decides_the_assignment_and_a_preview_does_not(db):
    def cells(seed, previews):
        study = published(factors=TWO_BY_TWO, rules={"seed": seed})
        for _ in range(previews):
            enrol_test(study.current_version, Guest.objects.create())
        return [label_of(arrive(study).cell) for _ in range(8)]

    first = cells(5, previews=0)
    assert len(set(first[:4])) == len(set(first[4:])) == 4
    assert first == cells(5, previews=3)
    assert first != cells(6, previews=0)


def test_a_dropout_is_replaced_in_the_same_cell_and_order(db):
    study = published(rounds(3), factors=[TWO_BY_TWO[0], WITHIN], running={"capacity": 12})
    people = [arrive(study) for _ in range(12)]
    assert len({str((person.cell, person.order)) for person in people}) == 12
    leave(people[0], ExitStatus.DONE)
    leave(people[4], ExitStatus.TIMED_OUT)
    newcomer = arrive(study)
    assert (newcomer.cell, newcomer.order) == (people[4].cell, people[4].order)
    with pytest.raises(Refused, match="places are taken"):
        arrive(study)


def test_rounds_follow_the_assigned_order_in_blocks_with_their_own_pages(db):
    warning = page("hurry", timing="before_each_round", only_for={"clock": ["s60"]})
    practice = {"name": "practice", "kind": "practice", "title": "Practice"}
    after = survey(item("glad"), timing="after_each_round")
    person = Person(published(practice, warning, rounds(6), after, factors=[WITHIN]))
    assert person.walk_away_from_round().setup.time_limit == 600
    met = []
    while person.heading != "Thank you":
        was_warned = person.heading == "Hurry" and bool(person.send())
        met.append((person.walk_away_from_round().setup.time_limit, was_warned))
        person.send(q1="1")
    limits = [int(levels["clock"][1:]) for levels in person.row.order for _ in range(2)]
    assert met == [(limit, limit == 60) for limit in limits]


def test_every_setting_of_a_level_reaches_the_session(db):
    changes = {
        **{"scenario": "supply-contract", "role": "second", "partner": "hard", "first_mover": "partner"},
        **{"n_steps": 7, "time_limit": None, "view": "full", "may_switch_view": True, "tools": ["trace"]},
        **{"assistant": "coach", "assistant_starts_on": False, "autonomy": "semi", "capabilities": ["chat"]},
        **{"proactive": ["on_action_requested"], "guard": False, "autopilot": "pilot"},
    }
    factor = {"name": "all", "levels": [{"name": "changed", "changes": changes}, {"name": "plain"}]}
    materials = {
        "assistant": {"coach": {"name": "Coach", "on_negotiation_started": True}},
        "autopilot": {"pilot": {"name": "Pilot", "allowed": True, "driver": "Linear"}},
    }
    study = published(rounds(), factors=[factor], materials=materials)
    setups = {p.row.cell["all"]: p.start_round().setup for p in (Person(study), Person(study))}
    setup = setups["changed"]
    partner, seat = setup.seats
    assert (setup.first_mover, setup.n_steps, setup.time_limit, partner.partner.strategy) == (
        0,
        7,
        None,
        "Boulware",
    )
    assert setup.scenario.title != setups["plain"].scenario.title
    assert (seat.view, seat.may_switch_view, seat.tools, seat.is_staff) == ("full", True, ("trace",), False)
    panel = seat.panels["assistant"]
    assert (panel["starts_enabled"], panel["autopilot"]["driver"]) == (False, "Linear")
    granted = {"autonomy": "semi", "capabilities": ["chat"], "guard_reserved_value": False}
    assert (
        panel["assistant"].items()
        >= (granted | {"on_negotiation_started": False, "on_action_requested": True}).items()
    )
    assert setups["plain"].seats[0].panels == {}


def test_a_personal_link_needs_a_click_and_admits_one_browser(db):
    study = published(running={"needs_personal_link": True})
    first, second = (link.get_absolute_url() for link in make_links(study, ["ann@example.org", ""], None))
    assert Person(study).heading == "This study needs a personal link"
    assert Person().open(first).heading == "Welcome"
    ann = Person().post(first)
    assert (ann.heading, ann.row.outside_id) == ("Consent", "ann@example.org")
    assert ann.url == ann.open(first).url
    assert Person().open(first).heading == Person().post(first).heading == "This link has already been used"
    assert ann.url != ann.post(second).url, "The next person at a lab computer is a new participant."
    with pytest.raises(Refused, match="invited twice"):
        make_links(study, ["Ann@example.org"], None)


@pytest.mark.services
def test_forty_simultaneous_enrolments_fill_four_cells_and_the_next_finds_it_full(transactional_db):
    study = published(factors=TWO_BY_TWO, running={"capacity": 40})
    results = all_at_once(arrive, [study] * 41)
    assert results.count("full") == 1
    assert list(Counter(label_of(person.cell) for person in study.participants.all()).values()) == [10] * 4
    assert Person(study).heading == "This study is full"


@pytest.mark.services
def test_simultaneous_uses_of_a_link_or_a_button_count_once(transactional_db):
    study = published(page("first"), rounds())
    (link,) = make_links(study, [""], None)
    results = all_at_once(
        lambda guest: enrol_by_link(link, guest), [Guest.objects.create() for _ in range(6)]
    )
    assert results.count("taken_part") == 5
    participant = study.participants.get()
    for turn in ("0.0", "1.0"):
        all_at_once(lambda turn: submit(participant, turn, MultiValueDict()), [turn] * 6)
    assert (participant.visits.count(), Session.objects.count()) == (2, 1)
