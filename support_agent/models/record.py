"""One seat's assistant, and what it did. `support_agent.actions` writes these, under the session's lock."""

from datetime import timedelta
from functools import cached_property

from django.db import models
from django.utils import timezone

from negotiation.models import Seat
from support_agent.capabilities import Autonomy
from support_agent.specs import PANEL_KEY, PanelSetup


class Assistant(models.Model):
    """A seat with autopilot but no Support Agent has one too."""

    class Outlet(models.TextChoices):
        TOAST = "toast"
        BOARD = "board"

    seat = models.OneToOneField(Seat, on_delete=models.CASCADE, primary_key=True, related_name="assistant")

    enabled = models.BooleanField()
    disabled_capabilities = models.JSONField(default=list)
    autonomy = models.CharField(max_length=7, default=Autonomy.FULL.value)
    proactive_outlet = models.CharField(max_length=5, choices=Outlet, default=Outlet.TOAST)
    # Goes up when autopilot is switched off, so that a negotiator's move from before then is dropped.
    epoch = models.PositiveIntegerField(default=0)

    messages = models.JSONField(default=list)
    memory = models.JSONField(default=dict)

    board = models.TextField(blank=True)
    highlight = models.CharField(max_length=10, blank=True)
    confirmation = models.JSONField(null=True)
    has_warned = models.BooleanField(default=False)
    # The reply so far: its turn, its text and when its first word was shown.
    writing = models.JSONField(null=True)
    # The draft as it was before the agent overwrote it: the turn, the offer and the message.
    undo = models.JSONField(null=True)
    # While the seat's draft message equals this, the words are the agent's and not the person's.
    drafted_message = models.TextField(blank=True)

    autopilot_on = models.BooleanField(default=False)
    driver = models.CharField(max_length=80, blank=True)
    stalls = models.PositiveSmallIntegerField(default=0)
    # What the person had typed and not sent when they switched autopilot on.
    unsent_message = models.TextField(blank=True)
    # Why autopilot handed control back. It stays until the person moves or switches autopilot on again.
    notice = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Assistant of seat {self.pk}"

    @cached_property
    def setup(self) -> PanelSetup:
        return PanelSetup.model_validate(self.seat.setup.panels[PANEL_KEY])

    @property
    def open_turns(self) -> "models.QuerySet[Turn]":
        """The turn in flight and those that wait for it. A check of the draft does not queue."""
        return self.seat.agent_turns.filter(is_done=False).exclude(kind=Turn.Kind.DRAFT)


class Turn(models.Model):
    """A request for the agent's attention. A seat's turns run one at a time, in order."""

    class Kind(models.TextChoices):
        CHAT = "chat"
        EVENT = "event"
        DRAFT = "draft"
        AUTOPILOT = "autopilot"

    seat = models.ForeignKey(Seat, on_delete=models.CASCADE, related_name="agent_turns")
    kind = models.CharField(max_length=10, choices=Kind)
    # The person's message, or the event's name.
    text = models.TextField(blank=True)
    # What the person saw when they typed the message. It makes no move on anything newer.
    asked_moves = models.PositiveIntegerField(null=True)
    asked_draft_version = models.PositiveIntegerField(null=True)
    # What the turn saw when it began. A retry keeps them, so it cannot act on a newer offer.
    seen_moves = models.PositiveIntegerField(null=True)
    seen_draft_version = models.PositiveIntegerField(null=True)
    # Model calls whose results are saved in the conversation. A retry goes on from there.
    rounds = models.PositiveSmallIntegerField(default=0)
    is_done = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Turn {self.pk} ({self.kind})"

    @property
    def waited_ms(self) -> int:
        return max(0, (timezone.now() - self.created_at) // timedelta(milliseconds=1))


class ChatMessage(models.Model):
    """The transcript: everything that the person and their assistant said to each other."""

    class Author(models.TextChoices):
        PERSON = "person"
        AGENT = "agent"
        SYSTEM = "system"

    class Channel(models.TextChoices):
        CHAT = "chat"
        TOAST = "toast"
        BOARD = "board"
        ACTION = "action", "A line in the chat that says what the agent did"

    seat = models.ForeignKey(Seat, on_delete=models.CASCADE, related_name="chat_messages")
    author = models.CharField(max_length=6, choices=Author)
    channel = models.CharField(max_length=6, choices=Channel, default=Channel.CHAT)
    # A name that a custom agent signs with.
    sender = models.CharField(max_length=60, blank=True)
    text = models.TextField()
    is_prompted = models.BooleanField(default=True)
    moves_made = models.PositiveIntegerField()
    # For the agent's answer in the chat: from the person's message to this one's first word on their page.
    first_word_ms = models.PositiveIntegerField(null=True)
    # The person stopped it, or it broke off.
    is_unfinished = models.BooleanField(default=False)
    # Chosen by the person's page, so that sending again after a lost answer does not ask twice.
    key = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.author}: {self.text[:40]}"


class Advice(models.Model):
    """A move that the agent drafted or recommended, beside what the seat then did."""

    seat = models.ForeignKey(Seat, on_delete=models.CASCADE, related_name="advice")
    moves_made = models.PositiveIntegerField()
    # A `MoveKind`.
    kind = models.CharField(max_length=10)
    draft_before = models.JSONField()
    draft_before_utility = models.FloatField(null=True)
    # The offer drafted, or the one to accept. For ending, none, with the reserved value as its utility.
    advised = models.JSONField(null=True)
    advised_utility = models.FloatField()
    # The seat's next move. Empty if it made none.
    sent_move_number = models.PositiveIntegerField(null=True)
    sent_kind = models.CharField(max_length=10, blank=True)
    sent_actor = models.CharField(max_length=12, blank=True)
    sent = models.JSONField(null=True)
    sent_utility = models.FloatField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "advice"

    def __str__(self) -> str:
        return f"Advice to {self.kind} after move {self.moves_made}"

    @property
    def was_adopted(self) -> bool:
        return (self.sent_kind, self.sent) == (self.kind, self.advised)
