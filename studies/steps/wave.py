"""A pause of hours or days between two parts of a study."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from pydantic import field_validator

from negotiation.specs import Spec
from studies.actions.timeouts import queue_idle_check
from studies.design.document import Design, StepSpec
from studies.design.fields import declare
from studies.design.panels import MAX_LINK_LENGTH, checked_link
from studies.design.plan import PlannedStep
from studies.exit_statuses import ExitStatus
from studies.lobby.options import LOBBY
from studies.models import Participant, Visit
from studies.step_kind import CurrentStep, FormData, StepKind, Transition, Verdict, kind_of

MAX_HOURS = 24 * 366


class WaveOptions(Spec):
    opens_after_hours: float = declare(
        24.0, "opens after (hours)", "From when a person reaches this step.", ge=0, le=MAX_HOURS
    )
    open_for_hours: float = declare(
        168.0,
        "stays open for (hours)",
        "Whoever has not come back by then has timed out.",
        ge=1,
        le=MAX_HOURS,
    )
    redirect: str = declare(
        "",
        "link for those who wait",
        "Such as the panel's credit for the part before. It can hold {{id}} and {{return_link}}.",
        max_length=MAX_LINK_LENGTH,
    )

    @field_validator("redirect")
    @classmethod
    def is_a_link(cls, link: str) -> str:
        return link and checked_link(link)


def opening_times(visit: Visit, step: StepSpec) -> tuple[datetime, datetime]:
    options = WaveOptions(**step.options)
    opens = visit.started_at + timedelta(hours=options.opens_after_hours)
    return opens, opens + timedelta(hours=options.open_for_hours)


def waves_reached(participant: Participant) -> list[Visit]:
    names = [step.name for step in participant.design.steps if step.kind == Wave.name]
    return list(participant.visits.filter(step__in=names)) if names else []


class Wave(StepKind):
    name = "wave"
    label = "Next wave"
    description = "The steps after it open later. People keep their condition, and come back from any device."
    default_title = "Until next time"
    template = "studies/steps/wave.html"
    Options = WaveOptions
    may_be_skipped = True
    own_variables = ("return_link",)

    def summary(self, options: dict[str, Any]) -> list[str]:
        wave = WaveOptions(**options)
        return [f"opens after {wave.opens_after_hours:g} h", f"for {wave.open_for_hours:g} h"]

    def texts(self, step: StepSpec) -> list[str]:
        return [WaveOptions(**step.options).redirect]

    def problems(self, design: Design, planned: PlannedStep) -> Iterable[str]:
        later = design.steps[design.steps.index(planned.step) + 1 :]
        grouped = [step for step in later if step.kind == LOBBY or kind_of(step).needs_group]
        if not later:
            yield "Nothing comes after it. Add the steps of the next wave."
        elif grouped and grouped[0].kind != LOBBY:
            yield "A group's members come back at different times. Add a lobby after it."

    def context(self, current: CurrentStep) -> dict[str, Any]:
        opens, closes = opening_times(current.visit, current.step)
        return {"opens": opens, "closes": closes, "is_open": bool(current.visit.attempts)}

    def settle(self, current: CurrentStep) -> Verdict:
        participant, visit, now = current.participant, current.visit, timezone.now()
        opens, closes = opening_times(visit, current.step)
        if participant.kept_until is None or participant.kept_until < closes:
            participant.kept_until = closes
            participant.save(update_fields=["kept_until"])
        if now >= participant.kept_until:
            return ExitStatus.TIMED_OUT
        if now >= opens and not visit.attempts:
            # A page that is open sees its turn change, and reloads.
            visit.attempts = 1
            visit.save(update_fields=["attempts"])
        return Transition.STAY

    def submit(self, current: CurrentStep, data: FormData) -> Verdict:
        participant = current.participant
        if not (current.visit.attempts or participant.is_test):
            return Transition.STAY
        participant.kept_until = None
        participant.save(update_fields=["kept_until"])
        if participant.pilot_id is None:
            queue_idle_check(participant, timezone.now())
        return Transition.NEXT
