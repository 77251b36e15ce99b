"""Which conditions belong to a group, which to a seat, and who may therefore be matched."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from random import Random
from typing import Any

from studies.design.conditions import Levels, crossed, orders
from studies.design.document import Design, FactorSpec, StepSpec
from studies.design.panels import names_in
from studies.design.treatment import ROUNDS, settings_in
from studies.lobby.options import LOBBY, LobbyOptions
from studies.models import Participant
from studies.step_kind import kind_of

# The settings that cannot differ between two people at one desk.
SHARED_SETTINGS = set(settings_in(ROUNDS))


class GroupFactors:
    """A study's factors, as one of its lobbies treats them."""

    def __init__(self, design: Design, lobby: StepSpec) -> None:
        self.design, self.lobby, self.options = design, lobby, LobbyOptions(**lobby.options)
        index = design.steps.index(lobby)
        self.earlier = design.steps[:index]
        self.earlier_rounds = [step for step in self.earlier if kind_of(step).has_rounds]
        self.meetings = []
        for step in design.steps[index + 1 :]:
            if step.kind == LOBBY and step.only_for in ({}, lobby.only_for):
                break
            if kind_of(step).needs_group:
                self.meetings.append(step)
        self.meetings_with_rounds = [step for step in self.meetings if kind_of(step).has_rounds]

    @cached_property
    def shared(self) -> list[FactorSpec]:
        named = names_in(self.options.group_factors)
        return [factor for factor in self.design.factors if factor.name in named or self._shapes(factor)]

    def pool_of(self, participant: Participant) -> dict[str, Any]:
        """The shared conditions that they have met already, and so must be matched on."""
        return self._shared_part(participant.cell, participant.order, is_met=True)

    def draw(self, used: list[dict[str, Any]], rng: Random) -> dict[str, Any]:
        """The least used of the shared conditions that nobody has met yet."""
        choices = {
            json.dumps(self._shared_part(cell, order, is_met=False), sort_keys=True)
            for cell in crossed(self.design, within=False)
            for order in orders(self.design)
        }
        counts = Counter(json.dumps(condition, sort_keys=True) for condition in used)
        fewest = min(counts[choice] for choice in choices)
        return json.loads(rng.choice(sorted(choice for choice in choices if counts[choice] == fewest)))

    def deal(self, rng: Random) -> list[Levels]:
        """For each seat, a level of each dealt factor. No level repeats until all have been dealt."""
        seats: list[Levels] = [{} for _ in range(self.options.size)]
        for factor in self.design.factors:
            if factor.name in names_in(self.options.seat_factors):
                deck = rng.sample(factor.levels, len(factor.levels))
                for index, levels in enumerate(rng.sample(seats, len(seats))):
                    levels[factor.name] = deck[index % len(deck)].name
        return seats

    def problems(self) -> Iterator[str]:
        known, dealt = {f.name: f for f in self.design.factors}, names_in(self.options.seat_factors)
        for name in [*names_in(self.options.group_factors), *dealt]:
            if name not in known:
                yield f'"{name}" is no factor of this study. It has: {", ".join(known) or "none"}.'
        for factor in (known[name] for name in dealt if name in known):
            cannot = f'The factor "{factor.name}" cannot be dealt over the seats'
            if factor in self.shared:
                yield f"{cannot}, since a group shares it."
            elif factor.within:
                yield f"{cannot}, since it varies within participants."
            elif self._is_met(factor):
                yield f"{cannot}, since people meet it before this lobby. Move the lobby up."

    def _shared_part(self, cell: Levels, order: list[Levels], *, is_met: bool) -> dict[str, Any]:
        between = (f.name for f in self.shared if not f.within and self._is_met(f) == is_met)
        part: dict[str, Any] = {"cell": {name: cell[name] for name in between}}
        # One order covers all the within-participant factors, so sharing one of them shares it.
        order_is_met = any(self._is_met(factor) for factor in self.design.factors if factor.within)
        if any(factor.within for factor in self.shared) and order_is_met == is_met:
            part["order"] = order
        return part

    def _shapes(self, factor: FactorSpec) -> bool:
        varied = _varied_by(factor) & SHARED_SETTINGS
        return any(factor.name in step.only_for for step in self.meetings) or any(
            varied - step.changes.keys() for step in self.meetings_with_rounds
        )

    def _is_met(self, factor: FactorSpec) -> bool:
        parts = [self.lobby, *self.earlier, *(item for step in self.earlier for item in step.items)]
        # An earlier round's prompts can hold its level, as a step's texts can.
        written = [self.lobby, *self.earlier, *([self.design.materials] if self.earlier_rounds else [])]
        return (
            any(factor.name in part.only_for for part in parts)  # type: ignore[attr-defined]
            or any(f"factor.{factor.name}" in each.model_dump_json() for each in written)
            or any(_varied_by(factor) - step.changes.keys() for step in self.earlier_rounds)
            or any(step.kind == LOBBY and not step.only_for for step in self.earlier)
        )


def _varied_by(factor: FactorSpec) -> set[str]:
    return {name for level in factor.levels for name in level.changes}
