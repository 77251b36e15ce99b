"""NegMAS YAML: an outcome space, and a utility function for each profile. Types come from the lists here."""

import math
from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, FiniteFloat

from negotiation.importing.found import Found, Profile, collect_issues, discount_or_none, label, number, steps
from parley.documents import DocumentError, parse, read_yaml

# NegMAS writes a type by its short or its dotted name.
Short = BeforeValidator(lambda name: str(name).rpartition(".")[2])
Scalar = bool | int | float | str


class NegmasIssue(BaseModel):
    type: Annotated[
        Literal["ContiguousIssue", "DiscreteCardinalIssue", "DiscreteOrdinalIssue", "CategoricalIssue"], Short
    ]
    name: str
    values: list[Scalar] | int


class OutcomeSpace(BaseModel):
    issues: list[NegmasIssue]


class ValueFunction(BaseModel):
    type: Annotated[Literal["TableFun", "AffineFun", "LinearFun", "IdentityFun", "ConstFun"], Short]
    mapping: dict[Scalar, FiniteFloat] = {}
    slope: FiniteFloat = 1
    bias: FiniteFloat = 0

    def scores(self, options: list[str], where: str) -> dict[str, float]:
        if self.type == "TableFun":
            return {label(value): score for value, score in self.mapping.items()}
        if self.type == "ConstFun":
            return dict.fromkeys(options, self.bias)
        return {option: self.bias + self.slope * number(option, where) for option in options}


class Additive(BaseModel):
    type: Annotated[Literal["LinearAdditiveUtilityFunction"], Short]
    values: list[ValueFunction] | dict[str, ValueFunction]
    weights: list[FiniteFloat] | dict[str, FiniteFloat] | None = None
    bias: Literal[0] = 0
    reserved_value: float | None = None


class Discounted(BaseModel):
    ufun: Additive
    discount: FiniteFloat | None = None
    reserved_value: float | None = None


def read_negmas(files: dict[str, bytes]) -> Found:
    documents = {name: read_yaml(content, name) for name, content in files.items()}
    for name, document in documents.items():
        if not isinstance(document, dict):
            raise DocumentError(f"{name}: it is neither an outcome space nor a utility function.")
    spaces = [
        name for name, document in documents.items() if "issues" in document and "values" not in document
    ]
    if len(spaces) != 1:
        raise DocumentError(f"it needs one file that lists the `issues`, and has {len(spaces)}.")
    where = spaces[0]
    listed = parse(OutcomeSpace, documents.pop(where), where).issues
    issues = collect_issues(((issue.name, _options(issue, where)) for issue in listed), where, len(documents))
    return Found(
        issues=issues, profiles={PurePath(n).stem: _profile(d, issues, n) for n, d in documents.items()}
    )


def _options(issue: NegmasIssue, file: str) -> list[str]:
    where = f'{file}, issue "{issue.name}"'
    if isinstance(issue.values, int):
        return steps(0, number(issue.values, where) - 1, 1, where)
    if issue.type != "ContiguousIssue":
        return [label(value) for value in issue.values]
    if len(issue.values) != 2:
        raise DocumentError(f"{where}: a ContiguousIssue lists its lowest and highest value.")
    return steps(number(issue.values[0], where), number(issue.values[1], where), 1, where)


def _profile(document: dict[str, Any], issues: dict[str, list[str]], file: str) -> Profile:
    is_discounted = str(document.get("type")).endswith("ExpDiscountedUFun")
    outer = (
        parse(Discounted, document, file)
        if is_discounted
        else Discounted(ufun=parse(Additive, document, file))
    )
    utility = outer.ufun
    functions = _by_issue(utility.values, issues, f"{file}, values")
    # NegMAS writes "no reserved value" as minus infinity.
    reserved = [
        v for v in (outer.reserved_value, utility.reserved_value) if v is not None and math.isfinite(v)
    ]
    return Profile(
        weights=_by_issue(utility.weights or [1] * len(issues), issues, f"{file}, weights"),
        scores={i: f.scores(issues.get(i, []), f'{file}, issue "{i}"') for i, f in functions.items()},
        reserved_value=reserved[0] if reserved else 0,
        discount=discount_or_none(outer.discount or 1),
    )


def _by_issue(
    entries: list[Any] | dict[str, Any], issues: dict[str, list[str]], where: str
) -> dict[str, Any]:
    if isinstance(entries, dict):
        return entries
    if len(entries) != len(issues):
        raise DocumentError(f"{where}: there are {len(entries)} for {len(issues)} issues.")
    return dict(zip(issues, entries, strict=True))
