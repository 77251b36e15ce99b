"""The Support Agent. A worker builds a fresh one for each turn. The manual lists what a subclass may use."""

import json
import pkgutil
from collections.abc import Callable
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from negotiation.briefing import offer_with_worth, quoted, situation, standing_brief
from negotiation.viewpoint import RECENT_MOVES, Viewpoint
from parley.llm.actions import FALLBACK_FLAG, SHORTENED_FLAG, LoggedCompletion
from parley.llm.core import Failure, LLMError, Message, Reply, Request
from parley.text import storable
from support_agent.actions.mandate import Mandate
from support_agent.actions.negotiating import Actions
from support_agent.actions.speaking import Voice
from support_agent.capabilities import Capability, CapabilityState
from support_agent.coach import coach_reply
from support_agent.conversation import (
    SITUATION_HEADING,
    SNAPSHOT_HEADING,
    is_plain_success,
    is_snapshot,
    repaired_calls,
    tool_result,
    trimmed_history,
    without_older_turns,
)
from support_agent.models import Turn
from support_agent.permissions import capability_state
from support_agent.settings import settings_of
from support_agent.tool_controller import ToolController
from support_agent.tools import ToolDispatcher

__all__ = ["SupportAgent", "resolve_agent_class"]

DEFAULT_SENDER = "Support Agent"
PROACTIVE_NOTES = {
    "negotiation_started": "The negotiation has just started. Advise the person in one or two sentences.",
    "action_requested": "It is the person's turn. Comment on where they stand, in one or two sentences.",
}
AUTOPILOT_NOTE = (
    "Autopilot is on, and the person is not watching. Make their move now, by calling exactly one of "
    "submit_counter_offer, accept_offer and end_negotiation."
)
MOVING_TOOLS = ("submit_counter_offer", "accept_offer", "end_negotiation")
# Without it, a small model writes the offer out in the chat, and the draft stays as it was.
DRAFTING_NOTE = (
    "When asked to draft or change an offer, call the tool set_offer. "
    "An offer that you only write out changes nothing."
)
FREE_AUTOPILOT_NOTE = (
    "Autopilot is on, and the person is not watching. Answer the other side now, by calling exactly one "
    "tool that sends a message or an offer, answers theirs, enters the deal or ends the negotiation."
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
        self._recent_moves = RECENT_MOVES
        self._actions = Actions(mandate)
        self.settings = settings_of(self._spec)
        self.messages: list[Message] = assistant.messages
        self.memory: dict[str, Any] = assistant.memory
        self.session_state: dict[str, Any] = {
            "support_agent": self,
            "support_session_id": str(mandate.seat.session_id),
            "actions": self._actions.as_dict(),
            "tool_controller": ToolController(mandate),
        }
        self.dispatcher = self.make_dispatcher()

    @property
    def capabilities(self) -> CapabilityState:
        return capability_state(self.mandate.read())

    @property
    def user_enabled(self) -> bool:
        return self.capabilities.user_enabled

    @property
    def is_briefed_in_words(self) -> bool:
        """A subclass is promised the snapshot as JSON."""
        model = self._spec.model
        return bool(model and model.prompt_version > 1) and not self._spec.agent_class

    def build_system_prompt(self) -> str:
        if self.is_briefed_in_words:
            brief = standing_brief(Viewpoint(self.mandate.seat, of_assistant=True))
            return f"{self.settings['system_prompt']}\n\n{brief}".strip()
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
        note = FREE_AUTOPILOT_NOTE if self.mandate.seat.session.setup.is_free_talk else AUTOPILOT_NOTE
        self._run_turn(system_note=note, context_note=self._context_snapshot())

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
        if self.is_briefed_in_words:
            assistant = self.mandate.read()
            view = Viewpoint(assistant.seat, of_assistant=True)
            words = f", with the message {quoted(view.seat.draft_message)}" if view.seat.draft_message else ""
            draft = f"Our unsent draft: {offer_with_worth(view, view.seat.draft_offer)}{words}"
            if self.mandate.is_prompted and capability_state(assistant).has(Capability.FILL_OFFER):
                draft += f"\n{DRAFTING_NOTE}"
            return f"{SITUATION_HEADING}{situation(view, self._recent_moves)}\n{draft}"
        snapshot = self.session_state["actions"]["context"]()
        snapshot["history"] = snapshot["history"][-self._recent_moves :]
        return SNAPSHOT_HEADING + json.dumps(snapshot, ensure_ascii=False)

    def _complete(self, tools: list[dict[str, Any]]) -> Message:
        if self._spec.model is None:
            snapshot = self.session_state["actions"]["context"]()
            return coach_reply(
                snapshot,
                self.messages,
                tools,
                self.capabilities,
                self.mandate.turn.kind,
                self.mandate.seat.session.domain.scale,
            )
        reply = self._ask_model(tools)
        notes = {
            name: value for name in ("carried", "is_cut", "is_structured") if (value := getattr(reply, name))
        }
        return {"role": "assistant", "content": reply.content, "tool_calls": reply.tool_calls, **notes}

    def _ask_model(self, tools: list[dict[str, Any]]) -> Reply:
        mandate, settings = self.mandate, self.settings
        assert self._spec.model is not None
        purpose = "autopilot" if mandate.turn.kind == Turn.Kind.AUTOPILOT else "assistant"
        # A subclass may rewrite or withhold the model's words, so they are not shown ahead of it.
        listener = self.voice.write if mandate.is_prompted and not self._spec.agent_class else None
        flag_fallback = partial(mandate.flag, FALLBACK_FLAG)
        complete = LoggedCompletion(
            self._spec.model, mandate.seat.ownership, purpose, mandate.claim, flag_fallback, listener
        )
        while True:
            choice = self._tool_choice if tools else None
            try:
                return complete(
                    Request(self.messages, settings["max_tokens"], settings["temperature"], tools, choice)
                )
            except LLMError as error:
                # Some models refuse to be made to call a tool. The call log shows both requests.
                if choice and error.failure == Failure.REFUSED:
                    self._tool_choice = None
                elif error.failure == Failure.TOO_LONG and self._shorten():
                    mandate.flag(SHORTENED_FLAG, f"First after move {mandate.seen}. {error}")
                else:
                    raise

    def _shorten(self) -> bool:
        """Leave out older turns, and then older moves. The brief stays. Says whether anything could go."""
        before, self.messages = self.messages, without_older_turns(self.messages)
        if len(self.messages) < len(before):
            return True
        self._recent_moves //= 2
        if self._recent_moves and (snapshot := self._context_snapshot()):
            self.messages = [{**m, "content": snapshot} if is_snapshot(m) else m for m in self.messages]
        return bool(self._recent_moves)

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
                break
        else:
            self.mandate.explain(_("The assistant stopped after too many steps. You can ask again."))
        if self._spec.model:
            self._actions.words.sweep_draft()

    def _take_round(self, *, is_first: bool) -> bool:
        """Ask the model once and run its calls. Says whether to ask again."""
        reply = self._complete(self._tools_on_offer())
        text = storable(reply.get("content") or "").strip()
        calls = repaired_calls(reply.get("tool_calls") or [], self.messages)
        if text or calls:
            made = {"tool_calls": [call for call, _fault in calls]} if calls else {}
            carried = {"carried": reply["carried"]} if reply.get("carried") else {}
            self.messages.append({"role": "assistant", "content": text, **made, **carried})
        is_structured, first_result = reply.get("is_structured"), len(self.messages)
        if not is_structured:
            self._say(text)
        for call, fault in calls:
            if fault:
                self.messages.append(tool_result(call, {"ok": False, "error": fault}))
            else:
                self._execute_tool_call(call)
        # A structured reply's words came with its calls, and are true only if those were simply done.
        is_whole = is_structured and text and all(map(is_plain_success, self.messages[first_result:]))
        if is_structured:
            self._say(text if is_whole else "")
        if reply.get("is_cut") and not calls:
            self.mandate.explain(_("The answer was cut short. You can ask the assistant to go on."))
        elif is_first and not (text or calls):
            self.mandate.explain(_("The assistant gave no answer. You can ask again."))
        if self.mandate.turn.kind == Turn.Kind.AUTOPILOT:
            return bool(calls) and not self.mandate.has_moved_on()
        return bool(calls) and not is_whole

    def _tools_on_offer(self) -> list[dict[str, Any]]:
        """As Autopilot, a small model that may also draft does so again and again, and never moves."""
        tools, model = self.dispatcher.schemas(), self._spec.model
        is_plain = model and not model.calls_tools and not self._spec.agent_class
        if is_plain and self.mandate.turn.kind == Turn.Kind.AUTOPILOT:
            return [tool for tool in tools if tool["function"]["name"] in MOVING_TOOLS]
        return tools

    def _say(self, text: str) -> None:
        if not text:
            self.voice.withdraw_writing()
        elif self.mandate.turn.kind == Turn.Kind.EVENT:
            self.voice.remark(text)
        else:
            self.post(text)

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
