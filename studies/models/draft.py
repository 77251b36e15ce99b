"""The parts of a study's draft. `studies.design.freezing` turns them into a version."""

import re

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils.text import Truncator

from parley.documents import DocumentError, parse
from studies.design.document import Timing
from studies.design.items import NAME_PATTERN, NAME_RULE, ItemKind, ItemSpec, OnlyFor
from studies.models.round_settings import RoundSettings
from studies.models.study import Study

IS_NAME = [RegexValidator(NAME_PATTERN, NAME_RULE)]
ONLY_FOR_HELP = "Tick none to show it to everyone."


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
    text = models.TextField(blank=True, help_text="Markdown works.")
    timing = models.CharField("when", max_length=20, choices=Timing, default=Timing.ONCE)
    only_for = models.ManyToManyField(Level, related_name="steps", blank=True, help_text=ONLY_FOR_HELP)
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
    only_for = models.ManyToManyField(Level, related_name="items", blank=True, help_text=ONLY_FOR_HELP)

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
        return parse(ItemSpec, fields | {"scale": self.scale or None, "only_for": only_for}, self.name)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]
