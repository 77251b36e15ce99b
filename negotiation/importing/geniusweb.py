"""GeniusWeb JSON: a linear additive utility space for each profile, which carries its domain."""

from pathlib import PurePath
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, FiniteFloat

from negotiation.importing.found import Found, Profile, collect_issues, label, number, steps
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
    spaces = {}
    for name, content in files.items():
        document: Any = read_json(content, name)
        keys = list(document) if isinstance(document, dict) else []
        if SPACE in keys:
            spaces[name] = parse(Space, document[SPACE], name)
        elif len(keys) == 1 and keys != ["issuesValues"]:
            raise DocumentError(f'{name}: its type is "{keys[0][:60]}". Only a {SPACE} is read.')
    if not spaces:
        raise DocumentError(f"no JSON file in it holds a {SPACE}.")
    first = next(iter(spaces))
    issues = _issues(spaces[first].domain, first, len(spaces))
    for name, space in spaces.items():
        if {i: set(o) for i, o in _issues(space.domain, name, len(spaces)).items()} != {
            i: set(o) for i, o in issues.items()
        }:
            raise DocumentError(f"{name}: its domain differs from that of {first}.")
    return Found(
        issues=issues, profiles={PurePath(n).stem: _profile(s, issues, n) for n, s in spaces.items()}
    )


def _issues(domain: WebDomain, file: str, profiles: int) -> dict[str, list[str]]:
    def options(name: str, values: ValueSet) -> list[str]:
        if values.range is None:
            return [label(value) for value in values.values]
        low, high, step = dict(values.range).values() if isinstance(values.range, Range) else values.range
        return steps(low, high, step, f'{file}, issue "{name}"')

    listed = ((name, options(name, values)) for name, values in domain.issues.items())
    return collect_issues(listed, file, profiles)


def _profile(space: Space, issues: dict[str, list[str]], file: str) -> Profile:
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
