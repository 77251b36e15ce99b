import uuid

from django.db import models
from django.urls import reverse

from negotiation.models import Session
from parley.events.models import Stream
from parley.live.models import Attendee
from parley.people.models import Guest, Owned


class Attendance(Attendee):
    """Whether the person in one seat of a pair is there."""

    session = models.ForeignKey(Session, models.CASCADE, "attendances", db_index=False)
    role = models.PositiveSmallIntegerField()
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
