"""What a person's own answers add to the setup of their round."""

from typing import Any

from negotiation.models import Seat, Session
from negotiation.panels import Panel
from negotiation.specs import SeatSetup, SessionSetup
from parley.live.actions import ERASED
from parley.llm.models import LLMCall
from parley.people.scopes import within
from studies.design.variables import fill
from studies.models import Feedback, Visit
from studies.models.record import FEEDBACK_PURPOSE
from studies.piping.values import Variables, filled_prompt, of_answer
from studies.setups import person_seat
from studies.step_kind import CurrentStep, stop_at
from studies.steps.memory import memory_of
from support_agent.specs import PANEL_KEY

NOTES = "preparation"


def own_seat(current: CurrentStep) -> SeatSetup:
    seat = person_seat(current.participant.design, current.treatment)
    if assistant := _assistant_in(seat.panels):
        assistant["system_prompt"] = filled_prompt(assistant["system_prompt"], _values(current))
        if current.treatment.remembers:
            assistant["system_prompt"] = f"{assistant['system_prompt']}\n\n{memory_of(current)}".strip()
    if current.step.options.get("answers_in_sight"):
        seat.panels[NOTES] = {"visit": current.visit.pk}
    return seat


def with_partner_told(setup: SessionSetup, current: CurrentStep) -> SessionSetup:
    """With the variables in the partner's prompt filled in."""

    def told(seat: SeatSetup) -> SeatSetup:
        if seat.partner is None:
            return seat
        prompt = filled_prompt(seat.partner.prompt, _values(current))
        return seat.model_copy(update={"partner": seat.partner.model_copy(update={"prompt": prompt})})

    return setup.model_copy(update={"seats": tuple(map(told, setup.seats))})


def erase_traces(session: Session, role: int) -> None:
    """Their answers may be in a prompt, and their words in the other's feedback. Needs the session's lock."""
    if session.moves.filter(role=role).exclude(message="").exists():
        Feedback.objects.filter(played__session=session, author=Feedback.Author.MODEL).update(
            summary=ERASED, comments={}
        )
        others = session.seats.get(role=1 - role).ownership.scope
        LLMCall.objects.filter(within(others), purpose=FEEDBACK_PURPOSE).update(reply={})
    if assistant := _assistant_in(session.frozen_setup["seats"][role]["panels"]):
        assistant["system_prompt"] = ""
        session.save(update_fields=["frozen_setup"])


def preparation_of(visit: Visit) -> list[tuple[str, str]]:
    """Each question under the round's brief that was answered, with its answer."""
    current = stop_at(visit.participant, visit.position, visit)
    values, items = Variables(visit.participant, current), {item.name: item for item in current.step.items}
    return [
        (fill(items[answer.item].text, values), of_answer(items[answer.item], answer.value, values).text)
        for answer in visit.answers.all()
        if answer.value is not None
    ]


class PreparationPanel(Panel):
    """Keeps a person's preparation in sight at the desk."""

    template = "studies/steps/notes.html"
    module = "studies/notes.js"

    def state(self, seat: Seat) -> dict[str, Any]:
        visit = Visit.objects.filter(pk=seat.setup.panels[NOTES]["visit"]).first()
        return {NOTES: [list(note) for note in preparation_of(visit)] if visit else []}


def _assistant_in(panels: dict[str, Any]) -> dict[str, Any] | None:
    return panels.get(PANEL_KEY, {}).get("assistant")


def _values(current: CurrentStep) -> Variables:
    return Variables(current.participant, current, with_own_answers=True)
