"""From a treatment to the setup of a session."""

from collections.abc import Iterator
from random import Random
from typing import Any

from negotiation.actions.sessions import check_setup
from negotiation.domains import domain_for
from negotiation.drawing import drawn, has_pool
from negotiation.setups import desk_problems, partner_problems
from negotiation.specs import PartnerSpec, SeatSetup, SessionSetup, Spec
from negotiation.tabs import first_layout, tools_by_name
from parley.commands import Refused
from parley.documents import DocumentError, parse
from studies.design.document import Design
from studies.design.treatment import ASSISTANT, DESK, PROACTIVE_EVENTS, ROUNDS, Treatment, settings_in
from support_agent.autopilot import can_write, installed_drivers, knows_enough, negotiator_named
from support_agent.specs import PANEL_KEY, SUPPORT_AGENT_DRIVER, AssistantSpec, PanelSetup

TRIED_DRAWS = 20


def role_in(treatment: Treatment, round_number: int | None) -> int:
    if treatment.role == "alternating":
        return ((round_number or 1) - 1) % 2
    return 0 if treatment.role == "first" else 1


def assistant_in(design: Design, treatment: Treatment) -> AssistantSpec | None:
    """The profile, with what the treatment overrides."""
    if treatment.assistant is None:
        return None
    overrides = _fields_for(AssistantSpec, ASSISTANT, design, treatment) | {
        "guard_reserved_value": treatment.guard
    }
    if treatment.proactive is not None:
        overrides |= {event: event in treatment.proactive for event in PROACTIVE_EVENTS}
    chosen = {name: value for name, value in overrides.items() if value is not None}
    return parse(
        AssistantSpec, design.materials.assistant[treatment.assistant].model_dump() | chosen, "assistant"
    )


def partner_in(design: Design, treatment: Treatment) -> PartnerSpec | None:
    partner = design.materials.partner.get(treatment.partner or "")
    if partner is None or treatment.partner_lines is None:
        return partner
    lines = [line.strip() for line in treatment.partner_lines.splitlines()]
    return parse(PartnerSpec, partner.model_dump() | {"messages": lines}, "The partner's messages")


def person_seat(design: Design, treatment: Treatment) -> SeatSetup:
    assistant, materials = assistant_in(design, treatment), design.materials
    panel = PanelSetup(
        assistant=assistant,
        starts_enabled=assistant is None or treatment.assistant_starts_on is not False,
        autopilot=materials.autopilot[treatment.autopilot] if treatment.autopilot else None,
    )
    return SeatSetup(
        **_fields_for(SeatSetup, DESK, design, treatment),
        panels={PANEL_KEY: panel.model_dump(mode="json")} if panel.assistant or panel.autopilot else {},
    )


def session_setup(
    design: Design,
    treatment: Treatment,
    people: dict[int, SeatSetup],
    role: int,
    rng: Random,
    opponent: PartnerSpec | None = None,
    **more: Any,
) -> SessionSetup:
    """The opponent, or else the treatment's partner, takes any other seat. `role` is the participant's."""
    partner = SeatSetup(partner=opponent or partner_in(design, treatment))
    movers = {"participant": role, "partner": 1 - role, "random": rng.randrange(2)}
    fields = _fields_for(SessionSetup, ROUNDS, design, treatment) | {
        "first_mover": movers[treatment.first_mover]
    }
    seats = (people.get(0, partner), people.get(1, partner))
    return SessionSetup(**fields | more, seats=seats, seed=rng.getrandbits(31))


def _fields_for(spec: type[Spec], section: str, design: Design, treatment: Treatment) -> dict[str, Any]:
    """The section's settings that `spec` has by the same name, with materials in place of their keys."""
    values = {name: getattr(treatment, name) for name in settings_in(section) if name in spec.model_fields}
    materials = dict(design.materials)
    return {name: materials[name][key] if key and name in materials else key for name, key in values.items()}


def as_played(design: Design, treatment: Treatment) -> Any:
    """Equal for two treatments that a participant could not tell apart."""
    try:
        seat = person_seat(design, treatment)
    except DocumentError:
        return treatment
    remembers = treatment.remembers and treatment.assistant is not None
    return seat, remembers, treatment.model_dump(exclude=set(settings_in(ASSISTANT)))


def setup_problems(
    design: Design, treatment: Treatment, opponent: PartnerSpec | None = None
) -> Iterator[str]:
    where = "in the study's settings, or in each level of a factor that varies it"
    missing = [
        name for name in ("scenario", *(() if opponent else ["partner"])) if getattr(treatment, name) is None
    ]
    for name in missing:
        yield f"There is no {name}. Choose one {where}."
    if treatment.n_steps is None and treatment.time_limit is None:
        yield "A round could go on for ever. Give it a step limit or a time limit."
    elif not missing:
        try:
            setup = session_setup(
                design, treatment, {0: person_seat(design, treatment)}, 0, Random(0), opponent
            )
            # A pool can change how many items there are, and so which scripted offers fit.
            for turn in range(TRIED_DRAWS if has_pool(setup.scenario) else 1):
                check_setup(setup.model_copy(update={"scenario": drawn(setup.scenario, "check", turn)}))
            yield from seat_problems(design, treatment)
        except (Refused, DocumentError) as error:
            yield str(error)


def seat_problems(design: Design, treatment: Treatment) -> Iterator[str]:
    """What the treatment promises a person, but their desk would not offer."""
    scenario = design.materials.scenario[treatment.scenario or ""]
    seat = person_seat(design, treatment)
    yield from desk_problems(scenario, seat)
    if treatment.protocol != "free_talk" and (treatment.least_messages or treatment.closing != "accept"):
        yield "Messages before a deal, and closing in private, need free talk. Choose that protocol."
    offered = {tab["name"] for tab in first_layout(seat, domain_for(scenario).features)}
    for name in treatment.tools or ():
        if name not in offered:
            title = tools_by_name()[name].title if name in tools_by_name() else name
            yield f'The tool "{title}" cannot be offered with this scenario and these settings. Untick it.'
    for event in set(treatment.proactive or ()) - PROACTIVE_EVENTS.keys():
        yield f'"{event}" is no occasion to speak up. Use: {", ".join(PROACTIVE_EVENTS)}.'
    assistant = design.materials.assistant.get(treatment.assistant or "")
    if treatment.remembers and assistant and assistant.model is None:
        yield "The rule-based coach cannot remember earlier rounds. Choose an assistant with a model."
    autopilot = design.materials.autopilot.get(treatment.autopilot or "")
    if autopilot is None or not autopilot.allowed or autopilot.agent:
        return
    if autopilot.driver == SUPPORT_AGENT_DRIVER and not treatment.assistant:
        yield f'The autopilot "{autopilot.name}" needs an assistant to drive it. Add one.'
    elif treatment.least_messages and not can_write(autopilot.driver):
        yield f"A deal needs messages, and {autopilot.driver} writes none. Choose a driver that talks."
    elif not knows_enough(autopilot.driver, seat, PanelSetup.model_validate(seat.panels[PANEL_KEY])):
        yield (
            f'The driver of the autopilot "{autopilot.name}" needs all of the payoffs. '
            "Let the assistant know them, or have a language model drive."
        )
    elif autopilot.driver != SUPPORT_AGENT_DRIVER and (
        autopilot.driver not in installed_drivers()
        or any(partner_problems(scenario, negotiator_named(autopilot.driver)))
    ):
        yield f'{autopilot.driver} cannot drive the autopilot in "{scenario.title}". Choose another driver.'
