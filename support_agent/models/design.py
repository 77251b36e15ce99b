"""What admins and researchers set up. A seat copies these when its session starts."""

from importlib.resources import files

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from negotiation.models.design import TEMPERATURE_RANGE
from parley.llm.models import LanguageModel
from parley.people.profiles import Profile
from support_agent.capabilities import Autonomy, Capability
from support_agent.specs import SUPPORT_AGENT_DRIVER, AssistantSpec, AutopilotSpec, ProfileGrant

AUTONOMY_CHOICES = [
    (Autonomy.SUGGEST.value, "Suggest: it drafts, and the person presses every button"),
    (Autonomy.SEMI.value, "Semi: it sends offers, and asks before accepting or ending"),
    (Autonomy.FULL.value, "Full: it also accepts and ends"),
]


def default_prompt() -> str:
    return (files("support_agent") / "bundled/system-prompt.txt").read_text("utf-8").strip()


def every_capability() -> list[str]:
    return [capability.value for capability in Capability]


class SiteMode(models.Model):
    """One row, so that every web process and worker gives the same answer."""

    class Mode(models.TextChoices):
        ON = "on", "Everyone"
        AUTO = "auto", "Staff only, in the playground. Studies keep their own design"
        OFF = "off", "Nobody. This stops the assistant in running studies too, and flags their sessions"

    setting = models.CharField("assistant for", max_length=4, choices=Mode, default=Mode.ON)
    # From the flag or the environment of the web process that started last.
    override = models.CharField(max_length=4, choices=Mode, blank=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = "site-wide mode"

    def __str__(self) -> str:
        return "Site-wide mode"

    @classmethod
    def current(cls) -> str:
        rows = cls.objects.filter(pk=1).values_list("override", "setting")
        return next((override or setting for override, setting in rows), cls.Mode.ON)


class AssistantProfile(Profile):
    class Engine(models.TextChoices):
        COACH = "coach", "The rule-based coach, which needs no model"
        MODEL = "model", "A language model"

    engine = models.CharField("answers come from", max_length=5, choices=Engine, default=Engine.COACH)
    model = models.ForeignKey(LanguageModel, null=True, blank=True, on_delete=models.PROTECT)
    agent_class = models.CharField(
        max_length=200, blank=True, help_text="A SupportAgent subclass, such as my_pkg.my_agent:MyAgent."
    )
    system_prompt = models.TextField(default=default_prompt, blank=True)
    temperature = models.FloatField(default=0.3, null=True, blank=True, validators=TEMPERATURE_RANGE)
    max_tokens = models.PositiveIntegerField(default=2000, validators=[MinValueValidator(1)])
    max_tool_iterations = models.PositiveSmallIntegerField(
        default=6,
        validators=[MinValueValidator(1), MaxValueValidator(20)],
        help_text="Model calls in one turn.",
    )
    autonomy = models.CharField(max_length=7, choices=AUTONOMY_CHOICES, default=Autonomy.FULL.value)
    capabilities = models.JSONField(default=every_capability, blank=True)
    on_negotiation_started = models.BooleanField("speak up when the negotiation starts", default=False)
    on_action_requested = models.BooleanField("speak up at each of the person's turns", default=False)
    warn_below_reserved = models.BooleanField("warn when the draft is below the reserved value", default=True)
    guard_reserved_value = models.BooleanField(
        "guard the reserved value",
        default=True,
        help_text="The agent's offer or accept below it needs the person's confirmation, at any autonomy.",
    )

    def clean(self) -> None:
        super().clean()
        if self.engine == self.Engine.MODEL and self.model is None:
            raise ValidationError({"model": "Choose a model, or let the rule-based coach answer."})
        if self.engine == self.Engine.COACH and self.model is not None:
            raise ValidationError({"engine": "The coach uses no model. Choose a language model here too."})

    @property
    def grant(self) -> ProfileGrant:
        return ProfileGrant(
            profile_id=self.pk, capabilities=self.capabilities, autonomy=Autonomy(self.autonomy)
        )

    def freeze(self) -> AssistantSpec:
        copied = {
            name: getattr(self, name) for name in AssistantSpec.model_fields.keys() - {"model", "source"}
        }
        return AssistantSpec(**copied, model=self.model.freeze() if self.model else None, source=self.grant)


class AutopilotProfile(Profile):
    allowed = models.BooleanField(default=True, help_text="Otherwise the switch is greyed out.")
    driver = models.CharField(max_length=80, default=SUPPORT_AGENT_DRIVER)
    agent = models.ForeignKey(
        "negotiation.Agent",
        models.PROTECT,
        "+",
        verbose_name="outside agent",
        null=True,
        blank=True,
        help_text="It then drives, in place of the driver above, and is sent what the assistant knows.",
    )
    allowed_drivers = models.JSONField(default=list, blank=True)
    step_delay = models.FloatField(
        default=1,
        validators=[MinValueValidator(0), MaxValueValidator(120)],
        help_text="Seconds to wait before each move.",
    )
    end_in_practice = models.BooleanField("may end a practice round", default=False)

    def freeze(self) -> AutopilotSpec:
        """The driver is fixed. Only the playground lets a person choose."""
        return AutopilotSpec(
            name=self.name,
            allowed=self.allowed,
            driver=self.driver,
            agent=self.agent.freeze() if self.agent else None,
            allowed_drivers=tuple(self.allowed_drivers) or None,
            step_delay=self.step_delay,
            end_in_practice=self.end_in_practice,
        )
