from datetime import timedelta
from random import Random

import pytest
from django.db.models import F
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Session
from parley.documents import DocumentError
from parley.jobs.running import run_due_jobs
from studies.actions.exits import leave
from studies.actions.publishing import Unfit, publish
from studies.exit_statuses import ExitStatus
from studies.exports.selection import Selection
from studies.pay.models import Bonus
from studies.pay.money import in_major_units
from studies.pay.rule import BonusRule, Result, work_out
from studies.prolific.models import state_of
from studies.reports.results import results_of
from tests.studies.building import CONSENT, Person, published, rounds
from tests.studies.prolific_world import THIRTY_PENCE, bonus_step, page_url


def deal(utility):
    return Result(utility=utility, reserved_value=0.25, agreed=True)


NO_DEAL = Result(utility=0.25, reserved_value=0.25, agreed=False)


@pytest.mark.parametrize(
    ("rule", "results", "cents"),
    [
        ({}, [deal(0.55)], 30),
        ({}, [deal(0.555), NO_DEAL, deal(0.1)], 31),
        ({"measure": "points"}, [deal(0.55), NO_DEAL], 80),
        ({"measure": "agreement", "cents_per_100_points": 40}, [deal(0.1), NO_DEAL], 40),
        ({"floor_cents": 20}, [NO_DEAL], 20),
        ({"cap_cents": 100}, [deal(1), deal(1)], 100),
        ({}, [deal(0.35), None, deal(0.75)], 110),
        ({"cap_cents": 101}, [None, None], 101),
        ({"broken_round_cents": 25}, [None, None], 50),
        ({"paid_rounds": "one_at_random"}, [None, deal(0.75)], 50),
    ],
)
def test_the_rule(rule, results, cents):
    assert work_out(BonusRule(**rule), results, Random(1)).for_rounds == cents


def test_any_round_can_be_drawn():
    rule, results = BonusRule(paid_rounds="one_at_random"), [deal(0.35), deal(0.45), deal(0.55)]
    drawn = [work_out(rule, results, Random(seed)) for seed in range(30)]
    assert {(each.drawn_round, each.for_rounds) for each in drawn} == {(1, 10), (2, 20), (3, 30)}


@given(st.integers(0, 10**9))
def test_an_amount_is_written_in_pounds_with_two_places(cents):
    pounds, pence = in_major_units(cents).split(".")
    assert (int(pounds), len(pence), int(pence)) == (cents // 100, 2, cents % 100)


def test_a_rule_that_cannot_hold_is_not_published(db):
    with pytest.raises(DocumentError, match="floor is above its cap"):
        published(bonus_step(floor_cents=300))
    with pytest.raises(Unfit, match="two bonus steps"):
        published(bonus_step(), bonus_step("again"))


def test_the_rule_is_set_in_the_admin_and_later_changes_reach_newcomers_only(researcher, client_of):
    study = published(THIRTY_PENCE, owner=researcher)
    early, step = Person(study), study.steps.get()
    form = {**BonusRule(floor_cents=45).model_dump(exclude_none=True), "title": "Bonus", "name": "bonus"}
    client_of(researcher).post(reverse("admin:studies_step_change", args=[step.pk]), form)
    publish(study, None)
    assert [person.send().row.bonus.cents for person in (early, Person(study))] == [30, 45]


def play_to_a_deal(person):
    session = person.start_round()
    run_due_jobs()
    make_move(session.pk, 0, Actor.PERSON, 1, Decision(MoveKind.ACCEPT))
    person.reload()
    return session.seats.get(role=0)


def test_people_see_the_rule_and_what_they_earned_and_a_broken_round_is_made_good(db):
    rule = bonus_step(measure="points", cents_per_100_points=1000, cap_cents=5000, currency="USD")
    practice = {"name": "practice", "kind": "practice", "title": "Practice"}
    person = Person(published(rule, practice, rounds(2), defaults={"first_mover": "partner"}))
    assert "at the rate of $10.00 for 100" in person.html
    play_to_a_deal(person.send())
    cents = round(play_to_a_deal(person).utility * 1000)
    make_move(person.start_round().pk, None, Actor.RESEARCHER, 0, Decision(MoveKind.STOP))
    person.reload()
    assert Bonus.objects.get().cents == 2 * cents > 0
    assert f"Your bonus: ${2 * cents / 100:.2f}" in person.html
    assert "Round 2 was cut short through no fault of yours" in person.html


@pytest.mark.parametrize(
    ("first_mover", "minutes_ago", "cause"),
    [("partner", 10, "answer was overdue"), ("participant", 60, "were down"), ("participant", 10, "")],
)
def test_time_that_ran_out_on_a_stuck_partner_or_in_an_outage_is_our_fault(
    db, first_mover, minutes_ago, cause
):
    study = published(bonus_step(), rounds(), defaults={"first_mover": first_mover, "time_limit": 600})
    person = Person(study).send()
    person.start_round()
    earlier = timedelta(minutes=minutes_ago)
    Session.objects.update(started_at=F("started_at") - earlier, deadline=F("deadline") - earlier)
    person.reload()
    flags, results = Session.objects.get().flags, results_of(Selection(study))
    assert cause in flags.get("time_lost", "")
    expected = (200, 0, 1) if cause else (0, 1, 0)
    assert (Bonus.objects.get().cents, results.rounds, results.broken_off) == expected


def test_a_partners_set_delay_is_no_fault_of_ours(db):
    slow = {"partner": {"slow": {"name": "Slow", "strategy": "Conceder", "delay": 100}}}
    defaults = {"first_mover": "partner", "partner": "slow"}
    person = Person(published(bonus_step(), rounds(), defaults=defaults, materials=slow)).send()
    now = person.start_round().started_at
    Session.objects.update(started_at=now - timedelta(seconds=90), deadline=now)
    assert person.reload().row.bonus.cents == 0


def test_somebody_whom_the_budget_stopped_is_listed_for_approval_and_a_bonus(researcher, client_of):
    study = published(bonus_step(broken_round_cents=40), rounds(2), owner=researcher)
    leave(Person(study, "?PROLIFIC_PID=ann").send().row, ExitStatus.OVER_BUDGET)
    shown = client_of(researcher).get(page_url(study, "review"))
    assert (shown.context["clear_ids"], shown.context["other_ids"]) == ("", "ann")
    assert "through no fault of theirs" in shown.text
    assert Bonus.objects.get().cents == 80
    assert "2 broken rounds made good" in client_of(researcher).get(page_url(study, "bonuses")).text


def test_without_a_token_each_bonus_is_listed_once_in_prolifics_form(researcher, client_of):
    study, admin = published(CONSENT, THIRTY_PENCE, owner=researcher), client_of(researcher)
    for name in ("ann", "bob"):
        Person(study, f"?PROLIFIC_PID={name}").send(consent="yes").send()
    Person(study, "?PROLIFIC_PID=cat").send(consent="no")
    url, ticks = page_url(study, "bonuses"), [f"{bonus.pk}:0" for bonus in Bonus.objects.all()]
    assert admin.get(url).text.count(" checked>") == 2
    for _ in range(2):
        shown = admin.post(url, {"action": "list", "chosen": ticks}, follow=True)
    assert shown.text.count(">ann,0.30\nbob,0.30</textarea>") == 1
    assert "already in a batch" in shown.text

    shown = admin.post(url, {"action": "settle", "batch": study.recruitment.batches.get().pk}, follow=True)
    assert "ann,0.30" not in shown.text
    assert [state_of(bonus) for bonus in Bonus.objects.all()] == ["paid", "paid"]
