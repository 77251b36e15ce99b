"""Where Prolific's documentation decides what Parley must do, and what people are told of their pay."""

import pytest
from django.utils import timezone

from studies.actions.erasure import withdraw
from studies.models import Participant
from studies.pay.models import Bonus
from studies.prolific.actions import batching, paying, recruiting
from studies.prolific.actions.access import recruitment_of
from studies.prolific.models import Batch
from studies.prolific.review import cases_of
from tests.studies.admin_forms import FormReader
from tests.studies.building import Person, published
from tests.studies.lobby import get_ready, let_wait, lobby, pair, run_timers
from tests.studies.prolific_world import THIRTY_PENCE, page_url, run_jobs

pytestmark = pytest.mark.django_db


def test_a_poll_reads_pages_in_order_and_no_single_submission(world):
    world.open(places=120).add_finishers([30] * 120)
    world.fake.requests.clear()
    world.poll()
    assert [request.data.get("ordering") for request in world.fake.requests] == [None, *["started_at"] * 2]
    assert set(world.recruitment.submissions.values_list("seconds", flat=True)) <= {0, 1, 2, 3, 4, 5}


def test_a_batch_waits_until_the_one_before_it_is_sent(world, monkeypatch):
    monkeypatch.setattr(batching, "MAX_BONUSES", 1)
    world.open().add_finishers([30, 40])
    world.prepare(), world.confirm()
    first, second = Batch.objects.all()
    paying.send(second, 1)
    Batch.objects.filter(pk=first.pk).update(state="sending")
    paying.send(second, 1)
    assert world.payments_asked == 0
    Batch.objects.filter(pk=first.pk).update(state="confirmed")
    run_jobs("Pay")
    assert [each.bonus_payments for each in world.market.submissions.values()] == [[30], [40]]


def test_a_disabled_subscription_is_noticed(world, client_of):
    world.open()
    target, client = (
        f"http://127.0.0.1/prolific/events/{world.account.webhook_name}/",
        client_of(world.researcher),
    )
    for is_enabled in (False, True):
        recruiting.connect_webhooks(world.account, target)
        [subscription] = world.market.subscriptions.values()
        subscription["is_enabled"] = is_enabled
        world.poll()
        assert ("has disabled" in client.get(page_url(world.study)).text) != is_enabled


def test_the_replacement_for_a_return_gets_in_before_the_next_poll(world):
    first = world.open(places=1, running={"capacity": 1}).arrive()
    world.market.set_status(first.submission, "RETURNED")
    assert (world.arrive().heading, first.row.exit_status) == ("Consent", "returned")


@pytest.mark.parametrize(
    ("action", "promise"), [("STOP", "This reopens the study"), ("PAUSE", "once you resume it")]
)
def test_raising_the_places_says_who_can_start(world, client_of, action, promise):
    client = client_of(world.open().researcher)
    recruiting.transition(world.recruitment, world.researcher, action)
    page = client.post(page_url(world.study), {"action": "quote", "places": 9}).text
    assert promise in page
    page = client.post(page_url(world.study), FormReader(page).values | {"action": "spend"}, follow=True).text
    assert (world.remote["status"] == "ACTIVE", "Nobody can start yet" in page) == (
        action == "STOP",
        action == "PAUSE",
    )


@pytest.mark.parametrize("was_on_the_page", [False, True])
def test_a_bonus_that_dropped_out_of_a_list_is_not_recorded_as_paid(
    admin_client, admin_user, was_on_the_page
):
    study = published(THIRTY_PENCE)
    people = [Person(study, f"?PROLIFIC_PID={name}").send() for name in ("ann", "bob")]
    batching.list_for_hand(
        recruitment_of(study), admin_user, list(Bonus.objects.values_list("pk", flat=True))
    )
    assert "£0.30 has not been paid yet" in people[1].open(f"{people[1].url}withdraw/").html
    url = page_url(study, "bonuses")
    earlier = admin_client.get(url).text
    withdraw(people[1].row)
    page = earlier if was_on_the_page else admin_client.get(url).text
    admin_client.post(url, FormReader(page).values | {"action": "settle"})
    assert [bool(bonus.paid_at) for bonus in Bonus.objects.all()] == [True, was_on_the_page]


def test_somebody_who_finished_and_then_returned_is_promised_nothing(world):
    person = world.open().finish()
    assert "Your bonus: £0.30" in person.html
    world.market.set_status(person.submission, "RETURNED")
    world.poll()
    assert "Your bonus" not in person.reload().html


def test_somebody_whose_partner_withdrew_was_not_too_fast(world):
    world.open(lobby(), pair())
    stayer, leaver = people = [world.arrive().send() for _ in range(2)]
    for person in people:
        get_ready(person)
    withdraw(leaver.row)
    assert stayer.reload().row.exit_status == "done"
    world.add_finishers([0, 0])
    Participant.objects.filter(number__gt=2).update(enrolled_at=timezone.now().replace(year=2020))
    assert next(case for case in cases_of(world.recruitment) if case.participant == stayer.row).concerns == []


@pytest.mark.parametrize(("options", "amount"), [({}, "30 pence or cents"), ({"currency": "USD"}, "$0.30")])
def test_pay_for_waiting_has_a_unit(options, amount):
    person = Person(published(lobby(wait_seconds=120, **options), pair())).send()
    let_wait(121)
    run_timers("CheckLobby")
    assert f"For your time spent waiting: {amount}." in person.reload().html
