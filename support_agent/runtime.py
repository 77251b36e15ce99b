"""The Support Agent. A worker builds a fresh one for each turn. docs/custom-agent.md lists its surface."""

import json
import pkgutil
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from parley.llm.actions import LoggedCompletion
from parley.llm.core import Failure, LLMError, Message, Request
from parley.text import storable
from support_agent.actions.mandate import Mandate
from support_agent.actions.negotiating import Actions
from support_agent.actions.speaking import Voice
from support_agent.capabilities import CapabilityState
from support_agent.coach import coach_reply
from support_agent.conversation import SNAPSHOT_HEADING, repaired_calls, tool_result, trimmed_history
from support_agent.models import Turn
from support_agent.permissions import capability_state
from support_agent.settings import settings_of
from support_agent.tool_controller import ToolController
from support_agent.tools import ToolDispatcher

DEFAULT_SENDER = "Support Agent"
PROACTIVE_NOTES = {
    "negotiation_started": "The negotiation has just started. Advise the person in one or two sentences.",
    "action_requested": "It is the person's turn. Comment on where they stand, in one or two sentences.",
}
AUTOPILOT_NOTE = (
    "Autopilot is on, and the person is not watching. Make their move now, by calling exactly one of "
    "submit_counter_offer, accept_offer and end_negotiation."
)


