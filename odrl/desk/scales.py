"""Issues whose values lie in order between the two openings: numbers, durations and dates."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from negotiation.domains.base import InvalidOffer, Issue
from odrl.bargaining.steps import measure, with_value
from odrl.desk import wording
from odrl.desk.fields import Field, FieldLimit
from odrl.outcomes.dimensions import Dimension, Option
from odrl.policies.model import Constraint, Value
from odrl.policies.values import DAY, position, quantity
from parley.languages import with_english_separators

SLIDER_STOPS = 100
LISTED_VALUES = 12
# A browser's numbers hold no more digits than this.
MOST_DIGITS = 15
_WHOLE_FROM = 10
_CENT = Decimal("0.01")
_TIME_UNITS = {"day": (DAY, "P{}D"), "hour": (3600, "PT{}H"), "minute": (60, "PT{}M"), "second": (1, "PT{}S")}


class Scale(Field):
    """A value has a place, which is a whole number of steps."""

    lower, higher = "or less", "or more"
    noun = "a whole number"

    def __init__(self, name: str, dimension: Dimension, ours: Constraint, theirs: Constraint) -> None:
        super().__init__(name, dimension)
        self.term = ours
        self._operator = wording.threshold_words(dimension) or wording.operator_words(ours)
        self._ends = [self.place_of_odrl(term.values[0]) for term in (ours, theirs)]
        self.low, self.high = sorted(self._ends)
        self.openings = self.value_at(self._ends[0]), self.value_at(self._ends[1])
        self._range = f"{self.noun} from {self.amount(self.low)} to {self.amount(self.high)}"
        values = list(map(self.value_at, self._stops(LISTED_VALUES)))
        self.issue = Issue(name, values, f"Listed or not, {self._range}.")

    @abstractmethod
    def value_at(self, place: int) -> Any: ...

    @abstractmethod
    def place_of(self, value: Any) -> int | None:
        """None for anything that is not exactly a value of this kind."""

    @abstractmethod
    def odrl_at(self, place: int) -> Value: ...

    @abstractmethod
    def place_of_odrl(self, value: Value) -> int: ...

    @abstractmethod
    def amount(self, place: int) -> str:
        """In words, with its unit."""

    @property
    def is_usable(self) -> bool:
        return self.low < self.high and max(-self.low, self.high) < 10**MOST_DIGITS

    def _stops(self, most: int) -> list[int]:
        """Both ends, and round values between them."""
        strides = (
            digit * 10**power for power in range(len(str(self.high - self.low)) + 1) for digit in (1, 2, 5)
        )
        stride = next(stride for stride in strides if stride * most >= self.high - self.low)
        return [self.low, *range((self.low // stride + 1) * stride, self.high, stride), self.high]

    def _place(self, value: Any) -> int:
        place = self.place_of(value)
        if place is None or not self.low <= place <= self.high:
            raise InvalidOffer(f"{self.name}: enter {self._range}.")
        return place

    def read(self, value: Any) -> Any:
        if isinstance(value, str):
            value = value.strip().removeprefix(self._operator).strip()
        return self.value_at(self._place(value))

    def describe(self, value: Any) -> str:
        return f"{self._operator} {self.amount(self._place(value))}".strip()

    def to_option(self, value: Any) -> Option:
        return with_value(self.term, self.odrl_at(self._place(value)))

    def from_option(self, option: Option) -> Any:
        if not (isinstance(option, Constraint) and position(option) and self._fits(option, option.values[0])):
            return None
        return self.value_at(min(max(self.place_of_odrl(option.values[0]), self.low), self.high))

    def _fits(self, term: Constraint, value: Value) -> bool:
        found = quantity(value)
        return bool(
            found and found.scale == measure(self.term.values[0]).scale and term.unit == self.term.unit
        )

    def worth(self, role: int, value: Any) -> float:
        return 1 - abs(self._place(value) - self._ends[role]) / (self.high - self.low)

    def limit(self, is_lawful: Callable[[Any], bool], start: Any, hard: Sequence[Constraint]) -> FieldLimit:
        edges = [
            self.place_of_odrl(value) for term in hard for value in term.values if self._fits(term, value)
        ]
        low, high = (self._edge(is_lawful, self._place(start), end, edges) for end in (self.low, self.high))
        words = ""
        if low == high:
            words = f"exactly {self.amount(low)}"
        elif low > self.low and high < self.high:
            words = f"from {self.amount(low)} to {self.amount(high)}"
        elif low > self.low:
            words = f"{self.amount(low)} {self.higher}"
        elif high < self.high:
            words = f"{self.amount(high)} {self.lower}"
        stops = sorted({low, high, *self._stops(SLIDER_STOPS)})
        return FieldLimit(
            lambda value: low <= self._place(value) <= high,
            words,
            [self.value_at(place) for place in stops if low <= place <= high],
            {"stops": list(map(self.value_at, stops)), "allowed": [self.value_at(low), self.value_at(high)]},
        )

    def _edge(self, is_lawful: Callable[[Any], bool], good: int, end: int, edges: list[int]) -> int:
        """The last lawful place on the way from a lawful one to an end."""
        span = range(min(good, end), max(good, end) + 1)
        trials = {end, *(edge + nudge for edge in edges for nudge in (-1, 0, 1))}
        for bad in sorted((place for place in trials if place in span), reverse=end < good):
            if not is_lawful(self.value_at(bad)):
                break
            good = bad
        else:
            return good
        # A month has no one length, so an edge need not lie beside a hard policy's value.
        while abs(bad - good) > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if is_lawful(self.value_at(middle)) else (good, middle)
        return good

    def settings(self, role: int) -> dict[str, Any]:
        lead, tail = wording.around(self.term.operand)
        if self.term.operand == "payAmount" and self.dimension.rule.action != "compensate":
            lead = f"for {lead}"
        lead = f"{lead} {wording.operator_words(self.term)}".strip()
        return {"lead": lead, "tail": tail, "wanted": self.openings[role]}


class Numbers(Scale):
    def __init__(self, name: str, dimension: Dimension, ours: Constraint, theirs: Constraint) -> None:
        self._before, self._after = wording.unit_marks(ours)
        one, other = (Decimal(measure(term.values[0]).amount) for term in (ours, theirs))
        finest = min(
            Decimal(1).scaleb(min(0, int(end.normalize().as_tuple().exponent))) for end in (one, other)
        )
        is_whole = finest == 1 and (ours.operand == "count" or abs(one - other) >= _WHOLE_FROM)
        self._step = Decimal(1) if is_whole else min(finest, _CENT)
        if not is_whole:
            self.noun = f"a number, in steps of {self._step:f},"
        super().__init__(name, dimension, ours, theirs)

    def value_at(self, place: int) -> int | float:
        amount = place * self._step
        return int(amount) if amount == int(amount) else float(amount)

    def place_of(self, value: Any) -> int | None:
        text = str(value).removeprefix(self._before).removesuffix(self._after.strip())
        return _steps_in(text, self._step)

    def odrl_at(self, place: int) -> Value:
        like, value = self.term.values[0], self.value_at(place)
        datatype = like.datatype and (like.datatype if isinstance(value, int) else "xsd:decimal")
        return Value(str(value), like.form, datatype)

    def place_of_odrl(self, value: Value) -> int:
        return round(measure(value).amount / self._step)

    def amount(self, place: int) -> str:
        amount = place * self._step
        has_cents = self._before and self._step == _CENT and amount != int(amount)
        return self._before + (f"{amount:,f}" if has_cents else wording.figure(amount)) + self._after

    def settings(self, role: int) -> dict[str, Any]:
        shared = super().settings(role)
        tail = f"{self._after} {shared['tail']}".strip()
        words = {"sign": self._before, "tail": tail, "tail_of_one": wording.after_one(tail)}
        return {**shared, "kind": "number", **words}


class Durations(Scale):
    """In the largest unit that measures both openings."""

    def __init__(self, name: str, dimension: Dimension, ours: Constraint, theirs: Constraint) -> None:
        values = ours.values[0], theirs.values[0]
        if all(measure(value).months and set(value.text).isdisjoint("WDT") for value in values):
            self._unit, self._seconds, self._pattern = "month", 0, "P{}M"
        else:
            fitting = (
                u for u, (size, _) in _TIME_UNITS.items() if not any(measure(v).amount % size for v in values)
            )
            self._unit = next(fitting, "second")
            self._seconds, self._pattern = _TIME_UNITS[self._unit]
        super().__init__(name, dimension, ours, theirs)

    def value_at(self, place: int) -> int:
        return place

    def place_of(self, value: Any) -> int | None:
        text = re.sub(rf"\s*{self._unit}s?$", "", str(value))
        in_odrl = re.fullmatch(self._pattern.format(r"(\d+)"), text)
        return _steps_in(in_odrl[1] if in_odrl else text, Decimal(1))

    def odrl_at(self, place: int) -> Value:
        return self.term.values[0]._replace(text=self._pattern.format(place))

    def place_of_odrl(self, value: Value) -> int:
        found = measure(value)
        if self._seconds:
            return round(found.amount / self._seconds)
        return round(found.amount * 12 / (365 * DAY))

    def amount(self, place: int) -> str:
        return f"{place:,} {self._unit}{'' if place == 1 else 's'}"

    def settings(self, role: int) -> dict[str, Any]:
        return {
            **super().settings(role),
            "kind": "number",
            "tail": f"{self._unit}s",
            "tail_of_one": self._unit,
        }


class Dates(Scale):
    """Whole days. A time of day or a zone stays as the provider wrote it."""

    lower, higher = "or earlier", "or later"
    noun = "a date (YYYY-MM-DD)"

    @property
    def _time(self) -> str:
        return self.term.values[0].text.strip()[10:]

    @property
    def _time_in_words(self) -> str:
        return re.sub(r"Z|\+00:?00", " UTC", self._time.lstrip("T ")).strip()

    def value_at(self, place: int) -> str:
        return date.fromordinal(place).isoformat()

    def place_of(self, value: Any) -> int | None:
        try:
            return date.fromisoformat(str(value).removesuffix(self._time)).toordinal()
        except ValueError:
            return None

    def odrl_at(self, place: int) -> Value:
        return self.term.values[0]._replace(text=self.value_at(place) + self._time)

    def place_of_odrl(self, value: Value) -> int:
        return date.fromisoformat(value.text.strip()[:10]).toordinal()

    def amount(self, place: int) -> str:
        day = date.fromordinal(place)
        return f"{day.day} {day:%B %Y}"

    def describe(self, value: Any) -> str:
        return ", ".join(filter(None, (super().describe(value), self._time_in_words)))

    def settings(self, role: int) -> dict[str, Any]:
        return {**super().settings(role), "kind": "date", "tail": self._time_in_words}


SCALES: dict[str, type[Scale]] = {"number": Numbers, "duration": Durations, "instant": Dates}


def _steps_in(text: str, step: Decimal) -> int | None:
    text = re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", with_english_separators(text.strip()))
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    if not re.fullmatch(r"-?\d{1,20}(\.\d{1,20})?(e-\d\d?)?", text, re.ASCII):
        return None
    steps = Decimal(text) / step
    return int(steps) if steps == int(steps) else None
