import json
import logging
import zipfile
from datetime import timedelta
from io import BytesIO

import pytest
from django.contrib.auth.models import User
from django.core import serializers
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from parley.commands import Refused
from parley.environment import is_own_secret
from parley.jobs.models import Job
from studies.actions.publishing import set_status
from studies.models import Study
from studies.pay.models import Bonus
from studies.prolific.actions import recruiting
from studies.prolific.actions.access import recruitment_of
from studies.prolific.actions.following import _apply
from studies.prolific.fake.api import Answer
from studies.prolific.models import Account, Entry, Recruitment, Submission, key_of, state_of
from studies.prolific.review import cases_of
from tests.studies.building import CONSENT, TWO_BY_TWO, published, rounds
from tests.studies.prolific_world import (
    TOKEN_VARIABLE,
    account_at,
    bonus_step,
    code_on,
    outage,
    page_url,
    run_jobs,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def admin(researcher, client_of):
    return client_of(researcher)


def test_spending_needs_the_amount_and_the_currency_that_are_true_now(world, admin):
    world.draft(running={"slug": "small", "capacity": 2})
    url, balance = page_url(world.study), world.market.balance
    asked = admin.post(url, {"action": "quote"})
    assert "Spend £10.50 GBP" in asked.text
    stale = {"action": "spend", "terms": asked.context["quote"].terms}
    world.remote["reward"] = 300
    assert "terms are now 5 of 5 places for £21.00 GBP" in admin.post(url, stale, follow=True).text
    admin.post(url, {"action": "spend"})
    assert (world.remote["status"], world.market.balance) == ("UNPUBLISHED", balance)

    for _ in range(2):
        admin.post(url, {"action": "spend", "terms": "5 of 5 places for £21.00 GBP"})
    assert "Spend £8.40 GBP" in admin.post(url, {"action": "quote", "places": 7}).text
    for _ in range(2):
        admin.post(url, {"action": "spend", "places": 7, "terms": "2 of 7 places for £8.40 GBP"})
    world.study.refresh_from_db()
    assert (world.remote["total_available_places"], world.study.capacity) == (7, 7)
    assert balance - world.market.balance == 2940

    for action, status in [("PAUSE", "PAUSED"), ("START", "ACTIVE"), ("STOP", "AWAITING REVIEW")]:
        admin.post(url, {"action": action})
        assert world.remote["status"] == world.recruitment.status == status


def test_a_draft_can_be_discarded_and_none_of_its_codes_approves(world, admin):
    world.draft()
    actions = {step["action"] for code in world.remote["completion_codes"] for step in code["actions"]}
    assert actions == {"MANUALLY_REVIEW", "REQUEST_RETURN"}
    admin.post(page_url(world.study), {"action": "discard"})
    assert (world.market.studies, world.recruitment.account) == ({}, None)


def test_prolifics_complaint_is_shown_and_what_was_typed_is_kept(world, admin, researcher):
    study, account = published(owner=researcher), account_at(world.fake, researcher)
    form = {"account": account.pk, "name": "N", "description": "Long words", "places": 5, "minutes": 60}
    shown = admin.post(page_url(study), {**form, "action": "draft", "reward": "0.50"}, follow=True).text
    assert "reward: It is below 6.00 an hour." in shown
    assert "Long words" in shown


def test_currencies_must_agree(world):
    with pytest.raises(Refused, match="promises its bonus in USD, but the account pays in GBP"):
        world.draft(bonus_step(currency="USD"))
    Account.objects.all().delete()
    world.market.currency = "USD"
    with pytest.raises(Refused, match="charges this study in USD"):
        world.open()


def test_only_the_accounts_researchers_use_it(world, other_researcher, client_of):
    world.open().add_finishers([30])
    world.prepare()
    other = client_of(other_researcher)
    assert other.get(page_url(world.study)).status_code == 404
    assert other.get(reverse("admin:prolific_account_changelist")).status_code == 403
    world.study.collaborators.add(other_researcher)
    asked = len(world.fake.requests)
    batch = world.recruitment.batches.get().pk
    for section, actions in [
        ("", ["refresh", "quote", "spend", "PAUSE", "discard"]),
        ("review", ["approve"]),
        ("bonuses", ["prepare", "pay", "mark", "cancel", "settle", "release"]),
    ]:
        for action in actions:
            response = other.post(
                page_url(world.study, section), {"action": action, "batch": batch}, follow=True
            )
            assert "You may not use the Prolific account" in response.text, action
    own = published(owner=other_researcher)
    assert "account" in other.post(page_url(own), {"action": "draft", "account": world.account.pk}).text
    assert len(world.fake.requests) == asked


@pytest.mark.parametrize(("status", "exit_status"), [("RETURNED", "returned"), ("TIMED-OUT", "timed_out")])
def test_a_return_or_a_time_out_frees_the_place_and_its_cell(world, status, exit_status):
    world.open(CONSENT, rounds(), factors=TWO_BY_TWO, places=4, running={"slug": "four", "capacity": 4})
    people = [world.arrive() for _ in range(4)]
    session = people[2].send(consent="yes").start_round()
    world.market.set_status(people[2].submission, status)
    run_jobs("Poll")
    session.refresh_from_db()
    assert (people[2].row.exit_status, session.status) == (exit_status, "stopped")
    assert world.arrive().row.cell == people[2].row.cell


@pytest.mark.parametrize(("status", "exit_status"), [("RETURNED", "returned"), ("TIMED-OUT", "done")])
def test_the_replacement_of_somebody_who_had_finished_gets_in(world, status, exit_status):
    world.open(CONSENT, places=1, running={"slug": "one", "capacity": 1})
    person = world.arrive().send(consent="yes")
    world.market.set_status(person.submission, status)
    world.poll(), world.poll()
    world.study.refresh_from_db()
    assert (person.row.exit_status, world.study.capacity) == (exit_status, 1 + (exit_status == "done"))
    assert world.arrive().heading == "Consent"


def test_polling_outlives_an_outage_and_ends_with_the_study(world):
    world.open()
    breakdown, world.fake.interfere = world.fake.interfere, outage
    world.poll()
    assert "Prolific answered 503" in world.recruitment.error
    Job.objects.all().delete()
    world.poll()
    world.fake.interfere, world.remote["status"] = breakdown, "COMPLETED"
    assert [run_jobs("Poll"), run_jobs("Poll")] == [1, 0]
    assert world.recruitment.error == ""


def test_a_slow_answer_does_not_replace_a_newer_one(world):
    submission = world.open().arrive().submission
    early, began = world.recruitment.client().submission(submission.id), timezone.now() - timedelta(seconds=1)
    submission.status = "APPROVED"
    world.poll()
    _apply(world.recruitment, {key_of(submission.id): early}, began)
    assert Submission.objects.get().status == "APPROVED"


def test_connecting_webhooks_keeps_the_workspaces_secret_and_subscribes_once(world):
    world.draft().market.secret = "used-by-another-program"
    for _ in range(2):
        recruiting.connect_webhooks(world.account, "http://127.0.0.1/events/")
    assert Account.objects.get().webhook_secret == world.market.secret == "used-by-another-program"
    assert [each["is_enabled"] for each in world.market.subscriptions.values()] == [True]


def test_forged_repeated_and_reordered_webhooks_do_no_harm(world, client):
    person = world.open().arrive()
    url = reverse("prolific_webhook", args=[world.account.webhook_name])

    def deliver(status, signed_as=None, resource=person.submission.id, headers=None):
        event = {"resource_id": resource, "status": status}
        body = json.dumps(event).encode()
        signed = json.dumps(event, separators=signed_as).encode()
        return client.post(
            url, body, "application/json", headers=headers or world.market.event_headers(signed)
        )

    assert deliver("RETURNED").status_code == 403, "an account without a secret trusts nobody"
    Account.objects.update(webhook_secret="ours")
    world.market.secret = "theirs"
    assert deliver("RETURNED").status_code == 403
    world.market.secret = "ours"
    assert deliver("RETURNED", headers=world.market.event_headers(b"{}")).status_code == 403
    assert deliver("RETURNED", headers={"X-Prolific-Request-Signature": "é"}).status_code == 403
    assert deliver("x" * 70_000).status_code == 413
    assert deliver("RETURNED", resource="unknown").status_code == 204
    assert run_jobs("ReadEntry") == 0

    headers = world.market.event_headers(
        json.dumps({"resource_id": person.submission.id, "status": "X"}).encode()
    )
    for repeat in range(3):
        deliver("X", headers={**headers, "X-Event-ID": str(repeat)})
    assert deliver("RETURNED", signed_as=(",", ":")).status_code == 204
    assert run_jobs("ReadEntry") == 2
    assert (person.row.exit_status, Submission.objects.get().status) == ("", "ACTIVE")

    person.submission.status = "RETURNED"
    deliver("RETURNED"), deliver("ACTIVE"), run_jobs("ReadEntry")
    assert (person.row.exit_status, Submission.objects.get().status) == ("returned", "RETURNED")


def test_the_review_shows_disagreements_and_ticks_only_the_clear(world, admin):
    world.open(places=6)
    clear, slow, quitter, ghost = world.finish(), world.finish(), world.arrive(), world.take_place()
    decliner = world.arrive().send(consent="no")
    slow.submission.time_taken = 3600
    world.market.complete(quitter.submission, code_on(clear.html))
    world.market.complete(ghost, "NOCODE")
    world.market.complete(decliner.submission, code_on(decliner.html))
    world.poll()
    assert {case.prolific_pid: case.concerns for case in cases_of(world.recruitment)} == {
        clear.submission.participant: [],
        slow.submission.participant: ["The times differ."],
        quitter.submission.participant: [
            "Submitted on Prolific, but not finished here.",
            'They entered the code for "Finished".',
        ],
        ghost.participant: ["Nobody entered the study with this submission."],
        decliner.submission.participant: [
            "Their code asks them to return the study, which they have not done yet."
        ],
    }
    url = page_url(world.study, "review")
    assert admin.get(url).text.count(" checked>") == 1
    chosen = Submission.objects.get(prolific_pid=clear.submission.participant).pk
    assert "Approve, and pay £1.50 GBP" in admin.post(url, {"action": "quote", "chosen": chosen}).text
    assert clear.submission.status == "AWAITING REVIEW"
    admin.post(url, {"action": "approve", "chosen": chosen})
    statuses = [each.status for each in world.market.submissions.values()]
    assert statuses == ["APPROVED", *["AWAITING REVIEW"] * 4]


def test_an_approval_that_takes_effect_later_is_shown_as_sent(world, admin):
    (submission,), url = world.open().add_finishers([30]), page_url(world.study, "review")
    world.fake.interfere = lambda request, go: Answer(200, "Queued.") if "approve" in request.path else go()
    world.poll()
    admin.post(url, {"action": "approve", "chosen": Submission.objects.get().pk}), run_jobs("Poll")
    shown = admin.get(url).text
    assert "Approval sent" in shown
    assert " checked>" not in shown + admin.get(page_url(world.study, "bonuses")).text
    submission.status = "APPROVED"
    world.poll()
    assert " checked>" in admin.get(page_url(world.study, "bonuses")).text


def test_a_study_is_deleted_only_once_it_has_stopped_and_its_payments_are_settled(world, admin):
    world.open().finish()
    set_status(world.study, Study.Status.CLOSED, None)
    assert "Prolific is still sending people" in admin.get(page_url(world.study)).text
    url = reverse("admin:studies_study_delete", args=[world.study.pk])
    assert "Bonuses still owed: 1." in admin.post(url, {"post": "yes"}).text
    world.prepare(), world.confirm(), run_jobs("Pay")
    shown = admin.post(url, {"post": "yes"}).text
    assert "still recruiting on Prolific" in shown
    assert "Bonuses are on their way" in shown
    recruiting.transition(world.recruitment, world.researcher, "STOP")
    world.poll()
    admin.post(url, {"post": "yes"})
    assert not (Recruitment.objects.exists() or Bonus.objects.exists())


def test_a_link_that_only_this_machine_can_open_is_not_sent_to_prolific(world, monkeypatch):
    study, account = published(owner=world.researcher), account_at(world.fake, world.researcher)
    monkeypatch.setattr(Account, "origin", lambda *_: world.fake.url)
    account.rehearsal_port, listing = None, recruiting.Listing("A study", "About deals.", 5, 10, 150)
    with pytest.raises(Refused, match="Set PARLEY_BASE_URL"):
        recruiting.create_draft(
            recruitment_of(study), world.researcher, account, listing, "http://localhost/"
        )


def everything_stored():
    models = [Account, Recruitment, Entry, Submission, Bonus, Job]
    return "".join(serializers.serialize("json", model.objects.all()) for model in models)


def test_withdrawing_erases_the_ids_and_keeps_the_amount_which_is_paid_once(world):
    person = world.open().finish()
    world.poll()
    ids = (person.submission.id, person.submission.participant)
    assert all(each in everything_stored() for each in ids)
    row = person.row
    person.post(reverse("study_withdraw", args=[row.token]))
    world.prepare(), world.confirm(), run_jobs("Pay"), world.poll()
    assert not any(each in everything_stored() for each in ids)
    assert (Bonus.objects.get().cents, state_of(Bonus.objects.get()), Bonus.objects.get().breakdown) == (
        30,
        "paid",
        {},
    )
    assert person.submission.bonus_payments == [30]
    assert world.arrive(person.submission).heading == "You have withdrawn"
    assert world.study.participants.count() == 1


def test_no_log_export_page_or_row_shows_the_token(world, client_of, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    token, root = world.market.token, client_of(User.objects.create_superuser("root"))
    world.open().finish()
    world.prepare(), world.confirm()
    world.on_payment(lambda _: Answer(400, {"detail": {"header": [f"Token {token}"]}}))
    run_jobs("Pay")
    world.fake.interfere = lambda *_: Answer(500, {"message": f"Token {token}"})
    world.poll()
    accounts = reverse("admin:prolific_account_changelist")
    test_it = {"action": "test_token", "_selected_action": world.account.pk}
    seen = [root.get(page_url(world.study, section)).text for section in ("", "review", "bonuses")]
    seen += [
        root.post(accounts, test_it, follow=True).text,
        root.get(f"{accounts}{world.account.pk}/change/").text,
    ]
    monkeypatch.setenv(TOKEN_VARIABLE, f"{token}\nX")
    seen.append(root.post(accounts, test_it, follow=True).text)
    assert "header: Token [token]" in seen[2]
    assert f"{TOKEN_VARIABLE} holds no token" in seen[-1]

    download = root.post(reverse("admin:study_export", args=[world.study.pk]), {"include_ids": "on"})
    archive = zipfile.ZipFile(BytesIO(download.getvalue()))
    files = {
        name.rpartition("/")[2]: archive.read(name).decode(errors="replace") for name in archive.namelist()
    }
    assert "read,AWAITING REVIEW,30,GBP,quoted" in files["payments.csv"]
    everything = "".join([*seen, *files.values(), caplog.text, everything_stored()])
    assert token not in everything
    assert "203.0.113.7" not in everything, "nor the IP address that Prolific lists"


def test_an_account_names_only_a_variable_that_no_model_can_be_given(world):
    account = account_at(world.fake)
    assert is_own_secret(account.token_variable)
    for name in ("OPENAI_API_KEY", "PARLEY_SECRET_KEY", world.market.token):
        account.token_variable = name
        with pytest.raises(ValidationError, match="starts PROLIFIC_"):
            account.full_clean()
