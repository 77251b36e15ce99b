"""Only `studies.prolific.actions` writes these, apart from accounts.

Locks are taken in this order: the study, the participant, the recruitment.
"""

import secrets
import uuid

from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.utils.crypto import salted_hmac

from studies.models import Participant, Study
from studies.pay.models import Bonus
from studies.pay.money import Currency
from studies.prolific.client import Client
from studies.prolific.replies import ID_PATTERN

SOURCE = "prolific"
DRAFT = "UNPUBLISHED"

is_an_id = RegexValidator(rf"^{ID_PATTERN}\Z", "Enter the id alone, as it stands in Prolific's address bar.")


def key_of(submission_id: str) -> str:
    """Stands for a submission, also after its id is erased."""
    return salted_hmac("prolific.submission", submission_id.lower(), algorithm="sha256").hexdigest()


class Account(models.Model):
    name = models.CharField(max_length=100, unique=True)
    token_variable = models.CharField(
        max_length=100,
        default="PROLIFIC_TOKEN",
        # No language model can be given a variable with this prefix.
        validators=[
            RegexValidator(r"^PROLIFIC_[A-Z0-9_]+\Z", "Enter a variable's name that starts PROLIFIC_.")
        ],
        help_text="The name of the environment variable that holds the API token, not the token itself.",
    )
    workspace_id = models.CharField(max_length=64, validators=[is_an_id])
    project_id = models.CharField(max_length=64, validators=[is_an_id], help_text="Drafts are made in it.")
    currency = models.CharField(max_length=3, choices=Currency, help_text="The workspace's.")
    signs_links = models.BooleanField(
        "signed study links",
        default=False,
        help_text="For new drafts. Only some workspaces have Prolific's secure external URL.",
    )
    researchers = models.ManyToManyField(
        settings.AUTH_USER_MODEL, related_name="+", blank=True, help_text="They can spend its money."
    )
    webhook_name = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    webhook_secret = models.CharField(max_length=500, blank=True, editable=False)
    has_lost_webhooks = models.BooleanField(default=False, editable=False)
    # The fake's port. An address could be made to lead the token anywhere.
    rehearsal_port = models.PositiveIntegerField(null=True, editable=False)

    class Meta:
        verbose_name = "Prolific account"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def origin(self, host: str) -> str:
        return f"http://127.0.0.1:{self.rehearsal_port}" if self.rehearsal_port else f"https://{host}"

    def client(self, *, is_hurried: bool = False) -> Client:
        return Client(self.origin("api.prolific.com"), self.token_variable, is_hurried)


def new_code_seed() -> str:
    return secrets.token_hex(16)


