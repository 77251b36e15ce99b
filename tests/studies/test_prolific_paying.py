import os
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from itertools import count

import httpx
import pytest
from django.db import connection
from django.db.models import F

from parley.commands import Refused
from parley.jobs.models import Job
from studies.pay.models import Bonus
from studies.prolific.actions import batching, paying
from studies.prolific.fake.api import Answer
from studies.prolific.models import Batch, Entry, state_of
from tests.servers import wait_for
from tests.studies.prolific_world import is_payment, outage, page_url, run_jobs

pytestmark = pytest.mark.django_db
races = pytest.mark.django_db(transaction=True)

TOO_MANY = Answer(429, {"message": "Slow down", "detail": None}, {"Retry-After": "0"})


def states():
    return [state_of(bonus) for bonus in Bonus.objects.all()]


def test_thirty_cents_are_sent_as_0_30(world):
    submission = world.open().finish().submission
    world.prepare()
    assert world.fake.requests[-1].data["csv_bonuses"] == f"{submission.id},0.30"
    assert (states(), world.payments_asked) == (["quoted"], 0)
    assert world.confirm() == "£0.42 GBP"
    run_jobs("Pay")
    assert states() == ["accepted"]
    run_jobs("Poll")
    assert (states(), submission.bonus_payments, Batch.objects.get().state) == (["paid"], [30], "paid")


@pytest.mark.parametrize("amount", [3000, 31, 0.3, 30.4])
def test_a_batch_whose_total_differs_is_not_paid(world, amount):
    world.open().add_finishers([30])

    def misread(request, carry_out):
        answer = carry_out()
        if "csv_bonuses" in request.data:
            answer.body["amount"] = amount
        return answer

    world.fake.interfere = misread
    with pytest.raises(Refused, match=r"Nothing was paid.*add up to £0\.30 GBP"):
        world.prepare()
    with pytest.raises(Refused):
        world.confirm()
    assert (states(), run_jobs("Pay"), world.payments_asked) == (["computed"], 0, 0)


@pytest.mark.services
@pytest.mark.parametrize("failure", ["time-out", "dropped", "502"])
def test_a_lost_answer_is_unknown_until_the_submission_shows_the_bonus(world, monkeypatch, failure):
    (submission,), over = world.open().add_finishers([30]), threading.Event()
    world.prepare(), world.confirm()

    def accept_and_fail(carry_out):
        carry_out()
        if failure == "time-out":
            over.wait(30)
        return Answer(502, "Bad gateway") if failure == "502" else None

    world.on_payment(accept_and_fail)
    request = httpx.request

    def impatient_to_pay(method, url, **options):
        is_short = failure == "time-out" and url.endswith("/pay/")
        return request(
            method, url, **options | ({"timeout": httpx.Timeout(30, read=0.2)} if is_short else {})
        )

    monkeypatch.setattr(httpx, "request", impatient_to_pay)
    run_jobs("Pay")
    wait_for(lambda: submission.bonus_payments)
    over.set()
    assert states() == ["unknown"]
    for again in (world.confirm, lambda: batching.cancel(Batch.objects.get(), world.researcher)):
        with pytest.raises(Refused):
            again()
    Job.objects.update(status="waiting")
    run_jobs("Pay"), world.poll()
    assert (states(), submission.bonus_payments, world.payments_asked) == (["paid"], [30], 1)


def test_a_payment_that_never_arrived_is_released_only_by_a_person_after_a_day(world, client_of):
    (submission,) = world.open().add_finishers([30])
    world.prepare(), world.confirm()
    world.on_payment(lambda carry_out: None)
    run_jobs("Pay"), world.poll()
    assert (
        "may or may not have paid" in client_of(world.researcher).get(page_url(world.study, "bonuses")).text
    )
    with pytest.raises(Refused, match="may still appear"):
        paying.release(Batch.objects.get(), world.researcher)
    Batch.objects.update(sent_at=F("sent_at") - timedelta(days=1))
    world.poll()
    assert states() == ["unknown"]

    paying.release(Batch.objects.get(), world.researcher)
    world.on_payment(lambda carry_out: carry_out())
    world.prepare(), world.confirm(), run_jobs("Pay"), world.poll()
    assert (states(), submission.bonus_payments) == (["paid"], [30])


@pytest.mark.parametrize("was_paid_anyway", [False, True])
def test_a_refused_payment_waits_for_a_new_confirmation(world, was_paid_anyway):
    (submission,) = world.open().add_finishers([30])
    old_terms = paying.terms_of(world.prepare())
    world.confirm()
    world.on_payment(lambda carry_out: (was_paid_anyway and carry_out(), TOO_MANY)[1])
    run_jobs("Pay")
    assert (states(), world.payments_asked) == (["quoted"], 1)
    with pytest.raises(Refused):
        paying.confirm(world.recruitment, world.researcher, old_terms)
    world.on_payment(lambda carry_out: carry_out())
    world.confirm(), run_jobs("Pay")
    assert submission.bonus_payments == [30]


def test_nothing_is_sent_while_prolific_cannot_be_read(world):
    world.open().add_finishers([30])
    world.prepare(), world.confirm()
    world.fake.interfere = outage
    run_jobs("Pay")
    assert (states(), world.payments_asked) == (["quoted"], 0)


