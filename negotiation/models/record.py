"""What happens in a session. Only `negotiation.actions` writes these, under the session's row lock."""

import uuid
from datetime import datetime, timedelta
from functools import cached_property

from django.db import models
from django.urls import reverse

from negotiation.decisions import Actor, MoveKind
from negotiation.domains import domain_for
from negotiation.domains.base import Domain, Outcome
from negotiation.floor import Floor
from negotiation.specs import PLAYGROUND_URL, SeatSetup, SessionSetup
from parley.events.models import Stream
from parley.people.models import Guest, Owned, Ownership
from parley.statements import select
from parley.welfare import TOLERANCE


class Session(Owned):
    class Status(models.TextChoices):
        RUNNING = "running"
        AGREED = "agreed"
        ENDED = "ended", "Ended by a side"
        OUT_OF_STEPS = "out_of_steps", "Out of steps"
        TIMED_OUT = "timed_out", "Out of time"
        PARTNER_FAILED = "partner_failed", "The partner failed"
        STOPPED = "stopped"
        MISMATCHED = "mismatched", "The entries did not match"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    title = models.CharField("scenario", max_length=200)
    frozen_setup = models.JSONField()
    # By role, the partner that took over a person's seat.
    stand_ins = models.JSONField(default=dict)
    stream = models.OneToOneField(Stream, on_delete=models.CASCADE, related_name="+")
    status = models.CharField(max_length=20, choices=Status, default=Status.RUNNING)
    move_count = models.PositiveIntegerField("moves", default=0)
    # The offer that stands; once the status is "agreed", the agreement.
    offer = models.JSONField(null=True)
    # In free talk, the fields of its `Floor`.
    talk = models.JSONField(default=dict)
    started_at = models.DateTimeField(db_index=True)
    turn_started_at = models.DateTimeField()
    deadline = models.DateTimeField(null=True)
    # By how much outages have put off the deadline.
    seconds_given_back = models.FloatField(default=0)
    ended_at = models.DateTimeField(null=True)
    # Each way in which the session departed from its design, with the cause. Never shown to a guest.
    flags = models.JSONField(default=dict)

    class Meta:
        ordering = ["-started_at"]

    def __str__(self) -> str:
        return f"{self.title} ({str(self.id)[:8]})"

    def get_absolute_url(self) -> str:
        return reverse("desk", args=[self.id])

    @cached_property
    def setup(self) -> SessionSetup:
        seats = [
            seat | {"partner": self.stand_ins[str(role)]} if str(role) in self.stand_ins else seat
            for role, seat in enumerate(self.frozen_setup["seats"])
        ]
        return SessionSetup.model_validate(self.frozen_setup | {"seats": seats})

    @cached_property
    def domain(self) -> Domain:
        return domain_for(self.setup.scenario)

    @property
    def is_running(self) -> bool:
        return self.status == self.Status.RUNNING

    @property
    def is_interrupted(self) -> bool:
        """Neither side chose this end, so no page shows points for it."""
        return self.status in (self.Status.PARTNER_FAILED, self.Status.STOPPED)

    @property
    def floor(self) -> Floor:
        if self.setup.is_free_talk:
            return Floor(**self.talk)
        return Floor.alternating(self.setup.first_mover, self.move_count - (not self.is_running))

    @property
    def role_to_move(self) -> int:
        """Whose word is awaited, or was as the session ended."""
        return int(self.floor.awaits(self.setup, 1))

    @property
    def offers_made(self) -> int:
        return sum(self.floor.offers)

    def read_seats(self) -> list["Seat"]:
        """`seats.all()`, for the path of a move."""
        seats = sorted(select(Seat, session=self.pk), key=lambda seat: seat.role)
        for seat in seats:
            seat.session = self
        return seats

    def is_overdue(self, now: datetime) -> bool:
        return self.is_running and self.deadline is not None and now >= self.deadline

    def relative_time(self, at: datetime) -> float:
        """Time that a researcher added stretches the clock. An outage stops it."""
        start = self.started_at + timedelta(seconds=self.seconds_given_back)
        seconds = max(0.0, (at - start).total_seconds())
        if self.deadline and self.setup.time_limit:
            seconds *= self.setup.time_limit / (self.deadline - start).total_seconds()
        return self.setup.relative_time(self.offers_made, seconds)


