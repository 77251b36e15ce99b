"""The parts of a study's draft. `studies.drafts.freezing` turns them into a version."""

import re

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils.text import Truncator

from parley.documents import DocumentError, parse
from studies.design.document import Timing
from studies.design.items import NAME_PATTERN, NAME_RULE, ItemKind, ItemSpec, OnlyFor
from studies.design.variables import SHOW_IF_HELP, tests_in
from studies.models.round_settings import RoundSettings
from studies.models.study import Study

IS_NAME = [RegexValidator(NAME_PATTERN, NAME_RULE)]
ONLY_FOR_HELP = "Tick none to show it to everyone."


def validate_conditions(text: str) -> None:
    try:
        tests_in(text)
    except ValueError as error:
        raise ValidationError(f"{error}.") from None


def show_if_column() -> models.TextField[str, str]:
    return models.TextField(
        blank=True, max_length=2000, validators=[validate_conditions], help_text=SHOW_IF_HELP
    )


class Factor(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="factors")
    name = models.CharField(max_length=40, validators=IS_NAME, help_text="Participants never see it.")
    within = models.BooleanField(
        "assignment",
        default=False,
        choices=[
            (False, "Between participants: each person gets one level"),
            (True, "Within participants: each person gets every level, in a balanced order"),
        ],
    )
    # The names of the round settings that its levels set.
    changes = models.JSONField("what it varies", default=list, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="factor_names_differ")]

    def __str__(self) -> str:
        return self.name


class Level(RoundSettings):
    factor = models.ForeignKey(Factor, models.CASCADE, related_name="levels")
    name = models.CharField(max_length=40, validators=IS_NAME)

    class Meta:
        ordering = ["factor_id", "pk"]

    def __str__(self) -> str:
        return f"{self.factor.name} = {self.name}"


class Step(RoundSettings):
    study = models.ForeignKey(Study, models.CASCADE, related_name="steps")
    position = models.PositiveIntegerField(editable=False)
    kind = models.CharField(max_length=30, editable=False)
    name = models.CharField(
        max_length=40, validators=IS_NAME, help_text="Its name in the export. Participants never see it."
    )
    title = models.CharField(max_length=200)
    text = models.TextField(
        blank=True, help_text="Markdown works, and so do variables such as {{answer.name}}."
    )
    timing = models.CharField("when", max_length=20, choices=Timing, default=Timing.ONCE)
    only_for = models.ManyToManyField(Level, related_name="steps", blank=True, help_text=ONLY_FOR_HELP)
    show_if = show_if_column()
    # What its kind's `Options` reads.
    options = models.JSONField(default=dict, editable=False)
    # The names of the round settings in which it departs from the study and from every condition.
    changes = models.JSONField("settings that differ here", default=list, blank=True)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="step_names_differ")]

    def __str__(self) -> str:
        return self.title


class Item(models.Model):
    step = models.ForeignKey(Step, models.CASCADE, related_name="items")
    position = models.PositiveIntegerField(default=0)
    name = models.CharField(max_length=40, validators=IS_NAME, help_text="Its name in the export.")
    kind = models.CharField(max_length=10, choices=ItemKind, default=ItemKind.LIKERT)
    text = models.TextField("question", max_length=2000)
    options = models.TextField(
        blank=True, help_text="One on each line, from low to high. For a slider, the labels of its two ends."
    )
    minimum = models.FloatField(null=True, blank=True)
    maximum = models.FloatField(null=True, blank=True)
    correct = models.TextField("correct answer", blank=True, help_text="For a check. One on each line.")
    required = models.BooleanField(default=True)
    reverse = models.BooleanField("reverse scored", default=False)
    scale = models.CharField(
        max_length=40, blank=True, validators=IS_NAME, help_text="Items with the same scale are averaged."
    )
    summed = models.BooleanField(
        default=False, help_text="Its scale is the sum of its items, not their mean."
    )
    only_for = models.ManyToManyField(Level, related_name="items", blank=True, help_text=ONLY_FOR_HELP)
    show_if = show_if_column()
    role = models.CharField(
        "only for the role",
        max_length=10,
        blank=True,
        choices={"": "Both roles", "first": "The scenario's first", "second": "The scenario's second"},
        help_text="In or around a round.",
    )
    shuffle_options = models.BooleanField(default=False)
    image = models.TextField(
        blank=True, help_text="A PNG, JPEG, GIF or WebP of up to 200 kB, as a data: URL."
    )
    image_alt = models.CharField("alt text", max_length=500, blank=True, help_text="What the image shows.")
    citation = models.CharField(
        max_length=500, blank=True, help_text="Its source, for the methods paragraph."
    )

    class Meta:
        ordering = ["position", "pk"]
        verbose_name = "question"

    def __str__(self) -> str:
        return self.name

    def get_inline_title(self) -> str:
        """The admin's theme shows it above the question's fields."""
        return f"{self.name}: {Truncator(self.text).chars(70)}"

    def clean(self) -> None:
        if self.text and all(re.match(NAME_PATTERN, name) for name in (self.name, self.scale or self.name)):
            try:
                self.freeze({})
            except DocumentError as error:
                # The admin's theme shows no error of an inline row that is not on a field.
                raise ValidationError({"kind": str(error).removeprefix(f"{self.name}: ")}) from None

    def freeze(self, only_for: OnlyFor) -> ItemSpec:
        fields = {name: getattr(self, name) for name in ItemSpec.model_fields if name != "only_for"}
        fields |= {"options": _lines(self.options), "correct": _lines(self.correct)}
        fields |= {"scale": self.scale or None, "role": self.role or None, "only_for": only_for}
        return parse(ItemSpec, fields, self.name)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]
