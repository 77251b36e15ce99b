"""What happens in a study. Only `studies.actions` writes these.

Locks are taken in this order: the study, the participant, the session.
"""

import uuid
from functools import cached_property, lru_cache
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.crypto import salted_hmac

from negotiation.models import Seat, Session
from parley.events.models import Stream
from parley.people.models import Guest, Owned, Ownership
from studies.design.document import Design
from studies.design.plan import PlannedStep, plan_for
from studies.exit_statuses import ExitStatus, exit_status_choices
from studies.models.study import Study, Version

FEEDBACK_PURPOSE = "feedback"
HOLDS_A_PLACE = models.Q(exit_status__in=["", ExitStatus.DONE])


class Pilot(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="pilots")
    # The fields of its `Simulation`.
    simulation = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Pilot {self.pk}"


@lru_cache(maxsize=5000)
def _design_of(version_id: int, token: uuid.UUID) -> Design:
    """A version never changes. The token tells it from one that had its id before a restore."""
    return Version.objects.get(pk=version_id).design


class Participant(models.Model):
    """Erasure keeps the row, so that it is counted and can be paid once, but empties all but `KEPT`."""

    KEPT = ("id", "study", "version", "number", "is_test", "source", "token", "identity", "exit_status")

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    version = models.ForeignKey(Version, models.RESTRICT, related_name="participants")
    # Tests are numbered apart, so that a pilot changes nobody's assignment.
    number = models.PositiveIntegerField()
    is_test = models.BooleanField("test", default=False)
    source = models.CharField(max_length=20)
    # Names their pages. It opens nothing without the guest's cookie.
    token = models.UUIDField(default=uuid.uuid4, unique=True)
    # A keyed hash of the outside id, or of the guest's id where there is none.
    identity = models.CharField(max_length=64)
    outside_id = models.CharField(max_length=200, blank=True)
    # The URL parameters that the study keeps.
    parameters = models.JSONField(default=dict)
    guest = models.ForeignKey(Guest, models.PROTECT, "+", null=True)
    pilot = models.ForeignKey(Pilot, models.SET_NULL, "participants", null=True)

    cell = models.JSONField(default=dict)
    # The conditions that vary within the participant, in the order in which they are played.
    order = models.JSONField(default=list)
    position = models.PositiveIntegerField(default=0)
    # Empty while they are under way.
    exit_status = models.CharField(max_length=30, blank=True, choices=exit_status_choices)
    # Each way in which their run departed from the design, with the cause.
    flags = models.JSONField(default=dict)

    enrolled_at = models.DateTimeField(null=True)
    # When they last did something, and when a page of theirs was last open.
    active_at = models.DateTimeField(null=True)
    seen_at = models.DateTimeField(null=True)
    # A researcher has put off their time-out until then.
    kept_until = models.DateTimeField(null=True)
    left_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "is_test", "number"], name="participants_are_numbered"),
            models.UniqueConstraint(fields=["study", "identity"], name="one_enrolment_per_person"),
        ]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("study_page", args=[self.token])

    @property
    def return_key(self) -> str:
        """Unlike the token, it opens their pages in any browser, once they have reached a later wave."""
        return salted_hmac("studies.return", self.token.hex, algorithm="sha256").hexdigest()[:32]

    @property
    def return_path(self) -> str:
        return reverse("study_return", args=[self.token, self.return_key])

    @property
    def code(self) -> str:
        return f"{'T' if self.is_test else 'P'}{self.number:04}"

    @property
    def scope(self) -> str:
        return f"study:{self.study_id}/participant:{self.pk}"

    @property
    def ownership(self) -> Ownership:
        return Ownership(self.study.owner_id, self.scope)

    @property
    def design(self) -> Design:
        is_loaded = Participant.version.is_cached(self)
        return self.version.design if is_loaded else _design_of(self.version_id, self.token)

    @property
    def whereabouts(self) -> Any:
        """Changes when they reach another step, or a round starts."""
        return self.visits.values_list("position", "session", "seating__meeting__begun_at").last()

    @cached_property
    def plan(self) -> list[PlannedStep]:
        return plan_for(self.design, self.cell, self.order)


