"""From a treatment to the setup of a session."""

from collections.abc import Iterator
from random import Random
from typing import Any

from negotiation.actions.sessions import check_setup
from negotiation.domains import domain_for
from negotiation.partners.strategies import strategy_named
from negotiation.specs import SeatSetup, SessionSetup
from negotiation.tools.registry import first_layout, tools_by_name
from parley.commands import Refused
from parley.documents import DocumentError, parse
from studies.design.document import Design
from studies.design.treatment import Treatment
from support_agent.autopilot import installed_drivers, negotiator_named
from support_agent.specs import PANEL_KEY, SUPPORT_AGENT_DRIVER, AssistantSpec, PanelSetup

PROACTIVE_EVENTS = {
    "on_negotiation_started": "When the negotiation starts",
    "on_action_requested": "At each of the participant's turns",
}


def role_in(treatment: Treatment, round_number: int | None) -> int:
    if treatment.role == "alternating":
        return ((round_number or 1) - 1) % 2
    return 0 if treatment.role == "first" else 1


def assistant_in(design: Design, treatment: Treatment) -> AssistantSpec | None:
    """The profile, with what the treatment overrides."""
    if treatment.assistant is None:
        return None
    overrides: dict[str, Any] = {
        "autonomy": treatment.autonomy,
        "capabilities": treatment.capabilities,
        "guard_reserved_value": treatment.guard,
    }
    if treatment.proactive is not None:
        overrides |= {event: event in treatment.proactive for event in PROACTIVE_EVENTS}
    chosen = {name: value for name, value in overrides.items() if value is not None}
    return parse(
        AssistantSpec, design.materials.assistant[treatment.assistant].model_dump() | chosen, "assistant"
    )


def person_seat(design: Design, treatment: Treatment) -> SeatSetup:
    assistant, materials = assistant_in(design, treatment), design.materials
    panel = PanelSetup(
        assistant=assistant,
        starts_enabled=assistant is None or treatment.assistant_starts_on is not False,
        autopilot=materials.autopilot[treatment.autopilot] if treatment.autopilot else None,
    )
    return SeatSetup(
        view=treatment.view,
        may_switch_view=treatment.may_switch_view,
        tools=treatment.tools,
        generator=materials.generator[treatment.generator] if treatment.generator else None,
        panels={PANEL_KEY: panel.model_dump(mode="json")} if panel.assistant or panel.autopilot else {},
    )


def session_setup(
    design: Design,
    treatment: Treatment,
    role: int,
    rng: Random,
    *,
    is_practice: bool = False,
    next_url: str = "/",
) -> SessionSetup:
    """A participant in this role, against the treatment's partner."""
    person = person_seat(design, treatment)
    partner = SeatSetup(partner=design.materials.partner[treatment.partner or ""])
    first_mover = {"participant": role, "partner": 1 - role, "random": rng.randrange(2)}[
        treatment.first_mover
    ]
    return SessionSetup(
        scenario=design.materials.scenario[treatment.scenario or ""],
        seats=(partner, person) if role else (person, partner),
        first_mover=1 if first_mover else 0,
        n_steps=treatment.n_steps,
        time_limit=treatment.time_limit,
        is_practice=is_practice,
        seed=rng.getrandbits(31),
        next_url=next_url,
    )


def as_played(design: Design, treatment: Treatment) -> Any:
    """Equal for two treatments that a participant could not tell apart."""
    try:
        seat = person_seat(design, treatment)
    except DocumentError:
        return treatment
    in_seat = {"assistant", "assistant_starts_on", "autonomy", "capabilities", "proactive", "guard"}
    return seat, treatment.model_dump(exclude=in_seat)


def setup_problems(design: Design, treatment: Treatment) -> Iterator[str]:
    where = "in the study's settings, or in each level of a factor that varies it"
    missing = [name for name in ("scenario", "partner") if getattr(treatment, name) is None]
    for name in missing:
        yield f"There is no {name}. Choose one {where}."
    if treatment.n_steps is None and treatment.time_limit is None:
        yield "A round could go on for ever. Give it a step limit or a time limit."
    elif not missing:
        try:
            check_setup(session_setup(design, treatment, 0, Random(0)))
            yield from seat_problems(design, treatment)
        except (Refused, DocumentError) as error:
            yield str(error)


def seat_problems(design: Design, treatment: Treatment) -> Iterator[str]:
    """What the treatment promises a person, but their desk would not offer."""
    scenario = design.materials.scenario[treatment.scenario or ""]
    offered = {
        tab["name"] for tab in first_layout(person_seat(design, treatment), domain_for(scenario).features)
    }
    for name in treatment.tools or ():
        if name not in offered:
            title = tools_by_name()[name].title if name in tools_by_name() else name
            yield f'The tool "{title}" cannot be offered with this scenario and these settings. Untick it.'
    for event in set(treatment.proactive or ()) - PROACTIVE_EVENTS.keys():
        yield f'"{event}" is no occasion to speak up. Use: {", ".join(PROACTIVE_EVENTS)}.'
    autopilot = design.materials.autopilot.get(treatment.autopilot or "")
    if autopilot is None or not autopilot.allowed:
        return
    if autopilot.driver == SUPPORT_AGENT_DRIVER:
        if not treatment.assistant:
            yield f'The autopilot "{autopilot.name}" needs an assistant to drive it. Add one.'
    elif autopilot.driver not in installed_drivers() or not strategy_named(
        negotiator_named(autopilot.driver).strategy
    ).can_play(scenario, domain_for(scenario).features):
        yield f'{autopilot.driver} cannot drive the autopilot in "{scenario.title}". Choose another driver.'