class Seat(models.Model):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="seats", db_index=False)
    role = models.PositiveSmallIntegerField()
    guest = models.ForeignKey(Guest, null=True, on_delete=models.PROTECT, related_name="+")

    draft_offer = models.JSONField(default=dict)
    draft_message = models.TextField(blank=True)
    draft_version = models.PositiveIntegerField(default=0)
    # The draft versions at which the person last changed each part, so that no agent overwrites them.
    offer_edited_version = models.PositiveIntegerField(default=0)
    message_edited_version = models.PositiveIntegerField(default=0)
    last_move_number = models.PositiveIntegerField(default=0)

    view = models.CharField(max_length=10, default="simple")
    layout = models.JSONField(default=list)
    tool_data = models.JSONField(default=dict)

    # Set when the session ends: the agreement's utility, or else the reserved value.
    utility = models.FloatField(null=True)
    discounted_utility = models.FloatField(null=True)

    class Meta:
        ordering = ["role"]
        constraints = [models.UniqueConstraint(fields=["session", "role"], name="one_seat_per_role")]

    def __str__(self) -> str:
        return self.session.setup.scenario.roles[self.role].name

    @property
    def setup(self) -> SeatSetup:
        return self.session.setup.seats[self.role]

    @property
    def ownership(self) -> Ownership:
        """Whose budget pays for what helps this seat, and with whom it is erased."""
        if not self.setup.scope:
            return self.session.ownership
        return Ownership(self.session.owner_id, self.setup.scope).below(f"session:{self.session_id}")

    @property
    def next_url(self) -> str:
        url = self.setup.next_url or self.session.setup.next_url
        return reverse("playground") if url == PLAYGROUND_URL else url

    @property
    def audience(self) -> str:
        return f"seat:{self.role}"

    @property
    def reserved_value(self) -> float:
        return self.session.setup.scenario.roles[self.role].reserved_value

    def is_below_reserved(self, offer: Outcome) -> bool:
        domain = self.session.domain
        return domain.is_whole(offer) and domain.utility(self.role, offer) < self.reserved_value - TOLERANCE

    @property
    def has_turn(self) -> bool:
        return self.session.is_running and self.session.role_to_move == self.role

    @property
    def possible_moves(self) -> list[MoveKind]:
        session = self.session
        return session.floor.kinds_for(session.setup, self.role) if session.is_running else []

    @property
    def may_offer(self) -> bool:
        """After the last step, the last offer can still be accepted, but not countered."""
        return self.session.floor.may_offer(self.session.setup, self.role)

    @property
    def was_answered_in_words(self) -> bool:
        """Whether a program met this seat's offer with a message. It then does no more until spoken to."""
        is_program = self.session.setup.seats[1 - self.role].partner is not None
        return is_program and self.has_turn and self.session.floor.proposer == self.role

    @property
    def offer_to_answer(self) -> Outcome | None:
        session = self.session
        return session.offer if session.is_running and session.floor.proposer == 1 - self.role else None


class Move(models.Model):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="moves", db_index=False)
    number = models.PositiveIntegerField()
    # Empty for the clock and for a stop.
    role = models.PositiveSmallIntegerField(null=True)
    actor = models.CharField(max_length=12, choices=Actor)
    kind = models.CharField(max_length=10, choices=MoveKind)
    # What was offered, accepted, rejected or entered.
    offer = models.JSONField(null=True)
    message = models.TextField(blank=True)
    created_at = models.DateTimeField()
    # From the previous move, or the start, by the server's clock.
    response_ms = models.PositiveBigIntegerField()
    # When the turn began, which is what a partner is told, and when the move was made.
    turn_relative_time = models.FloatField()
    relative_time = models.FloatField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["session", "number"], name="moves_are_numbered")]

    def __str__(self) -> str:
        return f"Move {self.number}"


class Activity(models.Model):
    """What a person, their assistant or a researcher did, besides moving."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="activities")
    role = models.PositiveSmallIntegerField(null=True)
    moves_made = models.PositiveIntegerField()
    component = models.CharField(max_length=40)
    actor = models.CharField(max_length=12, choices=Actor)
    kind = models.CharField(max_length=60)
    value = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "activity"

    def __str__(self) -> str:
        return f"{self.component}: {self.kind}"