class SupportAgent:
    dispatcher_class: type[ToolDispatcher] = ToolDispatcher

    def __init__(self, mandate: Mandate) -> None:
        assistant = mandate.read()
        assert assistant.setup.assistant is not None
        self.mandate = mandate
        self.voice = Voice(mandate)
        self._spec = assistant.setup.assistant
        self._resume_at = mandate.turn.rounds
        self._tool_choice = "required" if mandate.turn.kind == Turn.Kind.AUTOPILOT else None
        self.settings = settings_of(self._spec)
        self.messages: list[Message] = assistant.messages
        self.memory: dict[str, Any] = assistant.memory
        self.session_state: dict[str, Any] = {
            "support_agent": self,
            "support_session_id": str(mandate.seat.session_id),
            "actions": Actions(mandate).as_dict(),
            "tool_controller": ToolController(mandate),
        }
        self.dispatcher = self.make_dispatcher()

    @property
    def capabilities(self) -> CapabilityState:
        return capability_state(self.mandate.read())

    @property
    def user_enabled(self) -> bool:
        return self.capabilities.user_enabled

    def build_system_prompt(self) -> str:
        return self.settings["system_prompt"]

    def make_dispatcher(self) -> ToolDispatcher:
        return self.dispatcher_class(self)

    def handle_user_message(self, text: str) -> None:
        if self.user_enabled:
            self._run_turn(user_text=text, context_note=self._context_snapshot())

    def on_event(self, event_name: str, nmi: Any = None) -> None:
        is_wanted = self.user_enabled and self.settings["proactive"].get(f"on_{event_name}")
        if is_wanted and (note := self.proactive_note(event_name)):
            self._run_turn(system_note=note, context_note=self._context_snapshot())

    def proactive_note(self, event_name: str) -> str | None:
        return PROACTIVE_NOTES.get(event_name)

    def take_autopilot_turn(self) -> None:
        self._run_turn(system_note=AUTOPILOT_NOTE, context_note=self._context_snapshot())

    def warn_if_draft_below_reserved(self) -> None:
        if self._spec.warn_below_reserved:
            self.voice.warn_once()

    def post(self, text: str, user: str = DEFAULT_SENDER) -> None:
        self.voice.post(text, "" if user == DEFAULT_SENDER else user)

    def toast(self, message: str, level: str = "info") -> bool:
        return self.voice.toast(message, level)["ok"]

    def show_on_board(self, text: str, append: bool = False) -> bool:
        return self.voice.show_on_board(text, append)["ok"]

    def run_on_doc(self, fn: Callable[[], Any], timeout: float = 30.0) -> Any:
        return fn()

    def _post_async(self, fn: Callable[[], Any]) -> None:
        fn()

    def _context_snapshot(self) -> str | None:
        return SNAPSHOT_HEADING + json.dumps(self.session_state["actions"]["context"](), ensure_ascii=False)

    def _complete(self, tools: list[dict[str, Any]]) -> Message:
        mandate = self.mandate
        if self._spec.model is None:
            snapshot = self.session_state["actions"]["context"]()
            return coach_reply(snapshot, self.messages, tools, self.capabilities, mandate.turn.kind)
        purpose = "autopilot" if mandate.turn.kind == Turn.Kind.AUTOPILOT else "assistant"
        complete = LoggedCompletion(self._spec.model, mandate.seat.ownership, purpose, mandate.claim)
        settings = self.settings
        request = Request(self.messages, settings["max_tokens"], settings["temperature"], tools)
        try:
            reply = complete(replace(request, tool_choice=self._tool_choice if tools else None))
        except LLMError as error:
            # Some models refuse to be made to call a tool. The call log shows both requests.
            if not (self._tool_choice and error.failure == Failure.REFUSED):
                raise
            self._tool_choice = None
            reply = complete(request)
        return {"role": "assistant", "content": reply.content, "tool_calls": reply.tool_calls}

    def _run_turn(
        self, user_text: str | None = None, system_note: str | None = None, context_note: str | None = None
    ) -> None:
        first_round, self._resume_at = self._resume_at, 0
        if not first_round:
            # Notes are the user's too: the snapshot quotes the partner, and Anthropic wants a user first.
            prompt = self.build_system_prompt()
            self.messages = [
                *([{"role": "system", "content": prompt}] if prompt else []),
                *trimmed_history(self.messages),
                *(
                    {"role": "user", "content": text}
                    for text in (context_note, system_note, user_text)
                    if text
                ),
            ]
        elif self.messages[-1]["role"] == "assistant":
            return
        for round_number in range(first_round + 1, self.settings["max_tool_iterations"] + 1):
            goes_on = self._take_round(is_first=round_number == 1)
            self.mandate.save_conversation(self.messages, self.memory, round_number)
            if not goes_on:
                return
        self.mandate.explain(_("The assistant stopped after too many steps. You can ask again."))

    def _take_round(self, *, is_first: bool) -> bool:
        """Ask the model once and run its calls. Says whether to ask again."""
        reply = self._complete(self.dispatcher.schemas())
        text = storable(reply.get("content") or "").strip()
        calls = repaired_calls(reply.get("tool_calls") or [], self.messages)
        if text or calls:
            made = {"tool_calls": [call for call, _fault in calls]} if calls else {}
            self.messages.append({"role": "assistant", "content": text, **made})
        elif is_first:
            self.mandate.explain(_("The assistant gave no answer. You can ask again."))
        if text and self.mandate.turn.kind == Turn.Kind.EVENT:
            self.voice.remark(text)
        elif text:
            self.post(text)
        for call, fault in calls:
            if fault:
                self.messages.append(tool_result(call, {"ok": False, "error": fault}))
            else:
                self._execute_tool_call(call)
        if self.mandate.turn.kind == Turn.Kind.AUTOPILOT and self.mandate.has_moved_on():
            return False
        return bool(calls)

    def _execute_tool_call(self, tc: dict[str, Any]) -> None:
        result = self.dispatcher.execute(tc["function"]["name"], json.loads(tc["function"]["arguments"]))
        self.messages.append(tool_result(tc, result))


def load_agent_class(path: str) -> tuple[type[SupportAgent], str]:
    """The class at `module:Class` or `module.Class`, or else the built-in agent and the reason why."""
    try:
        found = pkgutil.resolve_name(path) if path else SupportAgent
    except Exception as error:
        return SupportAgent, f"{path} cannot be loaded: {error!r}."
    if isinstance(found, type) and issubclass(found, SupportAgent):
        return found, ""
    return SupportAgent, f"{path} is not a subclass of SupportAgent."


def resolve_agent_class(path: str | None) -> type[SupportAgent]:
    return load_agent_class(path or "")[0]