class Visit(models.Model):
    """A participant at one stop of their plan."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="visits", db_index=False)
    position = models.PositiveIntegerField()
    step = models.CharField(max_length=40)
    levels = models.JSONField(default=dict)
    round_number = models.PositiveIntegerField(null=True)
    round_position = models.PositiveIntegerField(null=True)
    started_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    # Submissions that counted, such as tries at a comprehension check.
    attempts = models.PositiveIntegerField(default=0)
    # The form as they last left it, and whether they have tried to send it.
    draft = models.JSONField(default=dict)
    shows_errors = models.BooleanField(default=False)

    session = models.ForeignKey(Session, models.SET_NULL, "+", null=True)
    role = models.PositiveSmallIntegerField(null=True)
    # In a league, the name of the agent that they were given.
    opponent = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["participant_id", "position"]
        constraints = [models.UniqueConstraint(fields=["participant", "position"], name="one_visit_per_stop")]

    def __str__(self) -> str:
        return self.step

    @property
    def seat(self) -> Seat | None:
        if self.session is None or self.role is None:
            return None
        return self.session.seats.get(role=self.role)

    @property
    def turn(self) -> str:
        """A form carries this, so that one sent twice or from an old page does nothing."""
        return f"{self.position}.{self.attempts}"


class Answer(models.Model):
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="answers", db_index=False)
    item = models.CharField(max_length=40)
    kind = models.CharField(max_length=10)
    attempt = models.PositiveIntegerField()
    # An option, a list of options, a number or a text. Empty for a question that was skipped.
    value = models.JSONField(null=True)
    score = models.FloatField(null=True)
    is_correct = models.BooleanField(null=True)
    # Where it stood on its page, from 1, and if its options were shuffled, their numbers as they stood.
    place = models.PositiveSmallIntegerField(null=True)
    option_order = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["visit", "item", "attempt"], name="one_answer_per_try")
        ]

    def __str__(self) -> str:
        return self.item


class Feedback(models.Model):
    """What a participant was told about one of their rounds. It is empty while a model writes it."""

    class Author(models.TextChoices):
        RULES = "rules"
        MODEL = "model"

    visit = models.OneToOneField(Visit, models.CASCADE, related_name="feedback")
    played = models.ForeignKey(Visit, models.CASCADE, "+")
    author = models.CharField(max_length=10, choices=Author, blank=True)
    summary = models.TextField(blank=True)
    # By the number of the move.
    comments = models.JSONField(default=dict)
    # Why the rules stood in for a model.
    failure = models.TextField(blank=True)
    written_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Feedback {self.pk}"


def new_link_token() -> str:
    return uuid.uuid4().hex


class PersonalLink(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="links")
    token = models.CharField(max_length=32, unique=True, default=new_link_token)
    # Becomes the participant's outside id.
    label = models.CharField(max_length=200, blank=True)
    participant = models.ForeignKey(Participant, models.CASCADE, "links", null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Personal link {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("study_link", args=[self.study.slug, self.token])


class Act(models.Model):
    """What a researcher did to a study, or to one of its participants."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="acts")
    version = models.ForeignKey(Version, models.CASCADE, "+", null=True)
    participant = models.ForeignKey(Participant, models.CASCADE, "acts", null=True)
    # Where the participant was.
    position = models.PositiveIntegerField(null=True)
    session = models.ForeignKey(Session, models.SET_NULL, "+", null=True)
    researcher = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, "+", null=True)
    kind = models.CharField(max_length=40)
    value = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.kind.replace("_", " ")


class TurnedAway(models.Model):
    """How often the study's link was opened in vain, for one reason."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="turned_away")
    reason = models.CharField(max_length=30)
    count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "reason"], name="one_count_per_reason")]

    def __str__(self) -> str:
        return self.reason


class Export(Owned):
    """A study's latest export. Its zip is in the database, since a worker may not share the server's disk."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="export")
    stream = models.OneToOneField(Stream, models.CASCADE, related_name="+")
    include_test = models.BooleanField()
    include_ids = models.BooleanField()
    # running, finished or failed.
    status = models.CharField(max_length=10, default="running")
    percent = models.PositiveSmallIntegerField(default=0)
    archive = models.BinaryField(default=b"")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Export of {self.study}"
