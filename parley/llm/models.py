import os
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from parley.batches.models import Batch, Task
from parley.environment import is_own_secret
from parley.llm.prices import Price, list_price
from parley.llm.spec import ModelSpec
from parley.people.models import Owned

TESTED_FIELDS = (
    *("provider", "model", "api_base", "api_key_env", "api_version", "base_model"),
    *("reasoning_effort", "reasoning_tokens", "context_tokens", "calls_tools", "streams", "prompt_version"),
)


def validate_key_variable(variable: str) -> None:
    if is_own_secret(variable):
        raise ValidationError(f"{variable} is reserved for Parley's own secrets. Use another variable.")


class LanguageModel(models.Model):
    """A model that superusers set up and researchers pick by name."""

    class PromptVersion(models.IntegerChoices):
        FIRST = 1, "1: the state as JSON, and replies unconstrained"
        SECOND = 2, "2: the state in words and points, and replies held to a schema"

    name = models.CharField(max_length=100, unique=True, help_text="What researchers see.")
    provider = models.SlugField(
        default="openai", db_index=False, help_text="A litellm provider: openai, anthropic, ollama, gemini…"
    )
    model = models.CharField(max_length=200, help_text="The provider's name for it, such as gpt-4o-mini.")
    api_base = models.CharField(
        "API base URL",
        max_length=300,
        blank=True,
        validators=[RegexValidator(r"^https?://[^\s@]+\Z", "Write a URL like http://localhost:11434.")],
        help_text="Only for a local or custom server, such as http://localhost:11434.",
    )
    api_key_env = models.CharField(
        "key variable",
        max_length=100,
        blank=True,
        validators=[
            RegexValidator(
                r"^[A-Z][A-Z0-9_]*\Z", "Write the variable's name, such as OPENAI_API_KEY, not the key."
            ),
            validate_key_variable,
        ],
        help_text="The environment variable that holds the key, such as OPENAI_API_KEY. No key is stored.",
    )
    timeout = models.FloatField(
        default=60, validators=[MinValueValidator(1), MaxValueValidator(900)], help_text="Seconds for a call."
    )
    retries = models.PositiveSmallIntegerField(
        default=2, validators=[MaxValueValidator(5)], help_text="After a time-out, a 429 or a server error."
    )
    input_price = models.DecimalField(
        max_digits=10, decimal_places=4, null=True, blank=True, validators=[MinValueValidator(0)]
    )
    output_price = models.DecimalField(
        max_digits=10, decimal_places=4, null=True, blank=True, validators=[MinValueValidator(0)]
    )
    api_version = models.CharField("API version", max_length=40, blank=True, help_text="Such as 2024-10-21.")
    base_model = models.CharField(
        max_length=200,
        blank=True,
        help_text="The model behind the deployment, such as gpt-4o, for its price.",
    )
    reasoning_effort = models.CharField(
        max_length=10,
        blank=True,
        choices=[(effort, effort) for effort in ("none", "minimal", "low", "medium", "high")],
        help_text="Leave it empty for the model's own default.",
    )
    reasoning_tokens = models.PositiveIntegerField(
        "room for reasoning",
        default=0,
        validators=[MaxValueValidator(128_000)],
        help_text="Tokens added to the limit of each reply. Give a reasoning model 8000 or more.",
    )
    context_tokens = models.PositiveIntegerField(
        "context size",
        null=True,
        blank=True,
        validators=[MinValueValidator(1024)],
        help_text="In tokens. Old turns are left out to fit it. If empty, Ollama gets 8192.",
    )
    calls_tools = models.BooleanField(
        default=True, help_text="Otherwise the assistant acts through one structured reply."
    )
    streams = models.BooleanField(default=True, help_text="The assistant's reply appears as it is written.")
    prompt_version = models.PositiveSmallIntegerField(choices=PromptVersion, default=PromptVersion.SECOND)
    fallback = models.ForeignKey(
        "self",
        null=True,
        blank=True,
        on_delete=models.PROTECT,
        related_name="+",
        help_text="Answers when this model fails. Studies freeze it too, and each use is flagged.",
    )

    # These are facts about the server. They are not frozen, and apply to running studies at once.
    max_in_flight = models.PositiveIntegerField(
        "calls at once", null=True, blank=True, validators=[MinValueValidator(1)]
    )
    max_per_minute = models.PositiveIntegerField(
        "calls a minute", null=True, blank=True, validators=[MinValueValidator(1)]
    )
    reasons_in_text = models.BooleanField(default=False, editable=False)
    last_test = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        """A test says nothing about a model that has been edited since."""
        stored = LanguageModel.objects.filter(pk=self.pk)
        if not stored.filter(**{name: getattr(self, name) for name in TESTED_FIELDS}).exists():
            self.last_test = ""
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if (self.input_price is None) != (self.output_price is None):
            raise ValidationError("Give both prices, or neither.")
        if self.fallback and self.fallback.pk == self.pk:
            raise ValidationError({"fallback": "A model cannot be its own fallback. Choose another."})
        if self.reasoning_effort not in ("", "none") and not self.reasoning_tokens:
            raise ValidationError({"reasoning_tokens": "Reasoning uses up a reply's limit. Give it room."})

    @property
    def price(self) -> Price | None:
        if self.input_price is None or self.output_price is None:
            return list_price(self.provider, self.base_model or self.model)
        return Price(self.input_price, self.output_price)

    @property
    def key_is_missing(self) -> bool:
        return bool(self.api_key_env) and not os.environ.get(self.api_key_env)

    def freeze(self, *, with_fallback: bool = True) -> ModelSpec:
        """A fallback's own fallback is not used."""
        input_price, output_price = self.price or (None, None)
        fallback = self.fallback.freeze(with_fallback=False) if with_fallback and self.fallback else None
        copied = {name: getattr(self, name) for name in ModelSpec.model_fields}
        return ModelSpec(
            **copied | {"input_price": input_price, "output_price": output_price, "fallback": fallback}
        )


