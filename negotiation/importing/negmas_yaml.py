"""NegMAS YAML: an outcome space, and a utility function for each profile. Types come from the lists here."""

import math
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, FiniteFloat

from negotiation.importing.found import (
    Found,
    Issues,
    Profile,
    collect_issues,
    discount_or_none,
    label,
    match_files,
    number,
    read_each,
    steps,
)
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
    """The affine and linear kinds weigh the issues' own numbers, and so have no `values`."""

    type: Annotated[
        Literal["LinearAdditiveUtilityFunction", "AffineUtilityFunction", "LinearUtilityFunction"], Short
    ]
    values: list[ValueFunction] | dict[str, ValueFunction] | None = None
    weights: list[FiniteFloat] | dict[str, FiniteFloat] | None = None
    bias: FiniteFloat = 0
    reserved_value: float | None = None


class Discounted(BaseModel):
    ufun: Additive
    discount: FiniteFloat | None = None
    reserved_value: float | None = None


def read_negmas(files: dict[str, bytes]) -> Found:
    faults: dict[str, str] = {}
    documents = read_each(files, _document, faults)
    spaces = {name: document for name, document in documents.items() if _is_outcome_space(document)}
    functions = {name: document for name, document in documents.items() if name not in spaces}
    if not spaces:
        raise DocumentError(" ".join([*faults.values()][:1]) or "it needs a file that lists the `issues`.")

    def issues(document: dict[str, Any], file: str) -> Issues:
        listed = ((issue.name, _options(issue, file)) for issue in parse(OutcomeSpace, document, file).issues)
        return collect_issues(listed, file, len(spaces) * len(functions))

    return match_files(read_each(spaces, issues, faults), functions, _profile, faults)


def _document(content: bytes, name: str) -> dict[str, Any]:
    if not isinstance(document := read_yaml(content, name), dict):
        raise DocumentError(f"{name}: it is neither an outcome space nor a utility function.")
    return document


def _is_outcome_space(document: dict[str, Any]) -> bool:
    return "issues" in document and not document.keys() & {"values", "weights", "ufun"}


def _options(issue: NegmasIssue, file: str) -> list[str]:
    where = f'{file}, issue "{issue.name}"'
    if isinstance(issue.values, int):
        return steps(0, number(issue.values, where) - 1, 1, where)
    if issue.type != "ContiguousIssue":
        return [label(value) for value in issue.values]
    if len(issue.values) != 2:
        raise DocumentError(f"{where}: a ContiguousIssue lists its lowest and highest value.")
    return steps(number(issue.values[0], where), number(issue.values[1], where), 1, where)


def _profile(document: dict[str, Any], issues: Issues, file: str) -> Profile:
    is_discounted = str(document.get("type")).endswith("ExpDiscountedUFun")
    outer = (
        parse(Discounted, document, file)
        if is_discounted
        else Discounted(ufun=parse(Additive, document, file))
    )
    utility = outer.ufun
    if utility.values is None and utility.type == "LinearAdditiveUtilityFunction":
        raise DocumentError(f"{file}: it has no `values`.")
    identities = [ValueFunction(type="IdentityFun")] * len(issues)
    functions = _by_issue(utility.values or identities, issues, f"{file}, values")
    # NegMAS writes "no reserved value" as minus infinity.
    reserved = [
        v for v in (outer.reserved_value, utility.reserved_value) if v is not None and math.isfinite(v)
    ]
    profile = Profile(
        weights=_by_issue(utility.weights or [1] * len(issues), issues, f"{file}, weights"),
        scores={i: f.scores(issues.get(i, []), f'{file}, issue "{i}"') for i, f in functions.items()},
        reserved_value=reserved[0] if reserved else 0,
        discount=discount_or_none(outer.discount or 1),
    )
    if utility.bias:
        _add_bias(profile, utility.bias, file)
    return profile


def _add_bias(profile: Profile, bias: float, file: str) -> None:
    """A constant is a part of every option of one issue."""
    issue = next((issue for issue in profile.scores if profile.weights.get(issue)), None)
    if issue is None:
        raise DocumentError(f"{file}: every weight is 0, so no outcome is better than another.")
    share = bias / profile.weights[issue]
    profile.scores[issue] = {option: score + share for option, score in profile.scores[issue].items()}


def _by_issue(entries: list[Any] | dict[str, Any], issues: Issues, where: str) -> dict[str, Any]:
    if isinstance(entries, dict):
        return entries
    if len(entries) != len(issues):
        raise DocumentError(f"{where}: there are {len(entries)} for {len(issues)} issues.")
    return dict(zip(issues, entries, strict=True))
