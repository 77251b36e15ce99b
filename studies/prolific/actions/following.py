"""Reading Prolific, and acting on what it says. Call these outside a transaction."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from parley.text import storable
from studies.actions.enrolment import identity_of
from studies.actions.exits import leave
from studies.actions.locks import lock_participant, lock_study
from studies.actions.log import log_act
from studies.actions.progress import current_step, flag_participant
from studies.actions.timeouts import last_active
from studies.exit_statuses import ExitStatus
from studies.models import Participant, Study
from studies.pay.actions import record_payment
from studies.pay.models import Bonus
from studies.prolific.actions.access import lock_recruitment
from studies.prolific.actions.scheduling import WHILE_BUSY, WHILE_QUIET, queue_poll
from studies.prolific.actions.verifying import Link, submission_behind
from studies.prolific.client import Client, ProlificError
from studies.prolific.models import Account, Batch, Entry, Recruitment, Submission, key_of
from studies.prolific.replies import UNDER_WAY, RemoteStudy, RemoteSubmission, Status
from studies.step_kind import kind_of

# By `key_of` their id.
Submissions = dict[str, RemoteSubmission]

MIRRORED = ("prolific_pid", "status", "code", "seconds", "bonus_payments")
AFTER_FINISHING = "prolific_gave_up_after_finishing"
EXPECT_NEWS_FOR = timedelta(hours=1)


def poll(recruitment: Recruitment, *, in_full: bool = False) -> None:
    """Read Prolific, and queue the next poll. A failure is noted for the study's pages."""
    try:
        unpaid = Bonus.objects.filter(cents__gt=0, paid_at=None)
        refresh(recruitment, unpaid if in_full else unpaid.filter(item__batch__state__in=Batch.IN_FLIGHT))
        _check_webhooks(recruitment.account)
    except ProlificError as error:
        Recruitment.objects.filter(pk=recruitment.pk).update(error=str(error))
    recruitment.refresh_from_db()
    if recruitment.account and (interval := _poll_interval(recruitment)):
        queue_poll(recruitment, interval)


def refresh(recruitment: Recruitment, bonuses: QuerySet[Bonus] | None = None) -> Submissions:
    """The list says nothing of payments, so the submission of each of `bonuses` costs a request more."""
    read_study(recruitment)
    for entry in recruitment.entries.filter(verification=Entry.Check.PENDING).exclude(submission_id=""):
        read_entry(entry)
    began, found = timezone.now(), read_submissions(recruitment, recruitment.client(), bonuses)
    Recruitment.objects.filter(pk=recruitment.pk).update(read_at=began, error="")
    return found


def read_submissions(
    recruitment: Recruitment, client: Client, bonuses: QuerySet[Bonus] | None = None
) -> Submissions:
    recruitment.refresh_from_db(fields=["child_ids"])
    began, found = timezone.now(), {}
    for study_id in (recruitment.remote_id, *recruitment.child_ids):
        for each in client.submissions(study_id):
            found[key_of(each.id)] = each.model_copy(update={"study_id": study_id})
    wanted = recruitment.entries.filter(participant__bonus__in=() if bonuses is None else bonuses)
    for key in found.keys() & wanted.values_list("key", flat=True):
        found[key].bonus_payments = client.submission(found[key].id).bonus_payments
    _apply(recruitment, found, began)
    return found


def _check_webhooks(account: Account | None) -> None:
    """Prolific disables a subscription whose deliveries fail, and says nothing."""
    if account and account.webhook_secret:
        ours = (
            each
            for each in account.client().subscriptions(account.workspace_id)
            if str(account.webhook_name) in each.target_url
        )
        Account.objects.filter(pk=account.pk).update(
            has_lost_webhooks=not any(each.is_enabled for each in ours)
        )


def read_study(recruitment: Recruitment) -> RemoteStudy:
    remote = recruitment.client().study(recruitment.remote_id)
    note_study(recruitment, remote)
    return remote


def note_study(recruitment: Recruitment, remote: RemoteStudy) -> None:
    facts = {
        "status": remote.status,
        "places": remote.total_available_places,
        "reward": remote.reward,
        "total_cost": remote.total_cost,
    }
    if remote.is_external_study_url_secure is not None:
        facts["is_signed"] = remote.is_external_study_url_secure
    Recruitment.objects.filter(pk=recruitment.pk, remote_id=remote.id).update(**facts)
    vars(recruitment).update(facts)


def read_entry(entry: Entry) -> None:
    """Read one participant's submission, and verify them if that is still open."""
    recruitment, began = entry.recruitment, timezone.now()
    link = Link(entry.participant.outside_id, entry.submission_id)
    if not (link.pid and link.submission_id):
        return
    submission = submission_behind(recruitment, recruitment.client(), link)
    _conclude_check(entry, is_confirmed=submission is not None)
    if submission:
        _apply(recruitment, {entry.key: submission}, began)


@transaction.atomic
def _conclude_check(entry: Entry, *, is_confirmed: bool) -> None:
    pending = Entry.objects.filter(pk=entry.pk, verification=Entry.Check.PENDING)
    participant = lock_participant(entry.participant)
    if is_confirmed:
        pending.update(verification=Entry.Check.READ)
    elif pending.update(verification=Entry.Check.FAILED, key=""):
        # The ids may be somebody else's, who must still be able to take part.
        Participant.objects.filter(pk=participant.pk).update(identity=participant.token.hex)
        flag_participant(participant, "prolific_not_confirmed", "Prolific knows no such submission.")
        leave(participant, ExitStatus.REMOVED)
        # One who has finished meanwhile must not keep a real person's place, or count in the results.
        Participant.objects.filter(pk=participant.pk, exit_status=ExitStatus.DONE).update(
            exit_status=ExitStatus.REMOVED
        )


