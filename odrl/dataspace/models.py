"""Only `odrl.dataspace.actions` writes negotiations and messages, under the lock of their session."""

import uuid
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q

from negotiation.models import Session
from odrl.dataspace.protocol import addresses
from odrl.dataspace.protocol.messages import Envelope
from odrl.dataspace.protocol.states import COMMITMENTS, CONSUMER, ENDS, PROVIDER, Kind, State
from odrl.dataspace.terms import Terms
from parley.people.models import Owned

MAX_ROUNDS = 50


def validate_identifier(text: str) -> None:
    if not addresses.is_identifier(text):
        raise ValidationError('Write an identifier with no spaces and no "..", such as urn:example:hospital.')


def validate_address(text: str) -> None:
    try:
        addresses.checked_base(text)
    except ValueError as error:
        raise ValidationError(str(error)) from None


def _choices(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(str(name), name.capitalize()) for name in names]


class Partner(models.Model):
    uid = models.CharField("participant id", max_length=200, unique=True, validators=[validate_identifier])
    url = models.CharField(
        "address",
        max_length=300,
        validators=[validate_address],
        help_text="Parley calls this address and those below it, and no other.",
    )
    token_variable = models.CharField(
        max_length=100,
        blank=True,
        validators=[RegexValidator(r"^[A-Za-z_][A-Za-z0-9_]*\Z", "Enter a variable's name, not the token.")],
        help_text="The environment variable that holds the token which this partner gave us.",
    )
    # Of the token that we gave the partner.
    token_digest = models.CharField(max_length=64, unique=True, editable=False)
    stewards = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        related_name="+",
        blank=True,
        help_text="Besides superusers, these researchers may make contracts with it.",
    )
    is_active = models.BooleanField("active", default=True, help_text="If not, no message passes either way.")

    class Meta:
        ordering = ["uid"]

    def __str__(self) -> str:
        return self.uid

    def is_open_to(self, user: Any) -> bool:
        """No user stands for the command line."""
        return user is None or (user.is_active and (user.is_superuser or self.stewards.contains(user)))


class Decider(models.TextChoices):
    BAMBON = "bambon", "Bambon decides alone"
    APPROVAL = "approval", "Bambon negotiates, a person approves"
    PERSON = "person", "A person negotiates at the desk"


class Dataset(Owned):
    uid = models.CharField("dataset id", max_length=200, validators=[validate_identifier])
    title = models.CharField(max_length=200, blank=True)
    provider = models.ForeignKey(
        Partner,
        null=True,
        blank=True,
        on_delete=models.PROTECT,
        related_name="+",
        help_text="Leave it empty to offer a dataset of your own.",
    )
    # Our opening, as the protocol's terms, and our hard policy as it was given.
    opening = models.JSONField(editable=False)
    hard_policy = models.JSONField(editable=False)
    decider = models.CharField("who decides", max_length=10, choices=Decider, default=Decider.APPROVAL)
    rounds = models.PositiveSmallIntegerField(
        default=10,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_ROUNDS)],
        help_text="How many offers each side may make. Bambon paces itself by this. The partner is not told.",
    )
    is_open = models.BooleanField(
        "partners may begin",
        default=True,
        help_text="Your own dataset is then in the catalogue. For a partner's, it may send the first offer.",
    )
    offer_id = models.UUIDField(default=uuid.uuid4, editable=False)

    class Meta:
        ordering = ["uid"]
        constraints = [
            models.UniqueConstraint(
                fields=["uid"],
                condition=Q(provider=None),
                name="one_offer_per_dataset",
                violation_error_message="A dataset with this id is on offer already.",
            ),
            models.UniqueConstraint(fields=["uid", "provider"], name="one_wish_per_dataset"),
        ]

    def __str__(self) -> str:
        return self.title or self.uid

    @property
    def role(self) -> int:
        return CONSUMER if self.provider_id else PROVIDER


