"""Two Bambons, one against the other."""

from collections.abc import Iterator

from odrl.bargaining.bambon import Bambon
from odrl.policies.model import Document


def exchange(first: Bambon, second: Bambon) -> Iterator[tuple[Bambon, Document]]:
    """Each move and who made it. The last is an `odrl:Agreement`, or `NegotiationInfeasible` is raised."""
    offer = first.opening_offer()
    yield first, offer
    while True:
        for agent in (second, first):
            signals, offer = agent.observe(offer)
            yield agent, offer
            if signals is not None:
                return