def test_a_bonus_paid_by_hand_on_prolific_is_not_paid_again_unseen(world, client_of):
    (submission,), admin = world.open().add_finishers([30]), client_of(world.researcher)
    submission.status = "APPROVED"
    world.prepare(), world.confirm()
    submission.bonus_payments.append(30)
    run_jobs("Pay")
    assert (states(), world.payments_asked) == (["computed"], 0)
    with pytest.raises(Refused, match="has had another bonus"):
        world.prepare()
    shown = admin.get(page_url(world.study, "bonuses")).text
    assert "Prolific already shows a bonus of £0.30" in shown
    assert " checked>" not in shown

    batching.prepare(world.recruitment, world.researcher, {Bonus.objects.get().pk: 30})
    world.confirm()
    world.on_payment(lambda carry_out: None)
    run_jobs("Pay"), world.poll()
    assert states() == ["unknown"], "the earlier payment must not pass for ours"


def test_an_entry_that_is_not_verified_is_not_paid(world):
    world.open().add_finishers([30])
    Entry.objects.update(verification="failed")
    with pytest.raises(Refused, match="not verified"):
        world.prepare()


def test_450_submissions_and_bonuses_cross_the_limits_with_429s_along_the_way(world, client_of):
    amounts = [1 + number * 7 % 300 for number in range(450)]
    submissions, admin = world.open(places=450).add_finishers(amounts), client_of(world.researcher)
    calls, payments = count(), count()
    world.fake.interfere = lambda request, carry_out: (
        TOO_MANY if next(payments if is_payment(request) else calls) % 3 == 1 else carry_out()
    )

    def press(section, action):
        url = page_url(world.study, section)
        shown = admin.get(url).text
        ticked = re.findall(r'name="chosen" value="([^"]+)"[^>]* checked>', shown)
        terms = re.findall(r'name="terms" value="([^"]+)"', shown)
        admin.post(url, {"action": action, "chosen": ticked, "terms": terms})

    world.poll(), press("review", "approve"), world.poll()
    assert {each.status for each in submissions} == {"APPROVED"}
    press("bonuses", "prepare"), press("bonuses", "pay"), run_jobs("Pay"), world.poll()
    assert list(Batch.objects.values_list("size", "state")) == [(200, "paid"), (200, "quoted"), (50, "paid")]
    press("bonuses", "pay"), run_jobs("Pay"), world.poll()
    assert [each.bonus_payments for each in submissions] == [[cents] for cents in amounts]
    assert Bonus.objects.exclude(paid_at=None).count() == 450
    assert max(int(request.data.get("page", 0)) for request in world.fake.requests) == 5


def at_once(action, times=4):
    """How many of the calls were not refused."""
    start = threading.Barrier(times)

    def run(_):
        try:
            start.wait()
            with suppress(Refused):
                action()
                return 1
            return 0
        finally:
            connection.close()

    with ThreadPoolExecutor(times) as pool:
        return sum(pool.map(run, range(times)))


@races
@pytest.mark.services
def test_double_clicks_and_rival_workers_pay_once(world):
    submissions = world.open().add_finishers([30, 45])
    recruitment, seen = world.recruitment, dict.fromkeys(Bonus.objects.values_list("pk", flat=True), 0)
    assert at_once(lambda: batching.prepare(recruitment, world.researcher, seen)) == 1
    terms = paying.terms_of(Batch.objects.all())
    assert at_once(lambda: paying.confirm(recruitment, world.researcher, terms)) == 1

    # Every worker has read Prolific, and found the batch unpaid, before any goes on.
    all_have_read = threading.Barrier(4)
    world.fake.interfere = lambda request, carry_out: (
        carry_out(),
        request.path == "submissions/" and all_have_read.wait(30),
    )[0]
    at_once(lambda: paying.send(Batch.objects.get(), 1))
    assert ([each.bonus_payments for each in submissions], world.payments_asked) == ([[30], [45]], 1)


def worker_killed_at(step):
    """Run the payment in a process that gets SIGKILL at this statement, or just after this commit."""
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()
    if worker := os.fork():
        return os.waitpid(worker, 0)[1] == signal.SIGKILL
    steps, commit = count(), connection.commit

    def pass_step():
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def before_writes(execute, sql, *rest):
        if not sql.startswith("SELECT"):
            pass_step()
        return execute(sql, *rest)

    try:
        connection.commit = lambda: (commit(), pass_step())
        with connection.execute_wrapper(before_writes):
            run_jobs("Pay")
    finally:
        os._exit(0)


@races
@pytest.mark.services
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_worker_killed_at_each_step_never_pays_twice(world):
    world.open(places=100)
    outcomes = set()
    for step in count():
        (submission,) = world.add_finishers([30])
        (batch,) = world.prepare()
        world.confirm()
        was_killed = worker_killed_at(step)
        batch.refresh_from_db()
        left = (batch.state, len(submission.bonus_payments))
        Job.objects.filter(status="running").update(status="waiting")
        run_jobs("Pay"), world.poll()
        batch.refresh_from_db()
        outcomes.add((*left, batch.state, len(submission.bonus_payments)))
        if not was_killed:
            break
    assert outcomes == {
        ("confirmed", 0, "paid", 1),
        ("sending", 0, "unknown", 0),
        ("sending", 1, "paid", 1),
        ("accepted", 1, "paid", 1),
    }
