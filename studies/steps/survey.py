from collections.abc import Iterable
from random import Random
from typing import Any

from negotiation.specs import Spec
from studies.design.document import Design
from studies.design.fields import declare_later
from studies.design.plan import PlannedStep
from studies.exit_statuses import ExitStatus
from studies.models import Answer
from studies.piping.showing import shown_items
from studies.step_kind import CurrentStep, FormData, StepKind, Transition, Verdict
from studies.steps.asking import bot_answers, is_inattentive, questions_context, take_answers


class SurveyOptions(Spec):
    shuffle: bool = declare_later(False, "shuffle the questions", "Each person's order is exported.")
    matrix: bool = declare_later(
        False, "show as a matrix", "Likert items with the same options share a table. A phone lists them."
    )


class Survey(StepKind):
    name = "survey"
    label = "Survey"
    description = "A page of questions, once or around each round."
    default_title = "A few questions"
    template = "studies/steps/survey.html"
    Options = SurveyOptions
    has_items = True
    may_repeat = True
    may_be_skipped = True

    def problems(self, design: Design, planned: PlannedStep) -> Iterable[str]:
        if not planned.step.items:
            yield "It has no questions. Add some, or delete the step."

    def context(self, current: CurrentStep) -> dict[str, Any]:
        return questions_context(current)

    def settle(self, current: CurrentStep) -> Verdict:
        return Transition.STAY if shown_items(current) else Transition.NEXT

    def submit(self, current: CurrentStep, data: FormData) -> Verdict:
        if (answers := take_answers(current, data)) is None:
            return Transition.STAY
        return ExitStatus.FAILED_ATTENTION if is_inattentive(current) else self.judge(current, answers)

    def judge(self, current: CurrentStep, answers: list[Answer]) -> Verdict:
        return Transition.NEXT

    def bot_turn(self, current: CurrentStep, rng: Random) -> dict[str, list[str]]:
        return bot_answers(current, rng)
