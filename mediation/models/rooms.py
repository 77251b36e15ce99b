import uuid
from functools import cached_property

from django.db import models
from django.urls import reverse

from mediation.models.experiments import between, model_for
from mediation.models.runs import StoredRun
from mediation.models.scenarios import StoredScenario
from mediation.parties import DIFFICULTIES
from mediation.room_setup import MAX_MINUTES, RoomSetup
from mediation.runs.record import RecordedTurn
from mediation.scenarios.pools import GENERATOR_CHOICES
from mediation.scenarios.schema import Brief
from parley.events.models import Stream
from parley.live.models import Attendee
from parley.people.models import Owned
from parley.pools import MAX_TABLE_LENGTH


class RoomDesign(Owned):
    """A room's settings, for a study to pick. A room keeps its own frozen copy."""

    name = models.CharField(max_length=100)
    scenario = models.ForeignKey(StoredScenario, on_delete=models.PROTECT, related_name="+")
    pool_generator = models.CharField("generator", max_length=30, blank=True, choices=GENERATOR_CHOICES)
    pool_table = models.TextField("table", blank=True, max_length=MAX_TABLE_LENGTH)
    minutes = models.PositiveSmallIntegerField(default=20, validators=between(1, MAX_MINUTES))
    show_consensus = models.BooleanField(default=False, help_text="Participants see the judge's live score.")
    mediator = models.CharField(max_length=100, default="social")
    mediator_model = model_for("mediator's model")
    mediator_gap_seconds = models.PositiveSmallIntegerField(
        "gap (seconds)", default=45, help_text="The least time between two interventions."
    )
    silence_seconds = models.PositiveSmallIntegerField(
        "silence (seconds)", default=30, validators=between(5, 3600), help_text="It is asked after this too."
    )
    party_model = model_for("their model")
    difficulty = models.CharField(
        max_length=10, choices=[(name, name) for name in DIFFICULTIES], default="medium"
    )
    pace_seconds = models.PositiveSmallIntegerField(
        "pace (seconds)",
        default=10,
        validators=between(0, 600),
        help_text="The mean pause before one speaks.",
    )
    disclose_simulated = models.BooleanField(
        "say who is simulated",
        default=True,
        help_text="Hiding it is deception, which needs ethical approval.",
    )
    replace_after_seconds = models.PositiveSmallIntegerField(
        "take over after (seconds)",
        null=True,
        blank=True,
        default=120,
        validators=between(30, 3600),
        help_text="A simulated party takes the seat of a person who is away this long. Empty for never.",
    )
    judge_model = model_for("judge's model")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def freeze(self) -> RoomSetup:
        roles = {role: getattr(self, role) for role in ("mediator_model", "party_model", "judge_model")}
        own = {"version", "scenario", "duration_seconds", "prompts", "draw", *roles}
        return RoomSetup(
            scenario=self.scenario.scenario,
            duration_seconds=self.minutes * 60,
            **{role: model and model.freeze() for role, model in roles.items()},
            **{name: getattr(self, name) for name in RoomSetup.model_fields.keys() - own},
        )


class Room(Owned):
    """Every write to a room, its seats or its messages is made under this row's lock."""

    class End(models.TextChoices):
        AGREEMENT = "agreement"
        DEADLINE = "deadline"
        CLOSED = "closed"
        ABANDONED = "abandoned"
        FULL = "full"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    setup_document = models.TextField()
    title = models.CharField("scenario", max_length=200)
    seed = models.BigIntegerField()
    stream = models.OneToOneField(Stream, on_delete=models.CASCADE, related_name="+")
    opened_at = models.DateTimeField()
    deadline = models.DateTimeField()
    # By how much outages have put off the deadline.
    seconds_given_back = models.FloatField(default=0)
    ended_at = models.DateTimeField(null=True)
    # Otherwise a simulated party takes the seat of whoever leaves.
    ends_when_left = models.BooleanField(default=False)
    end_reason = models.CharField("ended by", max_length=10, choices=End, blank=True)
    turn_count = models.PositiveIntegerField("turns", default=0)
    last_turn_at = models.DateTimeField()
    silence_noted_at = models.DateTimeField()
    # The roles that have a job waiting or running. Each has at most one.
    busy_roles = models.JSONField(default=list)
    flags = models.JSONField(default=list)
    failures = models.JSONField(default=list)
    dropped_replies = models.PositiveIntegerField(default=0)
    erasures = models.PositiveIntegerField(default=0)
    judgments = models.TextField(blank=True)
    consensus = models.FloatField(null=True)
    outcome = models.JSONField(null=True)
    # A study's room metrics are read from it.
    run = models.OneToOneField(StoredRun, null=True, on_delete=models.RESTRICT, related_name="room")

    class Meta:
        ordering = ["-opened_at"]

    def __str__(self) -> str:
        return f"Room {self.id.hex[:8]}"

    def get_absolute_url(self) -> str:
        return reverse("mediation:room", args=[self.pk])

    @cached_property
    def setup(self) -> RoomSetup:
        return RoomSetup.model_validate_json(self.setup_document)

    @property
    def is_open(self) -> bool:
        return self.ended_at is None


class RoomSeat(Attendee):
    """A seat that is simulated and has a guest was taken over from them."""

    room = models.ForeignKey(Room, on_delete=models.CASCADE, related_name="seats")
    index = models.PositiveSmallIntegerField()
    party = models.CharField(max_length=60)
    next_url = models.TextField(blank=True)
    is_simulated = models.BooleanField()
    # The room's number of turns when a person lost the seat.
    taken_over_after = models.PositiveIntegerField(null=True)
    flags = models.JSONField(default=list)

    class Meta:
        ordering = ["index"]
        constraints = [
            models.UniqueConstraint(fields=["room", "party"], name="one_seat_for_a_party"),
            models.UniqueConstraint(fields=["room", "guest"], name="one_room_seat_for_a_guest"),
        ]

    def __str__(self) -> str:
        return self.party

    @property
    def audience(self) -> str:
        return f"seat:{self.index}"

    def was_simulated_at(self, turn: int) -> bool:
        return self.is_simulated and turn > (self.taken_over_after or 0)

    @property
    def brief(self) -> Brief:
        return self.room.setup.scenario.parties[self.index]


class RoomMessage(models.Model):
    """A turn, or with no speaker, a researcher's notice. Ids rise in the order that everyone sees."""

    room = models.ForeignKey(Room, on_delete=models.CASCADE, related_name="messages")
    speaker = models.CharField(max_length=60, blank=True)
    # A turn's document, or a notice's text.
    content = models.TextField()
    # Chosen by the sender, so that sending again after a lost answer does not say it twice.
    key = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Message {self.pk}"

    @property
    def turn(self) -> RecordedTurn:
        return RecordedTurn.model_validate_json(self.content)
