"""Genius XML: a domain file, and a utility space for each profile."""

from typing import Any

from negotiation.importing.found import (
    Found,
    Issues,
    Profile,
    collect_issues,
    discount_or_none,
    match_files,
    number,
    read_each,
    steps,
)
from negotiation.importing.lenient_xml import read_xml
from parley.documents import DocumentError

Element = Any


def read_genius(files: dict[str, bytes]) -> Found:
    faults: dict[str, str] = {}
    roots = read_each(files, read_xml, faults)
    templates = {name: root for name, root in roots.items() if root.tag == "negotiation_template"}
    spaces = {name: root for name, root in roots.items() if name not in templates}
    if not templates:
        raise DocumentError(
            " ".join([*faults.values()][:1]) or "it needs a domain file, with <negotiation_template>."
        )
    pairings = len(templates) * len(spaces)
    domains = read_each(templates, lambda root, name: _issues(root, name, pairings), faults)
    found = match_files(domains, spaces, lambda root, _, name: _profile(root, name, pairings), faults)
    found.ceiling = 1
    for group in found.groups:
        texts = [text for issue, options in group.issues.items() for text in (issue, *options)]
        if damaged := [f'"{text}"' for text in texts if "\ufffd" in text]:
            found.notes.append(
                f"{group.file} is not UTF-8, so characters are lost in {', '.join(damaged[:10])}"
                f"{'…' if len(damaged) > 10 else ''}. Retype them, or save the files as UTF-8."
            )
    return found


def _issues(root: Element, file: str, profiles: int) -> Issues:
    return collect_issues(((_name(i), _options(i, file)) for i in root.iter("issue")), file, profiles)


def _name(issue: Element) -> str:
    return issue.get("name", "").strip()


def _kind(issue: Element) -> str:
    return (issue.get("type") or issue.get("vtype") or issue.get("etype") or "discrete").lower()


def _options(issue: Element, file: str) -> list[str]:
    where = f'{file}, issue "{_name(issue)}"'
    if _kind(issue) == "discrete":
        return [item.get("value", "").strip() for item in issue.findall("item")]
    if _kind(issue) == "integer":
        bounds = issue if "lowerbound" in issue.attrib else next(issue.iter("range"), issue)
        low, high = (number(bounds.get(key), f"{where}, {key}") for key in ("lowerbound", "upperbound"))
        return steps(low, high, 1, where)
    raise DocumentError(f'{where}: its type is "{_kind(issue)}". Only discrete and integer issues are read.')


def _profile(root: Element, file: str, profiles: int) -> Profile:
    if root.tag != "utility_space":
        raise DocumentError(f"{file}: it is neither a Genius domain nor a utility space.")
    if root.get("type") == "nonlinear" or root.find(".//hyperRectangle") is not None:
        raise DocumentError(f"{file}: its utility is nonlinear. Parley reads weighted sums only.")
    weights = {weight.get("index"): weight.get("value") for weight in root.iter("weight")}
    profile = Profile(
        reserved_value=_setting(root, "reservation", file),
        discount=discount_or_none(_setting(root, "discount_factor", file)),
    )
    for issue, options in zip(root.iter("issue"), _issues(root, file, profiles).values(), strict=True):
        where = f'{file}, issue "{_name(issue)}"'
        if issue.get("index") in weights:
            profile.weights[_name(issue)] = number(weights[issue.get("index")], f"{where}, weight")
        scores = _item_scores(issue, where) if _kind(issue) == "discrete" else _line(issue, options, where)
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


def _line(issue: Element, options: list[str], where: str) -> list[float]:
    """Genius measures from the lower bound, and keeps the result between 0 and 1."""
    evaluator = issue.find("evaluator")
    if evaluator is None or evaluator.get("ftype", "linear") != "linear":
        raise DocumentError(f"{where}: an integer issue needs a linear <evaluator>.")
    if "parameter1" in evaluator.attrib and "slope" not in evaluator.attrib:
        # Older files give a line over the value itself.
        slope, at_zero = (
            number(evaluator.get(key), f"{where}, {key}") for key in ("parameter1", "parameter0")
        )
        offset = at_zero + slope * float(options[0])
    else:
        slope, offset = (number(evaluator.get(key), f"{where}, {key}") for key in ("slope", "offset"))
    return [min(1, max(0, offset + slope * distance)) for distance in range(len(options))]
