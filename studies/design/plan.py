"""The pages and rounds that one participant goes through, in order."""

from dataclasses import dataclass

from studies.design.conditions import Levels, applies
from studies.design.document import Design, StepSpec, Timing
from studies.design.items import ItemSpec
from studies.design.kinds import installed_kinds


@dataclass(frozen=True)
class PlannedStep:
    """One showing of a step."""

    step: StepSpec
    # The cell's levels, and in or around a counted round also those that vary within the participant.
    levels: Levels
    # Counted rounds are numbered from 1 through the whole study, and share it with the pages around them.
    round_number: int | None = None
    # Where in the plan the round is that this stop is, precedes or follows.
    round_position: int | None = None

    @property
    def items(self) -> list[ItemSpec]:
        return [item for item in self.step.items if applies(item.only_for, self.levels)]


def counted_rounds(design: Design, cell: Levels) -> int:
    steps = (
        step
        for step in design.steps
        if installed_kinds()[step.kind].is_counted and applies(step.only_for, cell)
    )
    return sum(installed_kinds()[step.kind].rounds(step) for step in steps)


def plan_for(design: Design, cell: Levels, order: list[Levels]) -> list[PlannedStep]:
    """The counted rounds are split into equal blocks, one for each condition of `order`."""
    total, played = counted_rounds(design, cell), 0
    plan: list[PlannedStep] = []
    for index, step in enumerate(design.steps):
        kind = installed_kinds()[step.kind]
        if step.timing != Timing.ONCE or not applies(step.only_for, cell):
            continue
        if not kind.has_rounds:
            plan.append(PlannedStep(step, cell))
            continue
        before = _attached(design.steps[:index][::-1], Timing.BEFORE_EACH_ROUND, cell)[::-1]
        after = _attached(design.steps[index + 1 :], Timing.AFTER_EACH_ROUND, cell)
        for _ in range(kind.rounds(step)):
            levels = cell | order[played * len(order) // total] if kind.is_counted else cell
            played += kind.is_counted
            shown = [page for page in (*before, step, *after) if applies(page.only_for, levels)]
            position = len(plan) + shown.index(step)
            plan += [
                PlannedStep(page, levels, played if kind.is_counted else None, position) for page in shown
            ]
    return plan


def _attached(neighbours: tuple[StepSpec, ...], timing: Timing, cell: Levels) -> list[StepSpec]:
    """The steps with this timing, up to the nearest other step with rounds that the cell plays."""
    found = []
    for step in neighbours:
        if installed_kinds()[step.kind].has_rounds and applies(step.only_for, cell):
            break
        if step.timing == timing:
            found.append(step)
    return found