class Recruitment(models.Model):
    """A study's side of Prolific. Without an account, it only holds the codes and the ledger."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="recruitment")
    code_seed = models.CharField(max_length=32, default=new_code_seed)

    account = models.ForeignKey(Account, models.PROTECT, "recruitments", null=True)
    remote_id = models.CharField(max_length=64, blank=True)
    # The studies into which Prolific splits a quota study, as far as participants came from them.
    child_ids = models.JSONField(default=list)
    url = models.TextField(blank=True)
    is_signed = models.BooleanField(default=False)
    currency = models.CharField(max_length=3, choices=Currency, blank=True)

    # As Prolific last reported them.
    status = models.CharField(max_length=40, blank=True)
    places = models.PositiveIntegerField(default=0)
    reward = models.PositiveIntegerField(default=0)
    total_cost = models.PositiveBigIntegerField(null=True)
    read_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(account=None, remote_id="")
                | (models.Q(account__isnull=False) & ~models.Q(remote_id="")),
                name="a_remote_study_has_an_account",
            )
        ]

    def __str__(self) -> str:
        return f"{self.study} on Prolific"

    def client(self, *, is_hurried: bool = False) -> Client:
        assert self.account is not None
        return self.account.client(is_hurried=is_hurried)

    @property
    def site(self) -> str:
        return (self.account or Account()).origin("app.prolific.com")


class Entry(models.Model):
    """The submission with which a participant came. Their Prolific id is their outside id."""

    class Check(models.TextChoices):
        UNCHECKED = "unchecked", "Not checked"
        PENDING = "pending", "Not verified yet"
        SIGNED = "signed", "Verified by signature"
        READ = "read", "Verified"
        FAILED = "failed", "Failed verification"

    recruitment = models.ForeignKey(Recruitment, models.CASCADE, related_name="entries")
    participant = models.OneToOneField(Participant, models.CASCADE, related_name="prolific_entry")
    # Empty for a link without a submission id, and for one that turned out to be somebody else's.
    key = models.CharField(max_length=64, blank=True, db_index=True)
    submission_id = models.CharField(max_length=64, blank=True)
    verification = models.CharField(max_length=10, choices=Check)

    class Meta:
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(
                fields=["recruitment", "key"], condition=~models.Q(key=""), name="one_entry_per_submission"
            )
        ]

    def __str__(self) -> str:
        return str(self.participant)

    @property
    def is_verified(self) -> bool:
        return self.verification in (self.Check.SIGNED, self.Check.READ)


class Submission(models.Model):
    """What Prolific last said of a submission. Of somebody who withdrew, only the status and payments."""

    recruitment = models.ForeignKey(Recruitment, models.CASCADE, related_name="submissions", db_index=False)
    key = models.CharField(max_length=64)
    prolific_pid = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=40)
    code = models.CharField(max_length=100, blank=True)
    seconds = models.IntegerField(null=True)
    bonus_payments = models.JSONField(default=list)
    # When the request began, so that a slow answer cannot replace a newer one.
    read_at = models.DateTimeField()
    approval_sent_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["recruitment", "key"], name="one_row_per_submission")]

    def __str__(self) -> str:
        return f"Submission {self.pk}"


class Batch(models.Model):
    """Bonuses that are paid together. Each change of state takes the recruitment's lock."""

    class State(models.TextChoices):
        QUOTED = "quoted", "Awaiting your confirmation"
        CONFIRMED = "confirmed", "Confirmed"
        SENDING = "sending", "Sending"
        ACCEPTED = "accepted", "Accepted by Prolific"
        UNKNOWN = "unknown", "Outcome unknown"
        LISTED = "listed", "Listed for payment by hand"
        PAID = "paid", "Paid"
        CANCELLED = "cancelled", "Cancelled"

    IN_FLIGHT = (State.SENDING, State.ACCEPTED, State.UNKNOWN)

    recruitment = models.ForeignKey(Recruitment, models.CASCADE, related_name="batches")
    state = models.CharField(max_length=10, choices=State)
    remote_id = models.CharField(max_length=64, blank=True)
    size = models.PositiveIntegerField()
    currency = models.CharField(max_length=3, choices=Currency)
    cents = models.PositiveBigIntegerField()
    # With Prolific's fees and tax. Empty for a batch that is paid by hand.
    total_cents = models.PositiveBigIntegerField(null=True)
    # Each confirmation allows one request to pay.
    confirmations = models.PositiveIntegerField(default=0)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "batches"
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Batch {self.pk}"

    @property
    def bonuses(self) -> models.QuerySet[Bonus]:
        return Bonus.objects.filter(item__batch=self)


class BatchItem(models.Model):
    """A bonus in its batch. It can be in only one."""

    batch = models.ForeignKey(Batch, models.RESTRICT, related_name="items")
    bonus = models.OneToOneField(Bonus, models.CASCADE, related_name="item")
    # The submission's `bonus_payments` when the batch was made. Ours is the one that appears after them.
    earlier_payments = models.JSONField(default=list)

    def __str__(self) -> str:
        return str(self.bonus)


def state_of(bonus: Bonus) -> str:
    item = getattr(bonus, "item", None)
    return Batch.State.PAID if bonus.paid_at else item.batch.state if item else "computed"
