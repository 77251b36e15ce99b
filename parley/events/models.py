import uuid
from typing import Any

from django.db import models

from parley.people.models import Guest, Owned

EVERYONE = "*"


class Stream(Owned):
    """The numbered events of one session, room or run."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    last_number = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.id)


class Listener(models.Model):
    """A guest's right to the events for everyone, and to those for one audience, such as "seat:0"."""

    stream = models.ForeignKey(Stream, on_delete=models.CASCADE, related_name="listeners")
    guest = models.ForeignKey(Guest, on_delete=models.CASCADE, related_name="+")
    audience = models.CharField(max_length=40)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stream", "guest"], name="one_audience_per_guest")]

    def __str__(self) -> str:
        return self.audience


class Event(models.Model):
    stream = models.ForeignKey(Stream, on_delete=models.CASCADE, related_name="events", db_index=False)
    number = models.PositiveIntegerField()
    audience = models.CharField(max_length=40)
    kind = models.CharField(max_length=40)
    data = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stream", "number"], name="events_are_numbered")]

    def __str__(self) -> str:
        return f"{self.number} {self.kind}"

    def as_message(self) -> dict[str, Any]:
        return {"number": self.number, "audience": self.audience, "kind": self.kind, "data": self.data}
