import os

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from parley.environment import is_own_secret
from parley.llm.prices import Price, list_price
from parley.llm.spec import ModelSpec
from parley.people.models import Owned


def validate_key_variable(variable: str) -> None:
    if is_own_secret(variable):
        raise ValidationError(f"{variable} is reserved for Parley's own secrets. Use another variable.")


class LanguageModel(models.Model):
    """A model that superusers set up and researchers pick by name."""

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
        default=60, validators=[MinValueValidator(1), MaxValueValidator(300)], help_text="Seconds for a call."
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
    last_test = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if (self.input_price is None) != (self.output_price is None):
            raise ValidationError("Give both prices, or neither.")

    @property
    def price(self) -> Price | None:
        if self.input_price is None or self.output_price is None:
            return list_price(self.provider, self.model)
        return Price(self.input_price, self.output_price)

    @property
    def key_is_missing(self) -> bool:
        return bool(self.api_key_env) and not os.environ.get(self.api_key_env)

    def freeze(self) -> ModelSpec:
        input_price, output_price = self.price or (None, None)
        return ModelSpec(
            name=self.name,
            provider=self.provider,
            model=self.model,
            api_base=self.api_base,
            api_key_env=self.api_key_env,
            timeout=self.timeout,
            retries=self.retries,
            input_price=input_price,
            output_price=output_price,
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
        OVER_BUDGET = "over_budget", "Not sent: over budget"

    purpose = models.CharField(max_length=60)
    model_name = models.CharField("model", max_length=100)
    litellm_model = models.CharField(max_length=260)
    status = models.CharField(max_length=12, choices=Status)
    sent = models.JSONField()
    reply = models.JSONField(null=True)
    prompt_tokens = models.PositiveIntegerField(default=0)
    completion_tokens = models.PositiveIntegerField(default=0)
    cost = models.DecimalField("cost ($)", max_digits=15, decimal_places=8, null=True)
    latency_ms = models.PositiveIntegerField("latency (ms)", null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "LLM call"

    def __str__(self) -> str:
        return f"Call {self.pk} to {self.model_name}"
