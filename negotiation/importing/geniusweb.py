"""GeniusWeb JSON: a linear additive utility space for each profile, which carries its domain."""

from typing import Any

from pydantic import AliasChoices, BaseModel, Field, FiniteFloat

from negotiation.importing.found import (
    Found,
    Issues,
    Profile,
    collect_issues,
    label,
    match_files,
    number,
    read_each,
    steps,
)
from parley.documents import DocumentError, parse, read_json

SPACE = "LinearAdditiveUtilitySpace"


class Range(BaseModel):
    low: FiniteFloat
    high: FiniteFloat
    step: FiniteFloat


class ValueSet(BaseModel):
    values: list[str | float] = []
    range: Range | tuple[FiniteFloat, FiniteFloat, FiniteFloat] | None = None


class WebDomain(BaseModel):
    issues: dict[str, ValueSet] = Field(alias="issuesValues")


class Table(BaseModel):
    scores: dict[str, FiniteFloat] = Field(alias="valueUtilities")


class Line(BaseModel):
    low: FiniteFloat = Field(alias="lowValue")
    low_score: FiniteFloat = Field(alias="lowUtility")
    high: FiniteFloat = Field(alias="highValue")
    high_score: FiniteFloat = Field(alias="highUtility")

    def score(self, value: float) -> float:
        if not self.low <= value <= self.high:
            return 0
        return self.low_score + (self.high_score - self.low_score) * (value - self.low) / (
            self.high - self.low or 1
        )


class Utilities(BaseModel):
    table: Table | None = Field(
        None, validation_alias=AliasChoices("discreteutils", "DiscreteValueSetUtilities")
    )
    line: Line | None = Field(None, validation_alias=AliasChoices("numberutils", "NumberValueSetUtilities"))


class Bid(BaseModel):
    values: dict[str, str | float] = Field(alias="issuevalues")


class Space(BaseModel):
    domain: WebDomain
    utilities: dict[str, Utilities] = Field(alias="issueUtilities")
    weights: dict[str, FiniteFloat] = Field(alias="issueWeights")
    reservation: Bid | None = Field(None, alias="reservationBid")


def read_geniusweb(files: dict[str, bytes]) -> Found:
    faults: dict[str, str] = {}
    spaces = {name: space for name, space in read_each(files, _space, faults).items() if space}
    if not spaces and not faults:
        raise DocumentError(f"no JSON file in it holds a {SPACE}.")
    carried = read_each(spaces, lambda space, name: _issues(space.domain, name, len(spaces)), faults)
    domains: dict[str, Issues] = {}
    for name, issues in carried.items():
        if not any(_are_alike(issues, other) for other in domains.values()):
            domains[name] = issues

    def profile(space: Space, issues: Issues, name: str) -> Profile:
        if not _are_alike(issues, carried[name]):
            raise DocumentError(f"{name}: its domain differs from the others'.")
        return _profile(space, issues, name)

    return match_files(domains, {name: spaces[name] for name in carried}, profile, faults)


def _space(content: bytes, name: str) -> Space | None:
    """A domain's own file gives nothing, since each profile carries it."""
    document: Any = read_json(content, name)
    keys = list(document) if isinstance(document, dict) else []
    if SPACE in keys:
        return parse(Space, document[SPACE], name)
    if len(keys) == 1 and keys != ["issuesValues"]:
        raise DocumentError(f'{name}: its type is "{keys[0][:60]}". Only a {SPACE} is read.')
    return None


def _are_alike(one: Issues, other: Issues) -> bool:
    return one.keys() == other.keys() and all(set(one[issue]) == set(other[issue]) for issue in one)


def _issues(domain: WebDomain, file: str, profiles: int) -> Issues:
    def options(name: str, values: ValueSet) -> list[str]:
        if values.range is None:
            return [label(value) for value in values.values]
        low, high, step = dict(values.range).values() if isinstance(values.range, Range) else values.range
        return steps(low, high, step, f'{file}, issue "{name}"')

    listed = ((name, options(name, values)) for name, values in domain.issues.items())
    return collect_issues(listed, file, profiles)


def _profile(space: Space, issues: Issues, file: str) -> Profile:
    profile = Profile(weights=space.weights)
    for issue, utilities in space.utilities.items():
        if utilities.table:
            profile.scores[issue] = {label(value): score for value, score in utilities.table.scores.items()}
        elif line := utilities.line:
            where = f'{file}, issue "{issue}"'
            profile.scores[issue] = {o: line.score(number(o, where)) for o in issues.get(issue, [])}
    for issue, value in space.reservation.values.items() if space.reservation else ():
        if label(value) not in profile.scores.get(issue, {}):
            raise DocumentError(f'{file}, reservationBid: "{value}" is not an option for "{issue}".')
        profile.reserved_value += space.weights.get(issue, 0) * profile.scores[issue][label(value)]
    return profile
