"""The settings of a round, any of which a factor or a step can change."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from negotiation.specs import MAX_LEAST_MESSAGES, MAX_SECONDS, MAX_STEPS, SeatSetup, Spec
from negotiation.tabs import tools_by_name
from studies.design.fields import Choices, declare, declared
from support_agent.capabilities import Capability

ROUNDS, ASSISTANT, DESK = SECTIONS = ("Rounds", "Assistant and autopilot", "Desk")
KNOWLEDGE = {
    "weights": "How much each issue matters",
    "values": "How the options of each issue rank",
    "reserved_value": "The reserved value",
}
AS_IN_PROFILE = {None: "As in the profile"}
PROACTIVE_EVENTS = {
    "on_negotiation_started": "When the negotiation starts",
    "on_action_requested": "At each of the participant's turns",
}


def _tools() -> Choices:
    staff, person = SeatSetup(is_staff=True), SeatSetup()
    offered = (tool for tool in tools_by_name().values() if tool.suits(person) or not tool.suits(staff))
    return {None: "Those of the view", **{tool.name: str(tool.title) for tool in offered}}


class Treatment(Spec):
    """Each setting is declared here alone. Its default must keep what studies did without it.

    By its section and name it sets a field of the `SessionSetup`, the `AssistantSpec` or the `SeatSetup`.
    """

    scenario: str | None = declare(None, "scenario", section=ROUNDS, refers_to="negotiation.Scenario")
    role: Literal["first", "second", "alternating"] = declare(
        "first",
        "participant's role",
        choices={
            "first": "The scenario's first role",
            "second": "The scenario's second role",
            "alternating": "Alternating, from the first",
        },
        section=ROUNDS,
    )
    partner: str | None = declare(None, "partner", section=ROUNDS, refers_to="negotiation.Partner")
    partner_lines: str | None = declare(
        None,
        "partner's messages",
        "A line for each of its offers, in place of its script's messages. An empty line says nothing.",
        section=ROUNDS,
        max_length=20_000,
    )
    protocol: Literal["alternating", "free_talk"] = declare(
        "alternating",
        "protocol",
        choices={
            "alternating": "Offers in turn",
            "free_talk": "Free talk: either side may write or offer at any time",
        },
        section=ROUNDS,
    )
    least_messages: int = declare(
        0,
        "messages before a deal",
        "In free talk, by both sides together.",
        section=ROUNDS,
        ge=0,
        le=MAX_LEAST_MESSAGES,
    )
    closing: Literal["accept", "private_entry"] = declare(
        "accept",
        "closing",
        choices={
            "accept": "One side accepts the other's offer",
            "private_entry": "In free talk, both enter the deal in private",
        },
        section=ROUNDS,
    )
    first_mover: Literal["participant", "partner", "random"] = declare(
        "participant",
        "first mover",
        choices={"participant": "The participant", "partner": "The partner", "random": "Drawn each round"},
        section=ROUNDS,
    )
    n_steps: int | None = declare(
        10,
        "step limit",
        "The most offers that each side can make. Empty for no limit.",
        section=ROUNDS,
        ge=1,
        le=MAX_STEPS,
    )
    time_limit: int | None = declare(
        600, "time limit", "Seconds for a round. Empty for no limit.", section=ROUNDS, ge=1, le=MAX_SECONDS
    )

    view: Literal["simple", "full"] = declare(
        "simple", "view", choices={"simple": "Simple", "full": "Full"}, section=DESK
    )
    may_switch_view: bool = declare(False, "may switch the view", section=DESK)
    tools: tuple[str, ...] | None = declare(None, "tools", choices=_tools, section=DESK)
    generator: str | None = declare(
        None, "offer generator", section=DESK, refers_to="negotiation.OfferGenerator"
    )

    starting_draft: Literal["best", "empty"] = declare(
        "best",
        "starting draft",
        "A draft that starts at the best deal anchors the first offer.",
        {"empty": "Empty", "best": "The participant's best deal"},
        section=DESK,
    )
    hides_option_points: bool = declare(
        False, "hide the options' points", "In the editor, and in the table of preferences.", section=DESK
    )
    hides_total: bool = declare(False, "hide each offer's total", section=DESK)
    hides_no_deal: bool = declare(False, "hide the comparison with no deal", section=DESK)
    hides_steps: bool = declare(False, "hide the steps left", section=DESK)
    person_knows: tuple[Literal["weights", "values", "reserved_value"], ...] | None = declare(
        None, "what the participant knows", choices={None: "Everything", **KNOWLEDGE}, section=DESK
    )
    assistant_knows: tuple[Literal["weights", "values", "reserved_value", "brief"], ...] | None = declare(
        None,
        "what the assistant knows",
        "It always has the scenario's brief for the assistant.",
        {None: "What the desk shows", **KNOWLEDGE, "brief": "The participant's brief"},
        section=DESK,
    )

    assistant: str | None = declare(
        None, "assistant", section=ASSISTANT, refers_to="support_agent.AssistantProfile"
    )
    assistant_starts_on: bool | None = declare(
        None,
        "assistant's switch",
        "The participant can switch it either way. It usually starts on.",
        {None: "As usual", True: "Starts on", False: "Starts off"},
        section=ASSISTANT,
    )
    autonomy: Literal["suggest", "semi", "full"] | None = declare(
        None,
        "autonomy",
        choices={
            **AS_IN_PROFILE,
            "suggest": "Suggest: the participant makes every move",
            "semi": "Semi: it sends offers, and asks before accepting or ending",
            "full": "Full: it makes any move",
        },
        section=ASSISTANT,
    )
    capabilities: tuple[str, ...] | None = declare(
        None,
        "capabilities",
        choices={**AS_IN_PROFILE, **{each.value: each.replace("_", " ").capitalize() for each in Capability}},
        section=ASSISTANT,
    )
    proactive: tuple[str, ...] | None = declare(
        None,
        "proactivity",
        "When the assistant speaks up unasked. Tick none for never.",
        {**AS_IN_PROFILE, **PROACTIVE_EVENTS},
        section=ASSISTANT,
    )
    guard: bool | None = declare(
        None,
        "reserved-value guard",
        "Stops the assistant from offering or accepting less than the reserved value unasked.",
        {**AS_IN_PROFILE, True: "On", False: "Off"},
        section=ASSISTANT,
    )
    remembers: bool = declare(
        False,
        "assistant's memory",
        "Of earlier rounds: their offers and results, and its own chat. It needs a model.",
        section=ASSISTANT,
    )
    autopilot: str | None = declare(
        None, "autopilot", section=ASSISTANT, refers_to="support_agent.AutopilotProfile"
    )

    def changed(self, changes: dict[str, Any]) -> "Treatment":
        return Treatment.model_validate(self.model_dump() | changes) if changes else self

    def met_by(self, source: str) -> "Treatment":
        """Unless the researcher chose, people from Prolific find the assistant switched off."""
        starts_off = source == "prolific" and self.assistant_starts_on is None
        return self.changed({"assistant_starts_on": False}) if starts_off else self


def settings_in(section: str) -> list[str]:
    return [name for name, field in Treatment.model_fields.items() if declared(field).section == section]


def _as_stored(changes: dict[str, Any]) -> dict[str, Any]:
    return Treatment.model_validate(changes).model_dump(mode="json", include=set(changes))


# Some of a treatment's fields. One that is absent stays as it was.
Changes = Annotated[dict[str, Any], AfterValidator(_as_stored)]
