"""Where two designs differ, so that a researcher knows what they publish."""

from collections.abc import Iterator
from typing import Any

from studies.design.document import Design

MOST_LISTED = 30
LONGEST_QUOTED = 40


def differences(old: Design, new: Design) -> list[str]:
    found = list(_between(old.model_dump(mode="json"), new.model_dump(mode="json"), []))
    rest = len(found) - MOST_LISTED
    return found[:MOST_LISTED] + ([f"and {rest} more"] if rest > 0 else [])


def _between(old: Any, new: Any, path: list[str]) -> Iterator[str]:
    if old == new:
        return
    place = " › ".join(path)
    if _is_named(old) and _is_named(new):
        old, new = ({entry["name"]: entry for entry in side} for side in (old, new))
        if [name for name in old if name in new] != [name for name in new if name in old]:
            yield f"{place}: in another order"
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            if key in old and key in new:
                yield from _between(old[key], new[key], [*path, key])
            else:
                yield f"{' › '.join([*path, key])}: {'added' if key in new else 'removed'}"
    elif all(len(str(side)) <= LONGEST_QUOTED for side in (old, new)):
        yield f"{place}: from {_shown(old)} to {_shown(new)}"
    else:
        yield f"{place}: changed"


def _is_named(value: Any) -> bool:
    if not (isinstance(value, list) and all(isinstance(entry, dict) and "name" in entry for entry in value)):
        return False
    return len({str(entry["name"]) for entry in value}) == len(value)


def _shown(value: Any) -> str:
    return "none" if value in (None, "") else str(value)
