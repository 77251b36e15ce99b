"""How a person narrows their assistant."""

from django.db import transaction

from negotiation.actions.locks import require_running
from negotiation.actions.record import log_activity
from negotiation.decisions import Actor
from negotiation.models import Seat
from parley.commands import Body
from support_agent.actions.autopilot import disengage
from support_agent.actions.messages import lock_assistant, publish
from support_agent.actions.turns import fence_turns
from support_agent.capabilities import Autonomy, Capability
from support_agent.models import Assistant
from support_agent.specs import SUPPORT_AGENT_DRIVER


class Preferences(Body, strict=False):
    """What is left out stays as it is. Wishing for more than the grant has no effect."""

    enabled: bool | None = None
    capabilities: dict[Capability, bool] = {}
    autonomy: Autonomy | None = None
    outlet: Assistant.Outlet | None = None


@transaction.atomic
def change_preferences(seat: Seat, wishes: Preferences) -> None:
    """Takes the session's lock, as each of the agent's effects does."""
    assistant = lock_assistant(seat)
    require_running(assistant.seat.session)
    was_on = {capability: capability not in assistant.disabled_capabilities for capability in Capability}
    assistant.disabled_capabilities = [
        str(c) for c, is_on in (was_on | wishes.capabilities).items() if not is_on
    ]
    assistant.autonomy = wishes.autonomy or assistant.autonomy
    assistant.proactive_outlet = wishes.outlet or assistant.proactive_outlet
    if wishes.enabled is not None:
        assistant.enabled = wishes.enabled
    if not assistant.enabled:
        silence(assistant, "assistant_off")
    changes = wishes.model_dump(mode="json", exclude_defaults=True)
    log_activity(assistant.seat, Actor.PERSON, "Assistant", "preferences_changed", **changes)
    publish(assistant)


def silence(assistant: Assistant, reason: str) -> None:
    """Stop whatever the agent is doing or asking. Needs the session's lock."""
    fence_turns(assistant)
    assistant.highlight, assistant.confirmation, assistant.board = "", None, ""
    assistant.has_warned = False
    if assistant.autopilot_on and assistant.driver == SUPPORT_AGENT_DRIVER:
        disengage(assistant, Actor.SYSTEM, reason)
