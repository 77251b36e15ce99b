"""Certifies a scenario from its four documents alone."""

from typing import NamedTuple

from odrl.bargaining.feasibility import find_clashes
from odrl.checking import Reading, explain_hard_violations
from odrl.outcomes.space import LawfulGrid, ODRLOutcomeSpace
from odrl.policies.model import Document, Policy
from odrl.scenarios import Scenario


class Certificate(NamedTuple):
    witness: Document | None
    """A contract on the grid that is lawful for both sides."""
    clashes: tuple[str, ...] = ()
    """Where there is no witness, the issues on which no contract, on the grid or off it, can be lawful."""


def certify(scenario: Scenario, reading: Reading) -> Certificate | None:
    """None if neither can be shown, as when the lawful window falls between two levels of the grid."""
    space = ODRLOutcomeSpace(scenario.provider, scenario.consumer)
    grid = LawfulGrid.of_both(space, scenario.hard_provider, scenario.hard_consumer, reading)
    levels = [grid.levels(index) for index in range(len(space.dimensions))]
    if levels and all(levels) and (found := grid.nearest(tuple(each[len(each) // 2] for each in levels))):
        witness = space.to_odrl(found, agreed=True)
        if not faults_of(witness, scenario, reading):
            return Certificate(witness)
    clashes = find_clashes(scenario.hard_provider, scenario.hard_consumer, reading)
    return Certificate(None, clashes) if clashes else None


def faults_of(witness: Document | Policy, scenario: Scenario, reading: Reading) -> list[str]:
    """Why a contract is no witness."""
    return [
        *explain_hard_violations(witness, scenario.hard_provider, "assigner", reading),
        *explain_hard_violations(witness, scenario.hard_consumer, "assignee", reading),
    ]
