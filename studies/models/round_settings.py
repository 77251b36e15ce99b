from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from negotiation.models import OfferGenerator, Partner, Scenario
from negotiation.specs import MAX_SECONDS, MAX_STEPS
from support_agent.models import AssistantProfile, AutopilotProfile


class RoundSettings(models.Model):
    """The columns of a `Treatment`. A study uses them all; a step or a level only those that it changes."""

    scenario = models.ForeignKey(Scenario, models.PROTECT, "+", null=True, blank=True)
    role = models.CharField(
        "participant's role",
        max_length=20,
        default="first",
        choices=[
            ("first", "The scenario's first role"),
            ("second", "The scenario's second role"),
            ("alternating", "Alternating, from the first"),
        ],
    )
    partner = models.ForeignKey(Partner, models.PROTECT, "+", null=True, blank=True)
    first_mover = models.CharField(
        max_length=20,
        default="participant",
        choices=[
            ("participant", "The participant"),
            ("partner", "The partner"),
            ("random", "Drawn each round"),
        ],
    )
    n_steps = models.PositiveSmallIntegerField(
        "step limit",
        null=True,
        blank=True,
        default=10,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_STEPS)],
        help_text="The most offers that each side can make. Empty for no limit.",
    )
    time_limit = models.PositiveIntegerField(
        null=True,
        blank=True,
        default=600,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_SECONDS)],
        help_text="Seconds for a round. Empty for no limit.",
    )

    view = models.CharField(max_length=10, default="simple", choices=[("simple", "Simple"), ("full", "Full")])
    may_switch_view = models.BooleanField("may switch the view", default=False)
    tools = models.JSONField(null=True, blank=True)
    generator = models.ForeignKey(
        OfferGenerator, models.PROTECT, "+", null=True, blank=True, verbose_name="offer generator"
    )

    assistant = models.ForeignKey(AssistantProfile, models.PROTECT, "+", null=True, blank=True)
    assistant_starts_on = models.BooleanField(
        "assistant's switch",
        null=True,
        blank=True,
        choices=[(None, "As usual"), (True, "Starts on"), (False, "Starts off")],
        help_text="The participant can switch it either way. It usually starts on.",
    )
    autonomy = models.CharField(
        max_length=10,
        blank=True,
        choices=[
            ("", "As in the profile"),
            ("suggest", "Suggest: the participant makes every move"),
            ("semi", "Semi: it sends offers, and asks before accepting or ending"),
            ("full", "Full: it makes any move"),
        ],
    )
    capabilities = models.JSONField(null=True, blank=True)
    proactive = models.JSONField("proactivity", null=True, blank=True)
    guard = models.BooleanField(
        "reserved-value guard",
        null=True,
        blank=True,
        choices=[(None, "As in the profile"), (True, "On"), (False, "Off")],
        help_text="Stops the assistant from offering or accepting less than the reserved value unasked.",
    )
    autopilot = models.ForeignKey(AutopilotProfile, models.PROTECT, "+", null=True, blank=True)

    class Meta:
        abstract = True
