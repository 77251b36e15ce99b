"""A stop's questions, on a survey's page or under a round's brief."""

from random import Random
from typing import Any

from django.utils.datastructures import MultiValueDict

from studies.design.items import ItemKind
from studies.models import Answer
from studies.piping.showing import form_at, shown_items
from studies.step_kind import CurrentStep, FormData
from studies.surveys.forms import SurveyForm, bot_answer
from studies.surveys.scoring import is_correct, score_of


def questions_context(current: CurrentStep) -> dict[str, Any]:
    form = form_at(current, MultiValueDict(current.visit.draft))
    return {"questions": form.questions(with_errors=current.visit.shows_errors)}


def take_answers(current: CurrentStep, data: FormData) -> list[Answer] | None:
    """Store them, or keep them as a draft and return None if some cannot be used."""
    visit, form = current.visit, form_at(current, data)
    visit.draft, visit.shows_errors = form.as_draft(), not form.is_valid()
    if visit.shows_errors:
        return None
    visit.attempts += 1
    return Answer.objects.bulk_create(
        Answer(
            visit=visit,
            item=item.name,
            kind=item.kind,
            attempt=visit.attempts,
            value=value,
            score=score_of(item, value),
            is_correct=is_correct(item, value),
            place=place,
            option_order=form.orders.get(item.name),
        )
        for place, (item, value) in enumerate(form.answers(), 1)
    )


def is_inattentive(current: CurrentStep) -> bool:
    allowed = current.participant.design.rules.attention_failures_allowed
    checks = Answer.objects.filter(visit__participant=current.participant, kind=ItemKind.ATTENTION, attempt=1)
    return allowed is not None and checks.filter(is_correct=False).count() > allowed


def bot_answers(current: CurrentStep, rng: Random) -> dict[str, list[str]]:
    return {
        SurveyForm.field_name(index): bot_answer(item, rng) for index, item in enumerate(shown_items(current))
    }
