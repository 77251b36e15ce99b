"""The assistant's place on the desk."""

from datetime import datetime
from typing import Any

from negotiation.decisions import Decision
from negotiation.models import Seat
from negotiation.panels import Panel
from support_agent.actions.autopilot import drive
from support_agent.actions.following import attach_assistant
from support_agent.actions.messages import lock_assistant
from support_agent.models import Assistant, AssistantProfile, AutopilotProfile, ChatMessage, SiteMode
from support_agent.specs import PanelSetup
from support_agent.state import SHOWN_IN_CHAT, message_state, panel_state


class AssistantPanel(Panel):
    template = "support_agent/panel.html"
    top_bar_template = "support_agent/autopilot.html"
    module = "support_agent/panel.js"
    stylesheet = "support_agent/panel.css"

    def playground_settings(self, is_staff: bool) -> dict[str, Any] | None:
        mode = SiteMode.current()
        is_offered = mode == SiteMode.Mode.ON or (mode == SiteMode.Mode.AUTO and is_staff)
        assistant = AssistantProfile.objects.filter(is_default=True).first() if is_offered else None
        autopilot = AutopilotProfile.objects.filter(is_default=True).first()
        setup = PanelSetup(
            assistant=assistant.freeze() if assistant else None,
            autopilot=autopilot.freeze().model_copy(update={"may_choose_driver": True})
            if autopilot
            else None,
        )
        return setup.model_dump(mode="json")

    def attach(self, seat: Seat, settings: dict[str, Any]) -> None:
        attach_assistant(seat, PanelSetup.model_validate(settings))

    def state(self, seat: Seat) -> dict[str, Any]:
        chat = [message_state(message) for message in seat.chat_messages.filter(channel__in=SHOWN_IN_CHAT)]
        return {**panel_state(seat.assistant), "chat": chat}

    def plays_for(self, seat: Seat) -> bool:
        return Assistant.objects.filter(seat=seat, autopilot_on=True).exists()

    def drive(self, seat: Seat, seen: int, decision: Decision) -> None:
        drive(lock_assistant(seat), seen, decision)

    def transcript(self, seat: Seat) -> list[tuple[datetime, str, str, str]]:
        said = seat.chat_messages.exclude(channel=ChatMessage.Channel.ACTION)
        return list(said.values_list("created_at", "author", "channel", "text"))