class Budget(Owned):
    """Caps the calls of a scope and all below it. What is used includes the calls in flight."""

    max_cost = models.DecimalField(
        "cost cap ($)",
        max_digits=12,
        decimal_places=4,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
    )
    max_tokens = models.PositiveBigIntegerField("token cap", null=True, blank=True)
    used_cost = models.DecimalField("used ($)", max_digits=15, decimal_places=8, default=0, editable=False)
    used_tokens = models.BigIntegerField("used tokens", default=0, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope"], name="one_budget_per_scope")]

    def __str__(self) -> str:
        return self.scope or "the whole site"


class LLMCall(Owned):
    """One attempt. Until it is settled, and for good if nobody learns its size, it counts in full."""

    class Status(models.TextChoices):
        RESERVED = "reserved", "In flight, or its worker died"
        ANSWERED = "answered"
        FAILED = "failed"
        STOPPED = "stopped", "Stopped in mid-reply"
        OVER_BUDGET = "over_budget", "Not sent: over budget"

    purpose = models.CharField(max_length=60)
    model_name = models.CharField("model", max_length=100)
    litellm_model = models.CharField(max_length=260)
    api_base = models.CharField("API base URL", max_length=300, blank=True)
    is_fallback = models.BooleanField("made as a fallback", default=False)
    status = models.CharField(max_length=12, choices=Status)
    sent = models.JSONField()
    reply = models.JSONField(null=True)
    prompt_tokens = models.PositiveIntegerField(default=0)
    completion_tokens = models.PositiveIntegerField(default=0)
    cost = models.DecimalField("cost ($)", max_digits=15, decimal_places=8, null=True)
    latency_ms = models.PositiveIntegerField("latency (ms)", null=True)
    first_word_ms = models.PositiveIntegerField("first word (ms)", null=True)
    dropped = models.CharField("settings that the model did not take", max_length=100, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "LLM call"
        indexes = [models.Index(fields=["litellm_model", "created_at"])]

    def __str__(self) -> str:
        return f"Call {self.pk} to {self.model_name}"


class CheckedCase(models.Model):
    """What a model did in one case of a check. `parley.llm.checks` says what the digests cover."""

    model_digest = models.CharField(max_length=64)
    role = models.CharField(max_length=40)
    case_digest = models.CharField(max_length=64)
    # Each measure's observations: true or false for a rate, and otherwise numbers.
    measures = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["model_digest", "case_digest"], name="one_result_a_case")
        ]

    def __str__(self) -> str:
        return f"A case for the {self.role}"


class ModelCheck(Batch):
    """A check that the workers run. Its results are `CheckedCase`s, which the command shares."""

    frozen_model = models.JSONField(editable=False)
    # Each role and case that was asked for, done before or not.
    plan = models.JSONField(editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    # A local server may take one call at a time, and a second would spoil the latency.
    runs_at_once = 1

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Check of {self.model.name}"

    @property
    def model(self) -> ModelSpec:
        return ModelSpec.model_validate(self.frozen_model)

    def work_for(self, task: Task) -> str:
        return "parley.llm.jobs.CheckCase"


class CheckTask(Task):
    """The case at `position` in its check's plan."""

    model_check = models.ForeignKey(ModelCheck, on_delete=models.CASCADE, related_name="tasks")

    def __str__(self) -> str:
        return f"Case {self.position + 1}"
