import uuid

from django.db import models
from django.urls import reverse

from negotiation.models import Session
from parley.events.models import Stream
from parley.people.models import Guest, Owned


class Attendance(models.Model):
    """Whether the person in one seat of a pair is there. It is written under the session's lock."""

    session = models.ForeignKey(Session, models.CASCADE, "attendances", db_index=False)
    role = models.PositiveSmallIntegerField()
    # It stays when an agent takes the seat, so that they can be told.
    guest = models.ForeignKey(Guest, models.SET_NULL, "+", null=True)
    seen_at = models.DateTimeField()
    # While they are away, when their grace period ends.
    away_until = models.DateTimeField(null=True)
    is_gone = models.BooleanField(default=False)

    class Meta:
        ordering = ["role"]
        constraints = [models.UniqueConstraint(fields=["session", "role"], name="one_attendance_per_seat")]

    def __str__(self) -> str:
        return f"Role {self.role}"


class Invitation(Owned):
    """A playground session that waits for its second person. Its id is the secret in the link."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    host = models.ForeignKey(Guest, models.CASCADE, "+")
    host_role = models.PositiveSmallIntegerField()
    frozen_setup = models.JSONField()
    stream = models.OneToOneField(Stream, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()
    session = models.OneToOneField(Session, models.CASCADE, related_name="+", null=True)

    def __str__(self) -> str:
        return f"Invitation {str(self.id)[:8]}"

    def get_absolute_url(self) -> str:
        return reverse("invitation", args=[self.id])
