"""New values for a term, as a person would write them: whole counts, whole days, money to the cent."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from odrl.policies.model import Constraint, Value
from odrl.policies.values import DAY, Amount, Quantity, exact, label, quantity

_TIME_GRAINS = (DAY, 3600, 60, 1)
_CENT = Decimal("0.01")
_WHOLE_MONEY_FROM = 40
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def with_value(term: Constraint, value: Value, operator: str | None = None) -> Constraint:
    return Constraint(
        term.operand, operator or term.operator, (value,), False, term.unit, term.datatype, False, term.extras
    )


def with_labels(term: Constraint, values: Iterable[Value]) -> Constraint:
    """The term on these labels. `eq` and `neq` become set operators when there is more than one."""
    members = tuple({label(value): value for value in values}.values())
    operator = term.operator
    if len(members) > 1:
        operator = {"eq": "isAnyOf", "neq": "isNoneOf"}.get(operator, operator)
    return term._replace(operator=operator, values=members, listed=operator not in ("eq", "neq"))


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0


def measure(value: Value) -> Quantity:
    found = quantity(value)
    if found is None:
        raise ValueError(f'"{value.text}" is not a number, a date or a duration.')
    return found


def gap(one: Quantity, other: Quantity) -> Amount:
    return max(one.amount - other.amount, other.amount - one.amount)


def between(operand: str, start: Value, end: Value, share: float) -> Value:
    """The value that lies `share` of the way from `start` to `end`."""
    low, high = measure(start), measure(end)
    span = high.amount - low.amount
    if share <= 0 or not span:
        return start
    if share >= 1:
        return end
    if _is_whole_months(start) and _is_whole_months(end):
        return start._replace(text=f"P{round(low.months + share * (high.months - low.months))}M")
    grain = _grain(operand, low, high)
    origin = low.amount if low.scale == "instant" else 0
    amount = origin + round((low.amount - origin + span * Decimal(share)) / grain) * grain
    if (amount - low.amount) * span <= 0:
        return start
    return end if (high.amount - amount) * span <= 0 else _written(start, low, amount)


def neighbours(operand: str, value: Value) -> list[Value]:
    """The next value down and the next value up, for the two sides of a strict bound."""
    found = measure(value)
    grain: Amount
    if found.scale == "number":
        grain = 1 if operand == "count" else _last_digit(found.amount)
        start = int(found.amount) if operand == "count" else found.amount
        amounts = [start - grain * (start == found.amount), start + grain]
    elif found.scale == "instant":
        grain = DAY if found.slack else 60
        amounts = [found.amount - grain, found.amount + grain]
    else:
        grain = next((size for size in _TIME_GRAINS if found.amount % size == 0), 1)
        amounts = [max(found.amount - grain, 0), found.amount + found.slack + grain]
    return [_written(value, found, amount) for amount in amounts]


def _is_whole_months(value: Value) -> bool:
    return bool(measure(value).months) and set(value.text).isdisjoint("WDT")


def _last_digit(amount: Amount) -> Amount:
    return 1 if isinstance(amount, int) else Decimal(1).scaleb(int(amount.normalize().as_tuple().exponent))


def _grain(operand: str, low: Quantity, high: Quantity) -> Amount:
    span = gap(low, high)
    if low.scale != "number":
        whole_days = low.slack or (low.scale == "duration" and low.amount % DAY == high.amount % DAY == 0)
        return DAY if whole_days else next((size for size in _TIME_GRAINS if span >= 2 * size), 1)
    if operand == "count":
        return 1
    finest = min(_last_digit(low.amount), _last_digit(high.amount))
    if operand == "payAmount":
        return 1 if finest == 1 and span >= _WHOLE_MONEY_FROM else _CENT if span > _CENT else finest
    return finest if finest == 1 else min(finest, _CENT)


def _written(like: Value, found: Quantity, amount: Amount) -> Value:
    amount = exact(amount)
    if found.scale == "number":
        if isinstance(amount, int):
            return Value(str(amount), like.form, like.datatype)
        datatype = like.datatype and "xsd:decimal"
        text = format(amount.normalize(), "f")
        # JSON would round a number that no float holds.
        return Value(text, like.form if Decimal(repr(float(amount))) == amount else "string", datatype)
    if found.scale == "duration":
        return like._replace(text=_duration_text(amount))
    try:
        moment = _EPOCH + timedelta(seconds=int(amount))
    except OverflowError:
        return like
    return like._replace(text=moment.date().isoformat() if found.slack else moment.isoformat()[:19] + "Z")


def _duration_text(seconds: Amount) -> str:
    if seconds % DAY == 0:
        return f"P{seconds // DAY}D"
    size, letter = next(((s, name) for s, name in ((3600, "H"), (60, "M")) if seconds % s == 0), (1, "S"))
    return f"PT{seconds if size == 1 else seconds // size}{letter}"
