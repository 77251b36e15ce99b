"""What researchers design. A session copies what it needs of these, and never reads them again."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from negotiation import prompts
from negotiation.drawing import GENERATOR_CHOICES
from negotiation.models.outside import Agent
from negotiation.specs import GeneratorSpec, PartnerSpec, RoleSpec, ScenarioSpec
from negotiation.strategies import OUTSIDE, SCRIPT, strategy_choices, strategy_named
from parley.llm.models import LanguageModel
from parley.people.models import Owned
from parley.people.profiles import Profile
from parley.pools import MAX_TABLE_LENGTH

ACCEPTANCE_RULES = {
    "next_offer": "An offer that is as good for it as its own next one",
    "no_deal": "An offer that is as good for it as no deal",
    "points": "An offer that gives it the least points below",
    "never": "Nothing",
}
SIDES = ("first", "second")
DISCOUNT_RANGE = [MinValueValidator(0.001), MaxValueValidator(1)]
TEMPERATURE_RANGE = [MinValueValidator(0), MaxValueValidator(2)]


class Scenario(Owned):
    title = models.CharField(max_length=200)
    slug = models.SlugField(max_length=100, unique=True, editable=False)
    summary = models.CharField(max_length=300, blank=True, help_text="One line for the playground's list.")
    story = models.TextField(blank=True, help_text="Both roles read this. Markdown works.")
    domain = models.CharField(max_length=40, default="additive", editable=False)
    terms = models.JSONField(default=dict)

    first_name = models.CharField("name", max_length=100)
    first_brief = models.TextField("private brief", blank=True)
    first_assistant_brief = models.TextField("brief for the assistant alone", blank=True)
    first_reserved_value = models.FloatField("reserved value", default=0)
    first_discount = models.FloatField("discount factor", default=1, validators=DISCOUNT_RANGE)
    second_name = models.CharField("name", max_length=100)
    second_brief = models.TextField("private brief", blank=True)
    second_assistant_brief = models.TextField("brief for the assistant alone", blank=True)
    second_reserved_value = models.FloatField("reserved value", default=0)
    second_discount = models.FloatField("discount factor", default=1, validators=DISCOUNT_RANGE)

    pool_generator = models.CharField("generator", max_length=30, blank=True, choices=GENERATOR_CHOICES)
    pool_table = models.TextField("table", blank=True, max_length=MAX_TABLE_LENGTH)

    apply_discount = models.BooleanField(
        "apply the discount factors",
        default=False,
        help_text="A result at relative time t, a deal or not, is then multiplied by the factor^t.",
    )
    in_playground = models.BooleanField(
        "offer in the playground",
        default=False,
        help_text="Anyone can then play either role, and so learn both sides' preferences.",
    )
    is_bundled = models.BooleanField("bundled", default=False, editable=False)

    class Meta:
        ordering = ["title"]

    def __str__(self) -> str:
        return self.title

    def freeze(self) -> ScenarioSpec:
        first, second = (
            RoleSpec(**{field: getattr(self, f"{side}_{field}") for field in RoleSpec.model_fields})
            for side in SIDES
        )
        return ScenarioSpec(
            title=self.title,
            story=self.story,
            roles=(first, second),
            apply_discount=self.apply_discount,
            domain=self.domain,
            terms=self.terms,
            **{name: getattr(self, name) for name in ("pool_table", "pool_generator")},
        )

    @staticmethod
    def fields_from(spec: ScenarioSpec) -> dict[str, Any]:
        fields = spec.model_dump(exclude={"format_version", "roles", "draw"})
        for side, role in zip(SIDES, spec.roles, strict=True):
            fields.update({f"{side}_{field}": value for field, value in role})
        return fields


class Partner(Owned):
    name = models.CharField(max_length=100, help_text="A study never shows it to a participant.")
    strategy = models.CharField(max_length=60, choices=strategy_choices)
    agent = models.ForeignKey(Agent, models.PROTECT, "+", verbose_name="outside agent", null=True, blank=True)
    talks = models.BooleanField(
        default=False, help_text="Adds a message from templates to each move. An LLM writes its own."
    )
    delay = models.FloatField(
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(120)],
        help_text="Seconds to wait before answering. The clock keeps running.",
    )
    delay_spread = models.FloatField(
        "random extra delay",
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(120)],
        help_text="Up to this many seconds more, drawn for each answer.",
    )
    typing_speed = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="Characters a second. It then also waits as long as a scripted message takes to type.",
    )
    offers = models.JSONField(default=list, blank=True)
    messages = models.JSONField(default=list, blank=True)
    accepts = models.CharField(max_length=20, choices=ACCEPTANCE_RULES, default="next_offer")
    accepts_from = models.FloatField("least points", default=0)
    model_writes_words = models.BooleanField(
        "the model words the scripted offers",
        default=False,
        help_text="It puts each scripted message in its own words, and cannot change the offer.",
    )
    model = models.ForeignKey(LanguageModel, null=True, blank=True, on_delete=models.PROTECT)
    prompt = models.TextField(blank=True, default=prompts.partner_prompt)
    temperature = models.FloatField(null=True, blank=True, validators=TEMPERATURE_RANGE)
    in_playground = models.BooleanField("offer in the playground", default=False)
    bundled_as = models.SlugField(blank=True, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.strategy in dict(strategy_choices()) and self.uses_model and self.model is None:
            raise ValidationError({"model": "An LLM partner needs a model."})
        if (self.strategy == OUTSIDE) != (self.agent is not None):
            raise ValidationError('Choose both the strategy "An outside agent" and an agent, or neither.')
        if self.strategy == SCRIPT and not self.offers:
            raise ValidationError("A script needs at least one offer.")

    @property
    def uses_model(self) -> bool:
        return self.model_writes_words or strategy_named(self.strategy).uses_model

    def freeze(self) -> PartnerSpec:
        own = PartnerSpec.model_fields.keys() - {"agent", "model", "prompt", "temperature"}
        spec = PartnerSpec(
            **{name: getattr(self, name) for name in own}, agent=self.agent and self.agent.freeze()
        )
        if not (self.uses_model and self.model):
            return spec
        llm = {"model": self.model.freeze(), "prompt": self.prompt, "temperature": self.temperature}
        return spec.model_copy(update=llm)


class OfferGenerator(Profile):
    """The settings of the desk's single-shot LLM offer generator."""

    model = models.ForeignKey(LanguageModel, on_delete=models.PROTECT)
    prompt = models.TextField(default=prompts.generator_prompt)
    temperature = models.FloatField(null=True, blank=True, validators=TEMPERATURE_RANGE)

    def freeze(self) -> GeneratorSpec:
        return GeneratorSpec(model=self.model.freeze(), prompt=self.prompt, temperature=self.temperature)
