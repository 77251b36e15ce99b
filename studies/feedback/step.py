from collections.abc import Iterable
from datetime import timedelta
from random import Random
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import F
from django.utils import timezone

from parley.documents import DocumentError
from parley.llm.models import LanguageModel
from studies.design.conditions import applies
from studies.design.document import Design, StepSpec, Timing
from studies.design.plan import PlannedStep
from studies.feedback.actions import begin, write_by_rules
from studies.feedback.options import FeedbackOptions
from studies.feedback.review import PlayedRound
from studies.models import Feedback, Visit
from studies.step_kind import CurrentStep, FormData, StepKind, Transition, Verdict, kind_of

LONGEST_WAIT = timedelta(minutes=4)


class FeedbackStep(StepKind):
    name = "feedback"
    label = "Feedback"
    description = (
        "A model, or fixed rules, reads the preparation and the transcript of the round before, and comments."
    )
    default_title = "Your feedback"
    template = "studies/steps/feedback.html"
    Options = FeedbackOptions
    may_repeat = True
    may_be_skipped = True

    def option_fields(self, user: User) -> dict[str, forms.Field]:
        models = [
            ("", "None: fixed rules, which need no key"),
            *LanguageModel.objects.values_list("pk", "name"),
        ]
        return {
            "model": forms.TypedChoiceField(choices=models, coerce=int, empty_value=None, required=False),
            "prompt": forms.CharField(
                widget=forms.Textarea({"rows": 5}),
                max_length=20_000,
                required=False,
                help_text="For a model. Parley adds the brief, the preparation and the transcript.",
            ),
            **super().option_fields(user),
        }

    def summary(self, options: dict[str, Any]) -> list[str]:
        model = LanguageModel.objects.filter(pk=options["model"]).first()
        return [
            f"by {model or 'rules'}",
            "on turns and the whole" if options["comments_on_turns"] else "on the whole",
        ]

    def freeze_options(self, options: dict[str, Any]) -> dict[str, Any]:
        model = LanguageModel.objects.filter(pk=options["model"]).first()
        if options["model"] and model is None:
            raise DocumentError(
                "The model of one of its feedback steps was deleted. Choose another in that step."
            )
        return options | {"model": model and model.freeze()}

    def thaw_options(self, options: dict[str, Any], user: User | None) -> dict[str, Any]:
        return options | {
            "model": options["model"] and LanguageModel.objects.get(name=options["model"]["name"]).pk
        }

    def texts(self, step: StepSpec) -> list[str]:
        return [FeedbackOptions(**step.options).prompt]

    def problems(self, design: Design, planned: PlannedStep) -> Iterable[str]:
        earlier = design.steps[: design.steps.index(planned.step)]
        follows = any(kind_of(step).has_rounds and applies(step.only_for, planned.levels) for step in earlier)
        if planned.step.timing == Timing.BEFORE_EACH_ROUND or not follows:
            yield "Feedback is about a round that is over. Put it after one."

    def context(self, current: CurrentStep) -> dict[str, Any]:
        feedback = current.visit.feedback
        if feedback.written_at is None:
            return {"pulse_ms": 1500}
        played = PlayedRound(feedback.played)
        turns = [
            {
                "move": move,
                "is_own": played.is_own(move),
                "terms": played.view.describe(move.offer) if move.offer else [],
                "comment": feedback.comments.get(str(move.number)),
            }
            for move in (played.moves if current.step.options["comments_on_turns"] else ())
        ]
        return {"feedback": feedback, "turns": turns, "partner": played.view.partner_name}

    def settle(self, current: CurrentStep) -> Verdict:
        if current.visit.attempts:
            return Transition.STAY
        if (feedback := Feedback.objects.filter(visit=current.visit).first()) is None:
            if (played := _round_to_review(current)) is None:
                return Transition.NEXT
            begin(current, played)
        elif timezone.now() - current.visit.started_at > LONGEST_WAIT:
            write_by_rules(current, feedback, "The model's answer took too long.")
        return Transition.STAY

    def submit(self, current: CurrentStep, data: FormData) -> Verdict:
        return Transition.NEXT if current.visit.attempts else Transition.STAY

    def bot_turn(self, current: CurrentStep, rng: Random) -> dict[str, list[str]] | None:
        return {} if current.visit.attempts else None


def _round_to_review(current: CurrentStep) -> Visit | None:
    """The last that they reached. One that has had its feedback does not stand in for a skipped one."""
    person, here = current.participant, current.visit.position
    visit = person.visits.filter(position__lt=here, round_position=F("position")).last()
    if visit is None or visit.session is None or visit.session.is_interrupted:
        return None
    meant = max(place for place, planned in enumerate(person.plan[:here]) if planned.round_position == place)
    return None if Feedback.objects.filter(played=visit, visit__position__lt=meant).exists() else visit