class Negotiation(Owned):
    """The protocol's side of a session. The session holds the offers as moves."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    session = models.OneToOneField(Session, on_delete=models.CASCADE, related_name="+")
    partner = models.ForeignKey(Partner, on_delete=models.PROTECT, related_name="+")
    target = models.CharField("dataset", max_length=200)
    role = models.PositiveSmallIntegerField(
        "our role", choices=[(PROVIDER, "Provider"), (CONSUMER, "Consumer")]
    )
    decider = models.CharField("who decides", max_length=10, choices=Decider)
    # It changes when a message is acknowledged, and not when it is sent.
    state = models.CharField(max_length=10, choices=_choices(State))
    their_pid = models.CharField(max_length=200, blank=True)
    partner_began = models.BooleanField()
    their_address = models.CharField(max_length=addresses.MAX_LENGTH)
    # Where we began: our callback address, and the catalogue's offer that the first request names.
    our_address = models.CharField(max_length=addresses.MAX_LENGTH, blank=True)
    catalogue_offer_id = models.TextField(blank=True)
    # While set, a termination is followed by a request for the catalogue's offer as it stands.
    may_fall_back = models.BooleanField(default=False)
    follows = models.OneToOneField("self", null=True, on_delete=models.SET_NULL, related_name="+")
    approved_by = models.CharField(max_length=150, blank=True)
    # Why it was terminated, or will be as soon as the protocol lets us. The partner may be told this.
    ending = models.TextField(blank=True)
    # It binds only once the state is FINALIZED.
    agreement = models.JSONField(null=True)
    agreement_id = models.CharField(max_length=200, blank=True, db_index=True)
    started_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-started_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["partner", "role", "their_pid"],
                condition=Q(partner_began=True),
                name="a_first_message_counts_once",
            )
        ]

    def __str__(self) -> str:
        return f"{self.target} with {self.partner}"

    @cached_property
    def terms(self) -> Terms:
        return Terms.model_validate(self.session.setup.scenario.terms)

    @property
    def pids(self) -> tuple[str, str]:
        """The provider's identifier for it, and the consumer's."""
        return (self.id.urn, self.their_pid) if self.role == PROVIDER else (self.their_pid, self.id.urn)

    @property
    def stream_id(self) -> uuid.UUID:
        return self.session.stream_id

    @property
    def is_over(self) -> bool:
        return self.state in ENDS

    @property
    def is_committed(self) -> bool:
        """Whether the partner may hold a final agreement, or may make it final without us."""
        sent = self.messages.filter(is_ours=True, kind=COMMITMENTS[self.role], attempts__gt=0)
        return sent.exclude(status=Message.Status.REFUSED).exists()

    @property
    def awaits_approval(self) -> bool:
        if self.decider != Decider.APPROVAL or self.approved_by or self.ending:
            return False
        if self.role == CONSUMER:
            return self.state == State.AGREED
        return self.session.status == Session.Status.AGREED

    def unacknowledged(self) -> "Message | None":
        """There is one at most, which keeps our messages in order."""
        return self.messages.filter(status=Message.Status.WAITING).first()

    def successor(self) -> "Negotiation | None":
        return Negotiation.objects.filter(follows=self).first()


class Message(models.Model):
    class Status(models.TextChoices):
        RECEIVED = "received"
        WAITING = "waiting", "Not acknowledged yet"
        ACKNOWLEDGED = "acknowledged"
        REFUSED = "refused"
        DROPPED = "dropped"

    negotiation = models.ForeignKey(Negotiation, on_delete=models.CASCADE, related_name="messages")
    is_ours = models.BooleanField()
    kind = models.CharField(max_length=12, choices=_choices(Kind))
    body = models.JSONField()
    digest = models.CharField(max_length=64)
    status = models.CharField(max_length=12, choices=Status)
    # Counted before each call, so above 0 the partner may have it.
    attempts = models.PositiveIntegerField(default=0)
    refusals = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["negotiation"], condition=Q(status="waiting"), name="one_message_on_its_way"
            )
        ]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def envelope(self) -> Envelope:
        return Envelope(Kind(self.kind), self.body)