def _apply(recruitment: Recruitment, found: Submissions, began: datetime) -> None:
    with transaction.atomic():
        lock_recruitment(recruitment)
        _settle(recruitment, _mirror(recruitment, found, began))
    given_up = recruitment.submissions.filter(status__in=[Status.RETURNED, Status.TIMED_OUT])
    statuses = dict(given_up.values_list("key", "status"))
    holding = recruitment.entries.filter(participant__exit_status__in=["", ExitStatus.DONE])
    for entry in holding.filter(key__in=given_up.values("key")).select_related("participant__study"):
        if entry.key in statuses and entry.verification != Entry.Check.PENDING:
            _free_place(entry.participant, has_returned=statuses[entry.key] == Status.RETURNED)


def _mirror(recruitment: Recruitment, found: Submissions, began: datetime) -> dict[str, Submission]:
    """The rows that this reading is the newest for. Needs the recruitment's lock."""
    rows = recruitment.submissions.all()
    known = {row.key: row for row in (rows.filter(key__in=found) if len(found) == 1 else rows)}
    study = recruitment.study
    withdrawn = set(
        study.participants.filter(exit_status=ExitStatus.WITHDRAWN).values_list("identity", flat=True)
    )
    current: dict[str, Submission] = {}
    new: list[Submission] = []
    for key, remote in found.items():
        row = known.get(key) or Submission(recruitment=recruitment, key=key, read_at=began)
        if row.read_at > began:
            continue
        before = [getattr(row, name) for name in MIRRORED]
        row.status = remote.status
        if remote.bonus_payments is not None:
            row.bonus_payments = remote.bonus_payments
        if identity_of(study, remote.participant) not in withdrawn:
            row.prolific_pid = remote.participant
            row.code = storable(remote.code or row.code)[:100]
            row.seconds = row.seconds if remote.seconds is None else remote.seconds
        if row.pk is None:
            new.append(row)
        elif before != [getattr(row, name) for name in MIRRORED]:
            row.save(update_fields=MIRRORED)
        current[key] = row
    Submission.objects.bulk_create(new)
    rows.filter(key__in=current).update(read_at=began)
    return current


def _settle(recruitment: Recruitment, submissions: Mapping[str, Submission]) -> None:
    """A bonus is paid once its submission shows it. Needs the recruitment's lock."""
    in_flight = recruitment.batches.filter(state__in=Batch.IN_FLIGHT)
    awaited = Bonus.objects.filter(item__batch__in=in_flight, paid_at=None)
    shown = []
    for pk, cents, earlier, key in awaited.values_list(
        "pk", "cents", "item__earlier_payments", "participant__prolific_entry__key"
    ):
        now = submissions[key].bonus_payments if key in submissions else earlier
        if cents in Counter(now) - Counter(earlier) or sum(now) - sum(earlier) == cents:
            shown.append(pk)
    record_payment(awaited.filter(pk__in=shown))
    in_flight.exclude(pk__in=awaited.values("item__batch")).update(state=Batch.State.PAID, note="")


@transaction.atomic
def _free_place(participant: Participant, *, has_returned: bool) -> None:
    """Takes the study's lock and the participant's."""
    if not has_returned and AFTER_FINISHING in participant.flags:
        return
    study = lock_study(participant.study)
    if current := current_step(participant):
        rest = current.participant.plan[current.participant.position :]
        has_finished = not has_returned and all(kind_of(planned.step).asks_nothing for planned in rest)
        leave(
            participant,
            ExitStatus.RETURNED
            if has_returned
            else ExitStatus.DONE
            if has_finished
            else ExitStatus.TIMED_OUT,
            at=last_active(current) if has_finished else None,
        )
    participant = lock_participant(participant)
    if participant.exit_status != ExitStatus.DONE:
        return
    if has_returned:
        Participant.objects.filter(pk=participant.pk).update(exit_status=ExitStatus.RETURNED)
        flag_participant(participant, AFTER_FINISHING, "They finished here, and then returned the study.")
    elif AFTER_FINISHING not in participant.flags:
        # Their data is whole and they may still enter their code, yet Prolific sends somebody in their stead.
        Study.objects.filter(pk=study.pk).update(capacity=F("capacity") + 1)
        log_act(study, None, "changed_limits", capacity=study.capacity + 1)
        flag_participant(participant, AFTER_FINISHING, "They finished here, but timed out on Prolific.")


def _poll_interval(recruitment: Recruitment) -> timedelta | None:
    recently = timezone.now() - EXPECT_NEWS_FOR
    in_flight = recruitment.batches.filter(state__in=Batch.IN_FLIGHT)
    being_approved = Q(status=Status.AWAITING_REVIEW, approval_sent_at__gt=recently)
    pending = Q(verification=Entry.Check.PENDING) & ~Q(submission_id="")
    if (
        recruitment.status in ("ACTIVE", "PUBLISHING")
        or recruitment.submissions.filter(Q(status__in=UNDER_WAY) | being_approved).exists()
        or recruitment.entries.filter(pending | Q(participant__exit_status="")).exists()
        or in_flight.filter(sent_at__gt=recently).exists()
    ):
        return WHILE_BUSY
    return WHILE_QUIET if recruitment.status != "COMPLETED" or in_flight.exists() else None
