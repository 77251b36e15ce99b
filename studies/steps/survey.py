from collections.abc import Iterable
from random import Random
from typing import TYPE_CHECKING, Any

from django.utils.datastructures import MultiValueDict

from studies.design.document import Design
from studies.design.items import ItemKind
from studies.models import Answer
from studies.steps.base import FormData, Go, Place, StepKind, Verdict
from studies.surveys.forms import SurveyForm, bot_answer
from studies.surveys.scoring import is_correct, score_of
from studies.ways_out import WayOut

if TYPE_CHECKING:
    from studies.design.plan import Stop


class Survey(StepKind):
    name = "survey"
    label = "Survey"
    description = "A page of questions, once or around each round."
    default_title = "A few questions"
    template = "studies/steps/survey.html"
    has_items = True
    may_repeat = True

    def problems(self, design: Design, stop: "Stop") -> Iterable[str]:
        if not stop.step.items:
            yield "It has no questions. Add some, or delete the step."

    def context(self, place: Place) -> dict[str, Any]:
        form = SurveyForm(place.stop.items, MultiValueDict(place.visit.draft))
        return {"questions": form.questions(with_errors=place.visit.shows_errors)}

    def settle(self, place: Place) -> Verdict:
        return Go.STAY if place.stop.items else Go.NEXT

    def submit(self, place: Place, data: FormData) -> Verdict:
        visit, form = place.visit, SurveyForm(place.stop.items, data)
        visit.draft, visit.shows_errors = form.as_draft(), not form.is_valid()
        if visit.shows_errors:
            return Go.STAY
        visit.attempts += 1
        answers = Answer.objects.bulk_create(
            Answer(
                visit=visit,
                item=item.name,
                kind=item.kind,
                attempt=visit.attempts,
                value=value,
                score=score_of(item, value),
                is_correct=is_correct(item, value),
            )
            for item, value in form.answers()
        )
        return WayOut.FAILED_ATTENTION if _is_inattentive(place) else self.judge(place, answers)

    def judge(self, place: Place, answers: list[Answer]) -> Verdict:
        return Go.NEXT

    def bot_turn(self, place: Place, rng: Random) -> dict[str, list[str]]:
        return {
            SurveyForm.field_name(index): bot_answer(item, rng) for index, item in enumerate(place.stop.items)
        }


def _is_inattentive(place: Place) -> bool:
    allowed = place.participant.design.rules.attention_failures_allowed
    checks = Answer.objects.filter(visit__participant=place.participant, kind=ItemKind.ATTENTION, attempt=1)
    return allowed is not None and checks.filter(is_correct=False).count() > allowed
