"""What any of the readers finds in a folder: issues, and two or more profiles."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel

from negotiation.domains import domain_for
from negotiation.domains.additive import MAX_ISSUES, MAX_OPTIONS
from negotiation.specs import ScenarioSpec
from parley.documents import DocumentError, parse

# A range of options takes a few bytes to write, and a score for each of them in every profile to hold.
MAX_SCORES = 200_000


class Profile(BaseModel):
    weights: dict[str, float] = {}
    # By issue, then by option.
    scores: dict[str, dict[str, float]] = {}
    reserved_value: float = 0
    discount: float = 1


class Found(BaseModel):
    title: str = ""
    story: str = ""
    issues: dict[str, list[str]]
    descriptions: dict[str, str] = {}
    # By the stem of the profile's file.
    profiles: dict[str, Profile] = {}

    def check(self) -> None:
        if len(self.profiles) < 2:
            raise DocumentError(f"it has {len(self.profiles)} profile(s), and a negotiation needs two.")
        for stem, profile in self.profiles.items():
            if unknown := profile.scores.keys() - self.issues.keys():
                raise DocumentError(f'{stem} values "{min(unknown)}", which is not an issue of the domain.')
            for issue, options in self.issues.items():
                if issue not in profile.weights or issue not in profile.scores:
                    raise DocumentError(f'{stem} has no weight or no values for the issue "{issue}".')
                if missing := [option for option in options if option not in profile.scores[issue]]:
                    raise DocumentError(f'{stem}, issue "{issue}": the option "{missing[0]}" has no value.')

    def spec(self, stems: Sequence[str]) -> ScenarioSpec:
        """The scenario between two of the profiles."""
        if len(stems) != 2 or stems[0] == stems[1] or set(stems) - self.profiles.keys():
            raise DocumentError(f"{self.title}: choose two different profiles of {', '.join(self.profiles)}.")
        profiles = [self.profiles[stem] for stem in stems]
        roles = [
            {"name": self.role_name(stem), "reserved_value": one.reserved_value, "discount": one.discount}
            for stem, one in zip(stems, profiles, strict=True)
        ]
        issues = [
            {
                "name": issue,
                "description": self.descriptions.get(issue, ""),
                "weights": [one.weights[issue] for one in profiles],
                "options": [
                    {"label": o, "scores": [one.scores[issue][o] for one in profiles]} for o in options
                ],
            }
            for issue, options in self.issues.items()
        ]
        document = {"title": self.title, "story": self.story, "roles": roles, "terms": {"issues": issues}}
        spec = parse(ScenarioSpec, document, self.title)
        domain_for(spec)
        return spec

    def role_name(self, stem: str) -> str:
        """ItexvsCypress_Itex is "Itex", and Coffee_util1 is "Side 1"."""
        prefixes = (stem[: gap.end()] for gap in re.finditer(r"[_\- ]|^", stem))
        shared = max((p for p in prefixes if all(other.startswith(p) for other in self.profiles)), key=len)
        numbered = re.fullmatch(r"(.*?)(\d+)", stem)
        if numbered and all(other.startswith(numbered[1]) for other in self.profiles):
            return f"Side {numbered[2]}"
        name = stem.removeprefix(shared).replace("_", " ").strip() or stem
        return name[:1].upper() + name[1:]


def collect_issues(
    issues: Iterable[tuple[str, list[str]]], where: str, profiles: int
) -> dict[str, list[str]]:
    collected: dict[str, list[str]] = {}
    for name, options in issues:
        if name in collected:
            raise DocumentError(f'{where}: the issue "{name}" appears twice. Rename one.')
        if not 1 <= len(options) <= MAX_OPTIONS:
            raise DocumentError(f'{where}, issue "{name}": it needs from 1 to {MAX_OPTIONS:,} options.')
        collected[name] = options
        if len(collected) > MAX_ISSUES:
            raise DocumentError(f"{where}: it has more than the limit of {MAX_ISSUES} issues.")
    if not collected:
        raise DocumentError(f"{where}: it lists no issues.")
    if sum(map(len, collected.values())) * profiles > MAX_SCORES:
        raise DocumentError(
            f"{where}: its options times {profiles} profiles pass the limit of {MAX_SCORES:,}. "
            "Keep two profiles."
        )
    return collected


def number(value: Any, where: str) -> float:
    try:
        result = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        raise DocumentError(f'{where}: "{str(value)[:40]}" is not a number. Write it like 0.5.')
    return result


def label(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def steps(low: float, high: float, step: float, where: str) -> list[str]:
    """The options from `low` to `high`, both included."""
    if step <= 0 or not 0 <= (high - low) / step < MAX_OPTIONS:
        raise DocumentError(f"{where}: its range must hold from 1 to {MAX_OPTIONS:,} options.")
    return [label(round(low + index * step, 9)) for index in range(int(round((high - low) / step, 9)) + 1)]


def discount_or_none(factor: float) -> float:
    """Genius writes "no discount" as 0 as well as 1."""
    return factor if 0 < factor < 1 else 1
