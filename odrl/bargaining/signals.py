"""Context and severity: how alike two offers are, rule by rule."""

from statistics import fmean, quantiles

from odrl.bargaining.issues import Issue, RuleKey

Signals = dict[tuple[str, str], tuple[float, float]]


def signals(rules: list[RuleKey], distances: dict[Issue, float]) -> Signals:
    """(context, severity) for each (rule type, action), from the dissimilarity on each issue."""
    by_rule: dict[tuple[str, str], list[float]] = {(key.kind, key.action): [] for key in rules}
    for issue, distance in distances.items():
        by_rule.get((issue.rule.kind, issue.rule.action), []).append(distance)
    return {name: context_and_severity(found) for name, found in by_rule.items()}


def context_and_severity(distances: list[float]) -> tuple[float, float]:
    if not distances:
        return 1.0, 0.0
    tail = quantiles(distances, n=20, method="inclusive")[-1] if len(distances) > 1 else distances[0]
    return 1 - fmean(distances), 0.7 * max(distances) + 0.3 * tail
