"""What any of the readers finds in a folder: issues, and two or more profiles."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, TypeVar

from pydantic import BaseModel

from negotiation.domains import domain_for
from negotiation.domains.additive import MAX_ISSUES, MAX_OPTIONS
from negotiation.specs import ScenarioSpec
from parley.documents import DocumentError, parse

# A range of options takes a few bytes to write, and a score for each of them in every profile to hold.
MAX_SCORES = 200_000
# Weights that add up to 1 are often written with six digits.
ROUNDING = 1e-5
MOST_FAULTS = 3


# The options of each issue.
Issues = dict[str, list[str]]
Content = TypeVar("Content")
Reading = TypeVar("Reading")


class Profile(BaseModel):
    weights: dict[str, float] = {}
    # By issue, then by option.
    scores: dict[str, dict[str, float]] = {}
    reserved_value: float = 0
    discount: float = 1

    def check(self, issues: Issues, stem: str) -> None:
        if unknown := self.scores.keys() - issues.keys():
            raise DocumentError(f'{stem} values "{min(unknown)}", which is not an issue of the domain.')
        for issue, options in issues.items():
            if issue not in self.weights or issue not in self.scores:
                raise DocumentError(f'{stem} has no weight or no values for the issue "{issue}".')
            if missing := [option for option in options if option not in self.scores[issue]]:
                raise DocumentError(f'{stem}, issue "{issue}": the option "{missing[0]}" has no value.')

    def best(self, issues: Issues) -> float:
        return sum(max(self.weights[i] * self.scores[i][o] for o in options) for i, options in issues.items())


class Group(BaseModel):
    """A domain, and the two or more profiles that fit it, by the stems of their files."""

    file: str
    issues: Issues
    profiles: dict[str, Profile]


class Found(BaseModel):
    title: str = ""
    story: str = ""
    descriptions: dict[str, str] = {}
    groups: list[Group]
    ceiling: float | None = None
    # What was left out or read with a loss. Whoever imports must be told.
    notes: list[str] = []

    @property
    def issues(self) -> Issues:
        return self.groups[0].issues

    @property
    def profiles(self) -> dict[str, Profile]:
        return {stem: one for group in self.groups for stem, one in group.profiles.items()}

    def group_of(self, *stems: str) -> Group:
        for group in self.groups:
            if group.profiles.keys() >= set(stems):
                return group
        together = "; ".join(", ".join(group.profiles) for group in self.groups)
        raise DocumentError(f"{self.title}: those are for different domains. These go together: {together}.")

    def spec(self, stems: Sequence[str]) -> ScenarioSpec:
        """The scenario between two of the profiles."""
        if len(stems) != 2 or stems[0] == stems[1] or set(stems) - self.profiles.keys():
            raise DocumentError(f"{self.title}: choose two different profiles of {', '.join(self.profiles)}.")
        group = self.group_of(*stems)
        profiles = [group.profiles[stem] for stem in stems]
        roles = [
            {
                "name": role_name(stem, group.profiles),
                "reserved_value": one.reserved_value,
                "discount": one.discount,
            }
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
            for issue, options in group.issues.items()
        ]
        terms: dict[str, Any] = {"issues": issues}
        if self.ceiling and any(one.best(group.issues) > self.ceiling + ROUNDING for one in profiles):
            terms["ceiling"] = self.ceiling
        document = {"title": self.title, "story": self.story, "roles": roles, "terms": terms}
        spec = parse(ScenarioSpec, document, self.title)
        domain_for(spec)
        return spec


def role_name(stem: str, stems: Collection[str]) -> str:
    """ItexvsCypress_Itex is "Itex", and Coffee_util1 is "Side 1"."""
    prefixes = (stem[: gap.end()] for gap in re.finditer(r"[_\- ]|^", stem))
    shared = max((p for p in prefixes if all(other.startswith(p) for other in stems)), key=len)
    numbered = re.fullmatch(r"(.*?)(\d+)", stem)
    if numbered and all(other.startswith(numbered[1]) for other in stems):
        return f"Side {numbered[2]}"
    name = stem.removeprefix(shared).replace("_", " ").strip() or stem
    return name[:1].upper() + name[1:]


def read_each(
    files: Mapping[str, Content], read: Callable[[Content, str], Reading], faults: dict[str, str]
) -> dict[str, Reading]:
    """What can be read of each file. `faults` gets the first reason for each of the others."""
    readings = {}
    for name, content in files.items():
        try:
            readings[name] = read(content, name)
        except DocumentError as error:
            faults.setdefault(name, str(error))
    return readings


def match_files(
    domains: Mapping[str, Issues],
    profiles: Mapping[str, Content],
    read_profile: Callable[[Content, Issues, str], Profile],
    faults: dict[str, str],
) -> Found:
    """Puts each domain with the profiles that fit it, and names the files that are left over."""
    groups: list[Group] = []
    # A profile also fits a domain that lacks some of its options, so the fuller domain goes first.
    for file, issues in sorted(domains.items(), key=lambda entry: -sum(map(len, entry[1].values()))):

        def fitted(content: Content, name: str, issues: Issues = issues) -> Profile:
            profile = read_profile(content, issues, name)
            profile.check(issues, PurePath(name).stem)
            return profile

        fitting = {PurePath(name).stem: one for name, one in read_each(profiles, fitted, faults).items()}
        if len(fitting) >= 2 and not any(fitting.keys() <= group.profiles.keys() for group in groups):
            groups.append(Group(file=file, issues=issues, profiles=fitting))
    if not groups:
        lack = f"it has {len(profiles)} profile(s), and a negotiation needs two."
        raise DocumentError(" ".join(list(faults.values())[:MOST_FAULTS]) or lack)
    found = Found(groups=groups)
    used = {*(group.file for group in groups), *(n for n in profiles if PurePath(n).stem in found.profiles)}
    for name in sorted({*domains, *profiles, *faults} - used):
        reason = faults.get(name, f"The profiles are played on {groups[0].file}." if name in domains else "")
        found.notes.append(f"Left out {name}. {reason or 'No other profile shares its domain.'}")
    return found


def collect_issues(issues: Iterable[tuple[str, list[str]]], where: str, profiles: int) -> Issues:
    collected: Issues = {}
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
