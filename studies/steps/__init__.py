"""The kinds of step. To add one, write a `StepKind` in a file of its own and list it here."""

from studies.design.document import StepSpec
from studies.prolific.bonus_step import BonusStep
from studies.steps.base import StepKind
from studies.steps.comprehension import Comprehension
from studies.steps.consent import Consent
from studies.steps.debrief import Debrief
from studies.steps.instructions import Instructions
from studies.steps.lobby import Lobby
from studies.steps.pair import Pair
from studies.steps.practice import Practice
from studies.steps.room import Room
from studies.steps.rounds import Rounds
from studies.steps.survey import Survey

KINDS: dict[str, StepKind] = {
    kind.name: kind
    for kind in [
        Consent(),
        Instructions(),
        BonusStep(),
        Comprehension(),
        Survey(),
        Practice(),
        Rounds(),
        Lobby(),
        Pair(),
        Room(),
        Debrief(),
    ]
}


def kind_of(step: StepSpec) -> StepKind:
    return KINDS[step.kind]
