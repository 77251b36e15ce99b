import secrets
from decimal import Decimal
from functools import cached_property, lru_cache
from pathlib import Path

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import to_locale

from parley.people.models import Ownership
from studies.design.document import MAX_IDLE_MINUTES, Design, WhenBudgetEnds
from studies.models.round_settings import RoundSettings

# SQLite would take more than PostgreSQL or a study file does.
IS_STORABLE = [MaxValueValidator(2**31 - 1)]


def language_choices() -> list[tuple[str, str]]:
    """Those that have a translation come first."""
    known = sorted(settings.LANGUAGES, key=lambda pair: not has_translation(pair[0]))
    return [
        ("", "The site's"),
        *((code, name if has_translation(code) else f"{name} (not translated)") for code, name in known),
    ]


def has_translation(language: str) -> bool:
    locales = {to_locale(language), language.partition("-")[0]}
    compiled = (Path(folder, locale) for folder in settings.LOCALE_PATHS for locale in locales)
    return "en" in locales or any(folder.exists() for folder in compiled)


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


class Study(RoundSettings):
    """The draft that researchers edit. Participants meet only its versions.

    Its status, entry, capacity and total budget are no part of a version, and apply at once.
    """

    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    title = models.CharField(max_length=200, help_text="Participants see it, so give no hypothesis away.")
    slug = models.SlugField(max_length=60, unique=True, help_text="The end of the study's link.")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, "+", null=True, editable=False)
    collaborators = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        related_name="shared_studies",
        blank=True,
        help_text="They can edit, run and export the study.",
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT, editable=False)
    current_version = models.ForeignKey("Version", models.SET_NULL, "+", null=True, editable=False)
    # What a class types at /join/. It is made when first shown.
    join_code = models.CharField(max_length=10, blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    capacity = models.PositiveIntegerField(
        default=100,
        validators=IS_STORABLE,
        help_text="Places for people who have finished or are under way. A drop-out frees one.",
    )
    needs_personal_link = models.BooleanField("personal links only", default=False)
    max_cost = models.DecimalField(
        "budget of the study ($)",
        max_digits=10,
        decimal_places=2,
        default=Decimal(20),
        validators=[MinValueValidator(0), MaxValueValidator(10_000_000)],
        help_text="Pilots count too. Enrolment stops when less than one participant's budget is left.",
    )
    max_tokens = models.PositiveBigIntegerField("token cap of the study", null=True, blank=True)

    contact = models.CharField(
        max_length=200, blank=True, help_text="Whom participants can ask, such as an e-mail address."
    )
    completion_text = models.TextField(
        blank=True, help_text="Shown to those who finish, such as how they will be paid. Markdown works."
    )
    seed = models.PositiveIntegerField(
        default=new_seed,
        validators=IS_STORABLE,
        help_text="The same seed and the same arrivals give the same assignment.",
    )
    idle_minutes = models.PositiveIntegerField(
        "time out after (minutes)",
        default=60,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_IDLE_MINUTES)],
        help_text="Whoever does nothing for this long loses their place.",
    )
    attention_failures_allowed = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MaxValueValidator(1000)],
        help_text="One more ends the study for that person. Leave it empty to only record failures.",
    )
    participant_max_cost = models.DecimalField(
        "budget of a participant ($)",
        max_digits=10,
        decimal_places=2,
        default=Decimal("0.50"),
        validators=[MinValueValidator(0), MaxValueValidator(10_000_000)],
    )
    participant_max_tokens = models.PositiveIntegerField(
        "token cap of a participant",
        validators=IS_STORABLE,
        null=True,
        blank=True,
        help_text="Needed for a model with no known price.",
    )
    when_budget_ends = models.CharField(
        "when a participant's budget runs out",
        max_length=10,
        choices=WhenBudgetEnds,
        default=WhenBudgetEnds.CONTINUE,
    )

    language = models.CharField(
        max_length=20,
        blank=True,
        choices=language_choices,
        help_text="Of the pages, the partner, the coach and the models. Write your own texts in it.",
    )
    url_parameters = models.CharField(
        "URL parameters to keep",
        max_length=900,
        blank=True,
        help_text="Their names, with commas between. Each is exported, and is the variable {{url.NAME}}.",
    )
    redirects = models.JSONField(
        default=dict,
        blank=True,
        help_text="For each way out, where to send people. A link can hold variables, such as {{id}}.",
    )

    class Meta:
        verbose_name_plural = "studies"
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["join_code"], condition=~models.Q(join_code=""), name="join_codes_differ"
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.slug])

    @property
    def ownership(self) -> Ownership:
        return Ownership(self.owner_id, f"study:{self.pk}")


@lru_cache(maxsize=32)
def _read_design(document: str) -> Design:
    return Design.model_validate_json(document)


class Version(models.Model):
    """A frozen design, which never changes. One that only previews and pilots used has no number."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="versions")
    # Text, since PostgreSQL's JSON type would respell it and so break the hash.
    document = models.TextField()
    hash = models.CharField(max_length=64)
    number = models.PositiveIntegerField(null=True)
    published_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "hash"], name="one_version_per_hash"),
            models.UniqueConstraint(fields=["study", "number"], name="versions_are_numbered"),
        ]

    def __str__(self) -> str:
        return f"Version {self.number}" if self.number else "A draft"

    @cached_property
    def design(self) -> Design:
        return _read_design(self.document)
