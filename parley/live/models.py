from django.db import models

from parley.people.models import Guest, Owned


class Attendee(models.Model):
    """A person's seat at a desk or in a room. It is written under that activity's lock."""

    # It stays when an agent takes the seat, so that they can be told.
    guest = models.ForeignKey(Guest, models.SET_NULL, "+", null=True)
    seen_at = models.DateTimeField()
    is_away = models.BooleanField(default=False)
    # If it ended with no deal while they were "away", or connected and "idle".
    absence = models.CharField(max_length=4, blank=True)

    class Meta:
        abstract = True


class Notice(Owned):
    """A message that stands on every page of one browser, until the person says that they have read it."""

    guest = models.ForeignKey(Guest, models.CASCADE, "+")
    text = models.TextField()
    # Parley's own notices count down to this, and then go. A researcher's have none.
    deadline = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    read_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
