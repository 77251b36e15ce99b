"""A page of questions as a form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from django import forms
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _

from parley.text import storable
from studies.design.items import WITH_OPTIONS, WITH_RANGE, ItemKind, ItemSpec

MAX_ANSWER_LENGTH = 5000
LARGEST_NUMBER = 1e15
MAX_IN_A_ROW = 7


@dataclass
class Question:
    """What the template shows. Fields are numbered, since an item's name could give its purpose away."""

    item: ItemSpec
    field: str
    values: list[str]
    error: str

    @property
    def value(self) -> str:
        return self.values[-1] if self.values else ""

    @property
    def options(self) -> list[tuple[int, str, bool]]:
        return [(index, label, str(index) in self.values) for index, label in enumerate(self.item.options, 1)]

    @property
    def is_row(self) -> bool:
        """An attention check must look like the Likert items around it."""
        return (
            self.item.kind in (ItemKind.LIKERT, ItemKind.ATTENTION) and len(self.item.options) <= MAX_IN_A_ROW
        )

    @property
    def ends(self) -> tuple[Any, Any]:
        return _range_of(self.item)

    @property
    def range_hint(self) -> str:
        if self.item.minimum is None or self.item.maximum is None:
            return ""
        return _("From %(low)s to %(high)s") % dict(zip(("low", "high"), self.ends, strict=True))


class SurveyForm(forms.Form):
    def __init__(self, items: Sequence[ItemSpec], data: MultiValueDict[str, str]) -> None:
        self.items = {self.field_name(index): item for index, item in enumerate(items)}
        self.sent = {name: _tidied(data.getlist(name), item) for name, item in self.items.items()}
        super().__init__(MultiValueDict(self.as_draft()))
        self.fields = {name: _field_for(item) for name, item in self.items.items()}

    @staticmethod
    def field_name(index: int) -> str:
        return f"q{index + 1}"

    def as_draft(self) -> dict[str, list[str]]:
        return {name: values for name, values in self.sent.items() if values}

    def questions(self, *, with_errors: bool) -> list[Question]:
        errors = {name: str(messages[0]) for name, messages in self.errors.items()} if with_errors else {}
        return [
            Question(item, name, self.sent[name], errors.get(name, "")) for name, item in self.items.items()
        ]

    def answers(self) -> Iterator[tuple[ItemSpec, Any]]:
        for name, item in self.items.items():
            value = self.cleaned_data[name]
            if value in (None, "", []):
                yield item, None
            elif item.kind == ItemKind.MULTIPLE:
                yield item, [label for index, label in enumerate(item.options, 1) if str(index) in value]
            elif item.kind in WITH_OPTIONS:
                yield item, item.options[int(value) - 1]
            else:
                yield item, value


def _tidied(values: list[str], item: ItemSpec) -> list[str]:
    """Fit to store as a draft. A text far past its limit is cut, and is then still refused."""
    most = len(item.options) if item.kind == ItemKind.MULTIPLE else 1
    longest = 4 * MAX_ANSWER_LENGTH if item.kind == ItemKind.TEXT else 100
    # A browser counts a line break as one character, but sends two.
    return [storable(text[:longest]).replace("\r\n", "\n") for text in values[-most:]]


def _field_for(item: ItemSpec) -> forms.Field:
    field: forms.Field
    if item.kind in WITH_OPTIONS:
        kind = forms.MultipleChoiceField if item.kind == ItemKind.MULTIPLE else forms.ChoiceField
        field = kind(choices=list(enumerate(item.options, 1)))
    elif item.kind in WITH_RANGE:
        low, high = _range_of(item)
        number = forms.IntegerField if item.kind == ItemKind.SLIDER else forms.FloatField
        field = number(min_value=low, max_value=high)
    else:
        field = forms.CharField(max_length=MAX_ANSWER_LENGTH)
    field.required = item.required
    field.error_messages = {**field.error_messages, "required": _("Please answer this question.")}
    return field


def _range_of(item: ItemSpec) -> tuple[Any, Any]:
    low = -LARGEST_NUMBER if item.minimum is None else item.minimum
    high = LARGEST_NUMBER if item.maximum is None else item.maximum
    return (int(low) if low.is_integer() else low), (int(high) if high.is_integer() else high)


def bot_answer(item: ItemSpec, rng: Random) -> list[str]:
    """The correct answer if there is one, or else any."""
    if item.kind in WITH_OPTIONS:
        labels = item.correct or [rng.choice(item.options)]
        return [str(item.options.index(label) + 1) for label in labels]
    if item.correct:
        return [item.correct[0]]
    if item.kind == ItemKind.TEXT:
        return ["A pilot's bot wrote this."]
    low, high = _range_of(item)
    start = min(0, high) if item.minimum is None else low
    number = rng.uniform(start, start + 100 if item.maximum is None else high)
    return [str(min(max(round(number), low), high))]
