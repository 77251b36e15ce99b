"""Reads policies from files and uploads. Every error names the file."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from odrl.policies.model import Constraint, Policy, PolicyError, Rule, Value, all_conditions, leaves
from odrl.policies.reader import read_policies, read_policy
from odrl.policies.survey import MAX_DEPTH
from odrl.policies.values import quantity
from odrl.policies.vocabulary import SCALE_OF_OPERAND

MAX_BYTES = 2_000_000

_EXAMPLES = {
    "duration": ("a duration", "P30D"),
    "instant": ("a date", "2027-03-01"),
    "number": ("a number", "1200.50"),
}
_SCALE_OF_DATATYPE = {"xsd:duration": "duration", "xsd:date": "instant", "xsd:dateTime": "instant"}
_SCALE_OF_DATATYPE |= dict.fromkeys(
    ("xsd:integer", "xsd:int", "xsd:decimal", "xsd:double", "xsd:float"), "number"
)


def load_policy(path: Path) -> Policy:
    return parse_policy(_read_bytes(path), str(path))


def load_policies(path: Path) -> list[Policy]:
    """Every policy in a file, which may be a catalogue."""
    content = _read_bytes(path)
    with naming(str(path)):
        return [refuse_typos(policy) for policy in read_policies(_decode(content))]


def load_json(path: Path) -> Any:
    content = _read_bytes(path)
    with naming(str(path)):
        return _decode(content)


def parse_policy(content: bytes, name: str) -> Policy:
    """The one policy in the content of a file called `name`."""
    with naming(name):
        return refuse_typos(read_policy(_decode(content)))


@contextmanager
def naming(source: str) -> Iterator[None]:
    try:
        yield
    except PolicyError as error:
        raise PolicyError(f"{source}: {error}") from None


def refuse_typos(policy: Policy) -> Policy:
    """Refuses a value that is meant as a number, a date or a duration, but is not one."""
    for rule in (policy.shared, *policy.rules):
        _refuse_typos_in(rule, "")
    return policy


def _refuse_typos_in(rule: Rule, within: str) -> None:
    where = within + rule.kind + (f' "{rule.actions[0].name}"' if rule.actions else "")
    for number, condition in enumerate(all_conditions(rule), 1):
        for leaf in leaves((condition,)):
            if not isinstance(leaf, Constraint) or leaf.by_reference:
                continue
            for value in leaf.values:
                if (scale := _intended_scale(leaf, value)) and quantity(value) is None:
                    noun, example = _EXAMPLES[scale]
                    cause = f'"{value.text[:60]}" is not {noun}. Write it like "{example}".'
                    raise PolicyError(f"{where}, constraint {number}: {cause}")
    for duty in rule.duties:
        _refuse_typos_in(duty, f"{where}, ")


def _intended_scale(constraint: Constraint, value: Value) -> str | None:
    if declared := _SCALE_OF_DATATYPE.get(value.datatype or constraint.datatype or ""):
        return declared
    return SCALE_OF_OPERAND.get(constraint.operand) if re.match(r"(PT?)?\d", value.text) else None


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise PolicyError(f"{path}: {error.strerror}.") from None


def _decode(content: bytes) -> Any:
    if len(content) > MAX_BYTES:
        raise PolicyError(f"the file is larger than {MAX_BYTES // 1_000_000} MB. Give the policy alone.")
    if not content.strip():
        raise PolicyError("the file is empty.")
    try:
        document = json.loads(
            content, object_pairs_hook=_without_repeats, parse_float=_without_rounding, parse_constant=_refuse
        )
    except UnicodeDecodeError:
        raise PolicyError("the file is not UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise PolicyError(
            f"not JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            "JSON has no comments, no comma before a closing bracket, and no text around it."
        ) from None
    except RecursionError:
        raise PolicyError(f"the document is nested more than {MAX_DEPTH} levels deep.") from None
    except PolicyError:
        raise
    except (ValueError, ArithmeticError):
        raise PolicyError("the file has a number with too many digits.") from None
    if not isinstance(document, dict | list):
        raise PolicyError("the file holds a single value, not a policy.")
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    node = dict(pairs)
    if len(node) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise PolicyError(f'"{key}" appears twice in one object, so one would be lost. Join them in a list.')
    return node


def _refuse(constant: str) -> None:
    raise PolicyError(f"{constant} is not a number. Write a number, or leave the constraint out.")


def _without_rounding(text: str) -> float | str:
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else text
