from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext as _

from studies.design.document import Design
from studies.design.fields import declare
from studies.design.plan import PlannedStep
from studies.exit_statuses import ExitStatus
from studies.models import Answer
from studies.step_kind import AFTER_PREPARING, CurrentStep, Transition, Verdict
from studies.steps.survey import Survey, SurveyOptions
from studies.steps.texts import Instructions

MAX_TRIES = 20


class ComprehensionOptions(SurveyOptions):
    tries: int = declare(
        2, "tries", "Whoever has a wrong answer at the last try leaves the study.", ge=1, le=MAX_TRIES
    )


class Comprehension(Survey):
    name = "comprehension"
    label = "Comprehension check"
    description = "Questions with correct answers, and some tries. The instructions stay in reach."
    default_title = "Check your understanding"
    template = "studies/steps/comprehension.html"
    Options = ComprehensionOptions
    may_repeat = False
    goes_before = AFTER_PREPARING

    def summary(self, options: dict[str, Any]) -> list[str]:
        return [f"tries: {ComprehensionOptions(**options).tries}"]

    def problems(self, design: Design, planned: PlannedStep) -> Iterable[str]:
        yield from super().problems(design, planned)
        for item in planned.items:
            if not item.correct:
                yield f'The question "{item.name}" has no correct answer. Give it one.'
            if not item.required:
                yield f'Whoever skipped the optional question "{item.name}" would fail. Make it required.'

    def context(self, current: CurrentStep) -> dict[str, Any]:
        context, visit = super().context(current), current.visit
        wrong = {answer.item for answer in visit.answers.filter(attempt=visit.attempts, is_correct=False)}
        for question in context["questions"]:
            if question.item.name in wrong and not question.error:
                question.error = _("Your last answer was not correct.")
        seen = current.participant.visits.values_list("position", flat=True)
        earlier = (current.participant.plan[position].step for position in seen)
        return context | {
            "instructions": {step.name: step for step in earlier if step.kind == Instructions.name}.values(),
            "tries_left": self._tries_left(current),
        }

    def judge(self, current: CurrentStep, answers: list[Answer]) -> Verdict:
        if all(answer.is_correct for answer in answers):
            return Transition.NEXT
        return Transition.STAY if self._tries_left(current) else ExitStatus.FAILED_CHECK

    def _tries_left(self, current: CurrentStep) -> int:
        return ComprehensionOptions(**current.step.options).tries - current.visit.attempts
