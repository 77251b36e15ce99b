"""What a right operand means: a number, an instant, a duration or a label. Arithmetic is exact."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from odrl.policies.model import Constraint, Value
from odrl.policies.vocabulary import BOUNDS, DECIDABLE_OPERATORS, SET_OPERATORS

Amount: TypeAlias = int | Decimal
DAY = 86_400

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NUMBER = re.compile(r"[+-]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})([eE][+-]?\d{1,3})?", re.ASCII)
_INSTANT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.]*))?(Z|[+-]\d\d:?\d\d)?", re.ASCII)
_DURATION = re.compile(
    r"P(?!$)(?:(\d{1,9})Y)?(?:(\d{1,9})M)?(?:{0}W)?(?:{0}D)?(?:T(?!$)(?:{0}H)?(?:{0}M)?(?:{0}S)?)?".replace(
        "{0}", r"(\d{1,15}(?:\.\d{1,9})?)"
    ),
    re.ASCII,
)
_FEWEST_DAYS = (0, 28, 59, 89, 120, 150, 181, 212, 242, 273, 303, 334)
_MOST_DAYS = (0, 31, 62, 92, 123, 153, 184, 215, 245, 276, 306, 337)


class Quantity(NamedTuple):
    """An ordered value. Instants and durations are in seconds."""

    scale: Literal["number", "instant", "duration"]
    amount: Amount
    slack: int = 0
    """How much more it may stand for: a date lasts a day, and a month has 28 to 31 days."""
    months: int = 0


@lru_cache(maxsize=16_384)
def quantity(value: Value) -> Quantity | None:
    if value.form == "iri":
        return None
    text = value.text.strip()
    if _NUMBER.fullmatch(text):
        return Quantity("number", exact(Decimal(text)))
    if match := _INSTANT.fullmatch(text):
        return _instant(*match.groups())
    if match := _DURATION.fullmatch(text):
        years, months, weeks, days, hours, minutes, seconds = (Decimal(part or 0) for part in match.groups())
        rest = (weeks * 7 + days) * DAY + hours * 3600 + minutes * 60 + seconds
        return _duration(int(years * 12 + months), exact(rest))
    return None


def exact(amount: Amount) -> Amount:
    return int(amount) if amount == int(amount) else amount


def _instant(day: str, time: str | None, zone: str | None) -> Quantity | None:
    midnight = bool(time and re.fullmatch(r"24:00(:00)?", time))
    try:
        moment = datetime.fromisoformat(f"{day}T{'00:00' if midnight or not time else time}{zone or 'Z'}")
    except ValueError:
        return None
    seconds = Decimal((moment - _EPOCH) // timedelta(microseconds=1)) / 1_000_000 + DAY * midnight
    return Quantity("instant", exact(seconds), 0 if time else DAY)


def _duration(months: int, seconds: Amount) -> Quantity:
    years, rest = divmod(months, 12)
    leap_days = (years + 3) // 4
    shortest = (years * 365 + _FEWEST_DAYS[rest]) * DAY + seconds
    return Quantity("duration", shortest, (leap_days + _MOST_DAYS[rest] - _FEWEST_DAYS[rest]) * DAY, months)


def point(value: Value) -> Quantity | None:
    """The quantity that a value names under `eq` or a set operator, where "007" is a code, not seven."""
    text = value.text
    return None if text[:1] == "0" and text[1:2].isdigit() else quantity(value)


@lru_cache(maxsize=16_384)
def label(value: Value) -> str:
    """Equal for two values just when they are the same member of a set."""
    if (found := point(value)) is None:
        return " ".join(unicodedata.normalize("NFC", value.expanded or value.text).split())
    amount = found.amount if isinstance(found.amount, int) else found.amount.normalize()
    return str(amount) if found.scale == "number" else f"{found.scale} {amount} {found.slack}"


def labels(constraint: Constraint) -> frozenset[str]:
    return frozenset(map(label, constraint.values))


@lru_cache(maxsize=16_384)
def is_decidable(constraint: Constraint) -> bool:
    """Whether the document alone says which values satisfy the constraint."""
    if constraint.by_reference or constraint.operator not in DECIDABLE_OPERATORS:
        return False
    if any(
        value.form == "json" and value.text[0] in "{[" and not value.expanded for value in constraint.values
    ):
        return False
    if constraint.operator in BOUNDS:
        return len(constraint.values) == 1 and quantity(constraint.values[0]) is not None
    # Some connectors split "a,b" into two labels, and some do not.
    return constraint.listed or constraint.operator not in SET_OPERATORS


@lru_cache(maxsize=16_384)
def position(constraint: Constraint) -> Quantity | None:
    """Where an ordered term lies. None for labels, and for what cannot be decided."""
    if not is_decidable(constraint) or len(constraint.values) != 1:
        return None
    if constraint.operator in BOUNDS:
        return quantity(constraint.values[0])
    return point(constraint.values[0]) if constraint.operator == "eq" else None
