"""What an agent can say to the person, with each permission checked."""

import time

from parley.commands import Refused
from parley.text import storable
from support_agent.actions.mandate import Mandate
from support_agent.actions.messages import (
    MAX_TEXT_LENGTH,
    MAX_TOAST_LENGTH,
    Author,
    add_to_chat,
    add_toast,
    show_writing,
    write_on_board,
)
from support_agent.actions.refusals import Result, refusable
from support_agent.capabilities import Capability
from support_agent.models import Assistant
from support_agent.permissions import capability_state
from support_agent.wording import below_reserved_warning, is_draft_too_low

TOAST_LEVELS = ("info", "success", "warning", "error")
STOP_CHECK_SECONDS = 1
# Each update of a reply is a transaction, so the next waits this many times as long as the last one took.
# A busy server thus shows a reply in larger pieces, and keeps its time for moves.
REST_FACTOR, LONGEST_REST_SECONDS = 50, 3


class Voice:
    def __init__(self, mandate: Mandate) -> None:
        self.mandate = mandate
        self._shown, self._checked_at, self._rests_until = "", time.monotonic(), 0.0

    @refusable
    def post(self, text: str, sender: str = "") -> Result:
        with self.mandate.acting(Capability.CHAT) as assistant:
            first_word_ms = self._first_word_ms(assistant)
            if assistant.writing and self.mandate.is_prompted:
                show_writing(assistant, None)
            add_to_chat(
                assistant,
                Author.AGENT,
                text,
                first_word_ms=first_word_ms,
                sender=storable(sender[:60]),
                is_prompted=self.mandate.is_prompted,
            )
            self.mandate.log(assistant, "chat")
            self._shown = ""
            return {}

    def write(self, words: str) -> None:
        """Show the reply so far. Raises `Refused` once the turn is stopped, which ends the model's call."""
        started = time.monotonic()
        if words == self._shown or (words and self._shown and started < self._rests_until):
            if started < self._checked_at + STOP_CHECK_SECONDS:
                return
            self._checked_at = started
            if self.mandate.is_open():
                return
        with self.mandate.acting() as assistant:
            if words != self._shown and capability_state(assistant).has(Capability.CHAT):
                turn, text = self.mandate.turn.pk, words[:MAX_TEXT_LENGTH]
                writing = {"turn": turn, "text": text, "first_word_ms": self._first_word_ms(assistant)}
                show_writing(assistant, writing if words else None)
        self._shown, self._checked_at = words, time.monotonic()
        rest = min(REST_FACTOR * (self._checked_at - started), LONGEST_REST_SECONDS)
        self._rests_until = self._checked_at + rest

    def withdraw_writing(self) -> None:
        if self._shown:
            self.write("")

    def _first_word_ms(self, assistant: Assistant) -> int | None:
        if not self.mandate.is_prompted:
            return None
        return assistant.writing["first_word_ms"] if assistant.writing else self.mandate.turn.waited_ms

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
            if assistant.has_warned or not is_draft_too_low(seat):
                return {}
            warning, assistant.has_warned = below_reserved_warning(seat), True
            if allowed.has(Capability.TOAST):
                add_toast(assistant, Author.AGENT, warning, "warning")
            if allowed.has(Capability.CHAT):
                add_to_chat(assistant, Author.AGENT, warning, is_prompted=False)
            write_on_board(assistant, warning, append=True)
            self.mandate.log(assistant, "reserved_value_warning")
            return {}
