"""Genius XML: a domain file, and a utility space for each profile."""

from pathlib import PurePath
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from negotiation.importing.found import Found, Profile, collect_issues, discount_or_none, number, steps
from parley.documents import DocumentError


def read_genius(files: dict[str, bytes]) -> Found:
    roots = {name: _parse(name, content) for name, content in files.items()}
    domains = [name for name, root in roots.items() if root.tag == "negotiation_template"]
    if len(domains) != 1:
        raise DocumentError(f"it needs one domain file, with <negotiation_template>, and has {len(domains)}.")
    where = domains[0]
    listed = ((_name(issue), _options(issue, where)) for issue in roots.pop(where).iter("issue"))
    issues = collect_issues(listed, where, profiles=len(roots))
    profiles = {PurePath(name).stem: _profile(root, name, len(roots)) for name, root in roots.items()}
    return Found(issues=issues, profiles=profiles)


def _parse(name: str, content: bytes) -> Element:
    try:
        return ElementTree.fromstring(content)
    except DefusedXmlException:
        raise DocumentError(f"{name}: it declares entities, which are not allowed. Remove them.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise DocumentError(f"{name}: this is not XML in UTF-8 or its declared encoding ({error}).") from None


def _name(issue: Element) -> str:
    return issue.get("name", "").strip()


def _kind(issue: Element) -> str:
    return (issue.get("type") or issue.get("vtype") or issue.get("etype") or "discrete").lower()


def _options(issue: Element, file: str) -> list[str]:
    where = f'{file}, issue "{_name(issue)}"'
    if _kind(issue) == "discrete":
        return [item.get("value", "").strip() for item in issue.findall("item")]
    if _kind(issue) == "integer":
        low, high = (number(issue.get(key), f"{where}, {key}") for key in ("lowerbound", "upperbound"))
        return steps(low, high, 1, where)
    raise DocumentError(f'{where}: its type is "{_kind(issue)}". Only discrete and integer issues are read.')


def _profile(root: Element, file: str, profiles: int) -> Profile:
    if root.tag != "utility_space":
        raise DocumentError(f"{file}: it is neither a Genius domain nor a utility space. Remove it.")
    if root.get("type") == "nonlinear" or root.find(".//hyperRectangle") is not None:
        raise DocumentError(f"{file}: its utility is nonlinear. Parley reads weighted sums only.")
    weights = {weight.get("index"): weight.get("value") for weight in root.iter("weight")}
    profile = Profile(
        reserved_value=_setting(root, "reservation", file),
        discount=discount_or_none(_setting(root, "discount_factor", file)),
    )
    listed = ((_name(issue), _options(issue, file)) for issue in root.iter("issue"))
    for issue, options in zip(
        root.iter("issue"), collect_issues(listed, file, profiles).values(), strict=True
    ):
        where = f'{file}, issue "{_name(issue)}"'
        if issue.get("index") in weights:
            profile.weights[_name(issue)] = number(weights[issue.get("index")], f"{where}, weight")
        scores = (
            _item_scores(issue, where) if _kind(issue) == "discrete" else _line(issue, len(options), where)
        )
        profile.scores[_name(issue)] = dict(zip(options, scores, strict=True))
    return profile


def _setting(root: Element, tag: str, file: str) -> float:
    element = root.find(f".//{tag}")
    return 0 if element is None else number(element.get("value"), f"{file}, {tag}")


def _item_scores(issue: Element, where: str) -> list[float]:
    """As Genius does, each evaluation is divided by the issue's largest."""
    evaluations = [number(item.get("evaluation"), f"{where}, evaluation") for item in issue.findall("item")]
    largest = max(evaluations, default=0)
    return [evaluation / largest if largest > 0 else 0 for evaluation in evaluations]


def _line(issue: Element, count: int, where: str) -> list[float]:
    """Genius measures from the lower bound, and keeps the result between 0 and 1."""
    evaluator = issue.find("evaluator")
    if evaluator is None or evaluator.get("ftype", "linear") != "linear":
        raise DocumentError(f"{where}: an integer issue needs a linear <evaluator>.")
    slope, offset = (number(evaluator.get(key), f"{where}, {key}") for key in ("slope", "offset"))
    return [min(1, max(0, offset + slope * distance)) for distance in range(count)]
