from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from pydantic import Field

from negotiation.specs import Spec
from studies.design.document import Design
from studies.models import Answer
from studies.steps.base import AFTER_PREPARING, Go, Place, Verdict
from studies.steps.instructions import Instructions
from studies.steps.survey import Survey
from studies.ways_out import WayOut

if TYPE_CHECKING:
    from studies.design.plan import Stop

MAX_TRIES = 20


class ComprehensionOptions(Spec):
    tries: int = Field(default=2, ge=1, le=MAX_TRIES)


class Comprehension(Survey):
    name = "comprehension"
    label = "Comprehension check"
    description = "Questions with correct answers, and some tries. The instructions stay in reach."
    default_title = "Check your understanding"
    template = "studies/steps/comprehension.html"
    Options = ComprehensionOptions
    may_repeat = False
    goes_before = AFTER_PREPARING

    def option_fields(self, user: User) -> dict[str, forms.Field]:
        help_text = "Whoever has a wrong answer at the last try leaves the study."
        return {"tries": forms.IntegerField(min_value=1, max_value=MAX_TRIES, help_text=help_text)}

    def summary(self, options: dict[str, Any]) -> list[str]:
        return [f"tries: {ComprehensionOptions(**options).tries}"]

    def problems(self, design: Design, stop: "Stop") -> Iterable[str]:
        yield from super().problems(design, stop)
        for item in stop.items:
            if not item.correct:
                yield f'The question "{item.name}" has no correct answer. Give it one.'

    def context(self, place: Place) -> dict[str, Any]:
        context, visit = super().context(place), place.visit
        wrong = {answer.item for answer in visit.answers.filter(attempt=visit.attempts, is_correct=False)}
        for question in context["questions"]:
            if question.item.name in wrong and not question.error:
                question.error = _("Your last answer was not correct.")
        earlier = (stop.step for stop in place.participant.plan[: visit.position])
        return context | {
            "instructions": {step.name: step for step in earlier if step.kind == Instructions.name}.values(),
            "tries_left": self._tries_left(place),
        }

    def judge(self, place: Place, answers: list[Answer]) -> Verdict:
        if all(answer.is_correct for answer in answers):
            return Go.NEXT
        return Go.STAY if self._tries_left(place) else WayOut.FAILED_CHECK

    def _tries_left(self, place: Place) -> int:
        return ComprehensionOptions(**place.step.options).tries - place.visit.attempts
