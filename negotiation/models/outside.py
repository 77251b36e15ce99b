"""Agents that run on their authors' machines, and the seats that they hold."""

import uuid
from datetime import timedelta

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from negotiation.models.record import Seat
from negotiation.specs import MAX_TURN_SECONDS, OutsideSpec
from parley.people.models import Owned
from parley.people.tokens import TokenHolder

# It covers a waiting agent's next look, and one that is busy with a turn.
ONLINE_FOR = timedelta(seconds=40)


class Agent(Owned, TokenHolder):
    """Frozen studies name it, so it is never renamed or deleted: a stranger could then take its turns."""

    name = models.SlugField(max_length=60, unique=True)
    turn_seconds = models.PositiveIntegerField(
        "seconds for a move",
        default=60,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_TURN_SECONDS)],
        help_text="After this long the round ends, and is not held against the person.",
    )
    # Its long polls listen here.
    channel = models.UUIDField(default=uuid.uuid4, editable=False)
    seen_at = models.DateTimeField("last asked for turns", null=True, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = "outside agent"

    def __str__(self) -> str:
        return self.name

    @property
    def is_online(self) -> bool:
        return bool(self.token_hash and self.seen_at and timezone.now() - self.seen_at < ONLINE_FOR)

    def freeze(self) -> OutsideSpec:
        return OutsideSpec(name=self.name, turn_seconds=self.turn_seconds)


class AgentSeat(models.Model):
    """The API calls it a session. Its id is its own, since an agent may hold both seats of one."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="seats", db_index=False)
    seat = models.OneToOneField(Seat, models.CASCADE, related_name="+")
    # The number of moves after which it was asked for its own. Empty when nothing waits for it.
    asked_at = models.PositiveIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["agent", "asked_at"])]

    def __str__(self) -> str:
        return str(self.id)
