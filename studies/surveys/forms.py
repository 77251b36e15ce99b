"""A page of questions as a form."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from statistics import NormalDist
from typing import Any

from django import forms
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _

from negotiation.points import CURRENCY_SIGNS
from parley.numbers import read_amount, read_number
from parley.text import storable
from studies.bots import lean_of
from studies.design.items import WITH_OPTIONS, WITH_RANGE, ItemKind, ItemSpec

MAX_ANSWER_LENGTH = 5000
LARGEST_NUMBER = 1e15
MAX_IN_A_ROW = 7
MAX_IN_A_MATRIX = 11
ANSWER_NOISE = 0.5

Reader = Callable[[str], float]


@dataclass
class Question:
    """What the template shows. Fields are numbered, since an item's name could give its purpose away."""

    item: ItemSpec
    field: str
    values: list[str]
    error: str
    # The options' numbers, if they are shuffled.
    order: list[int] | None = None

    @property
    def value(self) -> str:
        return self.values[-1] if self.values else ""

    @property
    def options(self) -> list[tuple[int, str, bool]]:
        numbers = self.order or range(1, len(self.item.options) + 1)
        return [(number, self.item.options[number - 1], str(number) in self.values) for number in numbers]

    @property
    def allocations(self) -> list[tuple[int, tuple[int, int], bool]]:
        return [(number, self.item.allocations[number - 1], chosen) for number, _, chosen in self.options]

    @property
    def matrix_columns(self) -> tuple[str, ...]:
        """Neighbours with the same columns can share them."""
        is_rating = self.item.kind in (ItemKind.LIKERT, ItemKind.ATTENTION)
        fits = is_rating and len(self.item.options) <= MAX_IN_A_MATRIX and not (self.order or self.item.image)
        return self.item.options if fits else ()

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


def read_as_at_the_desk(text: str) -> float:
    """Beside a brief that says $3,400, people write that."""
    return read_amount(text, next((sign for sign in CURRENCY_SIGNS if sign in text), ""))


class TypedNumberField(forms.FloatField):
    def __init__(self, read: Reader, **bounds: Any) -> None:
        super().__init__(**bounds)
        self.read = read

    def to_python(self, value: Any) -> Any:
        try:
            return self.read(value) if value and value.strip() else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class SurveyForm(forms.Form):
    def __init__(
        self,
        items: Sequence[ItemSpec],
        data: MultiValueDict[str, str],
        orders: Mapping[str, list[int]],
        read: Reader = read_number,
    ) -> None:
        self.orders = orders
        self.items = {self.field_name(index): item for index, item in enumerate(items)}
        self.sent = {name: _tidied(data.getlist(name), item) for name, item in self.items.items()}
        super().__init__(MultiValueDict(self.as_draft()))
        self.fields = {name: _field_for(item, read) for name, item in self.items.items()}

    @staticmethod
    def field_name(index: int) -> str:
        return f"q{index + 1}"

    def as_draft(self) -> dict[str, list[str]]:
        return {name: values for name, values in self.sent.items() if values}

    def questions(self, *, with_errors: bool) -> list[Question]:
        errors = {name: str(messages[0]) for name, messages in self.errors.items()} if with_errors else {}
        return [
            Question(item, name, self.sent[name], errors.get(name, ""), self.orders.get(item.name))
            for name, item in self.items.items()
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


def _field_for(item: ItemSpec, read: Reader) -> forms.Field:
    field: forms.Field
    if item.kind in WITH_OPTIONS:
        kind = forms.MultipleChoiceField if item.kind == ItemKind.MULTIPLE else forms.ChoiceField
        field = kind(choices=list(enumerate(item.options, 1)))
    elif item.kind in WITH_RANGE:
        low, high = _range_of(item)
        number = forms.IntegerField if item.kind == ItemKind.SLIDER else partial(TypedNumberField, read)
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


def _leaning_answer(item: ItemSpec, share: float) -> list[str]:
    low, high = (
        (1, len(item.options)) if item.kind in WITH_OPTIONS else (item.minimum or 0, item.maximum or 100)
    )
    return [f"{min(max(round(low + (1 - share if item.reverse else share) * (high - low)), low), high):g}"]


def bot_answer(item: ItemSpec, rng: Random) -> list[str]:
    """The correct answer if there is one, or else any, or one that follows the bot's lean."""
    if (lean := lean_of(rng)) is not None and item.scale and not item.correct:
        return _leaning_answer(item, NormalDist(0, 2).cdf(lean + rng.gauss(0, ANSWER_NOISE)))
    if item.kind in WITH_OPTIONS:
        labels = item.correct or [rng.choice(item.options)]
        return [str(item.options.index(label) + 1) for label in labels]
    if item.correct:
        return [f"{float(item.correct[0]):f}" if item.kind == ItemKind.NUMBER else item.correct[0]]
    if item.kind == ItemKind.TEXT:
        return ["A pilot's bot wrote this."]
    low, high = _range_of(item)
    start = min(0, high) if item.minimum is None else low
    number = rng.uniform(start, start + 100 if item.maximum is None else high)
    return [str(min(max(round(number), low), high))]
