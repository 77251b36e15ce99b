"""Who waits, who is in which group, and where a group meets.

Locks are taken in this order: one participant, the lobby, the group, the session or room.
Nothing here takes a second participant's lock. Each member moves on under their own.
"""

from django.db import models

from mediation.rooms.api import Room
from negotiation.models import Session
from parley.events.models import Stream
from parley.people.models import Ownership
from studies.design.document import StepSpec
from studies.models import Participant, Version, Visit


class Lobby(models.Model):
    """The people at one step who may be matched with each other. Its lock guards their tickets."""

    version = models.ForeignKey(Version, models.CASCADE, "+", db_index=False)
    step_name = models.CharField(max_length=40)
    # A hash of what its people must have in common.
    pool = models.CharField(max_length=64)
    is_for_bots = models.BooleanField(default=False)
    stream = models.OneToOneField(Stream, models.CASCADE, related_name="+")
    # Whether a periodic job is checking it.
    is_checked = models.BooleanField(default=False)
    checked_at = models.DateTimeField()
    # How many were waiting and connected then.
    present = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "step_name", "pool"], name="one_lobby_per_pool")
        ]

    def __str__(self) -> str:
        return self.step_name

    @property
    def step(self) -> StepSpec:
        return self.version.design.step_named(self.step_name)


class Group(models.Model):
    """Its lock guards its meetings, and its members' leaving."""

    lobby = models.ForeignKey(Lobby, models.CASCADE, "groups")
    stream = models.OneToOneField(Stream, models.CASCADE, related_name="+")
    formed_at = models.DateTimeField()
    # When it formed. Agents have any other seat.
    people = models.PositiveSmallIntegerField()
    # What was drawn for it: levels under "cell", and perhaps an "order" of within-participant conditions.
    condition = models.JSONField()
    seed = models.PositiveIntegerField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Group {self.pk}"

    @property
    def ownership(self) -> Ownership:
        return self.lobby.version.study.ownership.below(f"group:{self.pk}")


class Ticket(models.Model):
    """One person's wait, and then their place in a group. The status changes once."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        MATCHED = "matched"
        UNMATCHED = "unmatched"
        LEFT = "left"

    participant = models.ForeignKey(Participant, models.CASCADE, "tickets")
    visit = models.OneToOneField(Visit, models.CASCADE, related_name="ticket")
    lobby = models.ForeignKey(Lobby, models.CASCADE, "tickets", db_index=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    joined_at = models.DateTimeField()
    deadline = models.DateTimeField()
    seen_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    # In a class: what the instructor knows them by, and the pair that will form at the start.
    name = models.CharField(max_length=60, blank=True)
    # Itself, if an agent is to take the other seat.
    planned_partner = models.ForeignKey("self", models.SET_NULL, "+", null=True)
    planned_seat = models.PositiveSmallIntegerField(null=True)
    # Owed for a wait that ended with no group.
    pay_cents = models.PositiveIntegerField(default=0)

    group = models.ForeignKey(Group, models.CASCADE, "tickets", null=True)
    seat = models.PositiveSmallIntegerField(null=True)
    # The levels that were dealt to this seat.
    levels = models.JSONField(default=dict)
    # They left the study, or the group went on without them.
    dropped_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["lobby", "status"])]
        constraints = [
            models.UniqueConstraint(fields=["group", "seat"], name="one_member_per_seat"),
            models.CheckConstraint(
                condition=models.Q(status="matched", group__isnull=False)
                | ~models.Q(status="matched") & models.Q(group__isnull=True),
                name="only_the_matched_have_a_group",
            ),
        ]

    def __str__(self) -> str:
        return f"Ticket {self.pk}"

    @property
    def known_as(self) -> str:
        return self.name or self.participant.code

    @property
    def audience(self) -> str:
        return f"ticket:{self.pk}"

    @property
    def seconds_waited(self) -> float:
        """Until they were last connected."""
        return max(0.0, (min(self.seen_at, self.deadline) - self.joined_at).total_seconds())


class Meeting(models.Model):
    """One round or room of a group. It begins when everyone is ready, or at its deadline."""

    group = models.ForeignKey(Group, models.CASCADE, "meetings", db_index=False)
    number = models.PositiveSmallIntegerField()
    step_name = models.CharField(max_length=40)
    deadline = models.DateTimeField()
    # If its step finds no venue for it, it was called off then.
    begun_at = models.DateTimeField(null=True)
    session = models.ForeignKey(Session, models.SET_NULL, "+", null=True)
    room = models.ForeignKey(Room, models.SET_NULL, "+", null=True)

    class Meta:
        ordering = ["group_id", "number"]
        constraints = [models.UniqueConstraint(fields=["group", "number"], name="meetings_are_numbered")]

    def __str__(self) -> str:
        return f"{self.step_name} {self.number}"

    @property
    def step(self) -> StepSpec:
        return self.group.lobby.version.design.step_named(self.step_name)


class Seating(models.Model):
    """A member who is ready for a meeting."""

    meeting = models.ForeignKey(Meeting, models.CASCADE, "seatings")
    ticket = models.ForeignKey(Ticket, models.CASCADE, "seatings")
    visit = models.OneToOneField(Visit, models.CASCADE, related_name="seating")
    # The index of their role or party in the scenario.
    role = models.PositiveSmallIntegerField()

    class Meta:
        ordering = ["meeting_id", "role"]
        constraints = [models.UniqueConstraint(fields=["meeting", "role"], name="one_member_per_role")]

    def __str__(self) -> str:
        return f"Role {self.role}"
