"""Scale scores, which go beside the participant or beside the round that they are about."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from studies.design.document import StepSpec, Timing
from studies.design.items import ItemKind, ItemSpec
from studies.exports.selection import Batch, Selection
from studies.exports.tables import Column
from studies.models import Participant
from studies.step_kind import kind_of
from studies.surveys.scoring import scale_scores


def is_asked_each_round(step: StepSpec) -> bool:
    return step.timing != Timing.ONCE or kind_of(step).has_rounds


def scoring_of(item: ItemSpec) -> str:
    if item.kind == ItemKind.ALLOCATION:
        return "The SVO angle in degrees, if all were answered, of"
    return (
        "The sum of the scores, if all were answered, of"
        if item.summed
        else "The mean score of those answered among"
    )


def scores_of(batch: Batch, participant: Participant) -> dict[int | None, dict[str, float]]:
    """By the position of the round that they were asked around, and under None those asked once."""
    steps = {step.name: step for step in participant.design.steps}
    scores: dict[int | None, dict[str, float]] = defaultdict(dict)
    for visit in batch.visits[participant.pk].values():
        last_try = {answer.item: answer.score for answer in batch.answers[visit.pk]}
        scores[visit.round_position] |= scale_scores(steps[visit.step].items, last_try)
    return scores


def scale_columns(selection: Selection, *, each_round: bool) -> list[Column]:
    """They read `scales` of the row's subject."""
    members: dict[str, dict[str, None]] = defaultdict(dict)
    scorings = {}
    for version in selection.versions.values():
        for step in version.design.steps:
            for item in step.items:
                if item.scale and is_asked_each_round(step) == each_round:
                    members[item.scale][item.name + (" (reversed)" if item.reverse else "")] = None
                    scorings[item.scale] = scoring_of(item)

    def score(scale: str) -> Callable[[Any], float | None]:
        return lambda subject: subject.scales.get(scale)

    return [
        Column(
            f"scale_{scale}",
            "number",
            f"{scorings[scale]}: {', '.join(items)}.",
            score(scale),
        )
        for scale, items in members.items()
    ]
