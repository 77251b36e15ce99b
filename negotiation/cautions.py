"""What a researcher should know about a scenario that is valid, and may not be what they meant."""

import math

from negotiation.domains import domain_for
from negotiation.domains.additive import MAX_LISTABLE
from negotiation.domains.base import Feature
from negotiation.models import Partner
from negotiation.points import points
from negotiation.specs import ScenarioSpec
from negotiation.strategies import OUTSIDE, SCRIPT, all_strategies


def cautions(spec: ScenarioSpec) -> list[str]:
    domain = domain_for(spec)
    found: list[str] = []
    if Feature.TABLE not in domain.features:
        return found
    for role, about in enumerate(spec.roles):
        best = domain.utility_range(role)[1]
        if not (domain.scale.is_native or 0.5 <= best <= 1.005):
            found.append(
                f"The best deal is worth {points(best)} points to {about.name}, and that is what people will "
                "see. Weights are points, and are not rescaled: make them add up to 100 for the usual scale."
            )
        if about.reserved_value > best:
            found.append(f"Every deal is worse for {about.name} than their reserved value.")
    if domain.ceiling is not None:
        found.append(
            f"Its weights add up to more than {points(domain.ceiling)} points. As in Genius, "
            "an outcome is worth at most that."
        )
    if Feature.LISTABLE not in domain.features:
        able = [
            strategy.name
            for strategy in all_strategies()
            if strategy.name not in (SCRIPT, OUTSIDE) and strategy.can_play(spec, domain.features)
        ]
        partners = "Only an LLM partner or a person can play it."
        if not Partner.objects.filter(strategy__in=able).exists():
            partners = (
                "No partner here can play it: add an LLM partner, have two people play, or cut options."
            )
        size = math.prod(len(issue.values) for issue in domain.issues)
        found.append(f"It has {size:,} outcomes, and NegMAS's partners take {MAX_LISTABLE:,}. {partners}")
    return found
