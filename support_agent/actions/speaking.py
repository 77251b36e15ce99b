"""What an agent can say to the person, with each permission checked."""

from parley.commands import Refused
from parley.text import storable
from support_agent.actions.mandate import Mandate
from support_agent.actions.messages import MAX_TOAST_LENGTH, Author, add_to_chat, add_toast, write_on_board
from support_agent.actions.negotiating import Result, refusable
from support_agent.capabilities import Capability
from support_agent.models import Assistant
from support_agent.permissions import capability_state
from support_agent.wording import below_reserved_warning

TOAST_LEVELS = ("info", "success", "warning", "error")


class Voice:
    def __init__(self, mandate: Mandate) -> None:
        self.mandate = mandate

    @refusable
    def post(self, text: str, sender: str = "") -> Result:
        with self.mandate.acting(Capability.CHAT) as assistant:
            signature = storable(sender[:60])
            add_to_chat(assistant, Author.AGENT, text, sender=signature, is_prompted=self.mandate.is_prompted)
            self.mandate.log(assistant, "chat")
            return {}

    @refusable
    def toast(self, message: str, level: str) -> Result:
        if level not in TOAST_LEVELS:
            raise Refused("invalid", f"The levels are: {', '.join(TOAST_LEVELS)}.")
        with self.mandate.acting(Capability.TOAST) as assistant:
            add_toast(assistant, Author.AGENT, message, level, is_prompted=self.mandate.is_prompted)
            self.mandate.log(assistant, "toast", level=level)
            return {}

    @refusable
    def show_on_board(self, text: str, append: bool) -> Result:
        with self.mandate.acting() as assistant:
            write_on_board(assistant, text, append=append, is_prompted=self.mandate.is_prompted)
            self.mandate.log(assistant, "board")
            return {}

    def remark(self, text: str) -> Result:
        """An unprompted message goes where the person chose, or on the board if it cannot be a toast."""
        assistant = self.mandate.read()
        wants_toast = assistant.proactive_outlet == Assistant.Outlet.TOAST
        if (
            wants_toast
            and len(text) <= MAX_TOAST_LENGTH
            and capability_state(assistant).has(Capability.TOAST)
        ):
            return self.toast(text, "info")
        return self.show_on_board(text, False)

    @refusable
    def warn_once(self) -> Result:
        """Warn of a draft below the reserved value, and not again until it has recovered."""
        with self.mandate.acting() as assistant:
            seat, allowed = assistant.seat, capability_state(assistant)
            if assistant.has_warned or not seat.is_below_reserved(seat.draft_offer):
                return {}
            warning, assistant.has_warned = below_reserved_warning(seat), True
            if allowed.has(Capability.TOAST):
                add_toast(assistant, Author.AGENT, warning, "warning")
            if allowed.has(Capability.CHAT):
                add_to_chat(assistant, Author.AGENT, warning, is_prompted=False)
            write_on_board(assistant, warning, append=True)
            self.mandate.log(assistant, "reserved_value_warning")
            return {}
