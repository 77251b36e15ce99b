"""The functions that the model can call."""

import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import DatabaseError
from pydantic import BaseModel, ValidationError

from negotiation.briefing import situation
from negotiation.offer_schema import offer_schema
from negotiation.viewpoint import Viewpoint
from parley.commands import Refused
from parley.documents import explain
from support_agent import tool_arguments as shapes
from support_agent.capabilities import TOOL_CONTROL, Capability, CapabilityState

if TYPE_CHECKING:
    from support_agent.runtime import SupportAgent

__all__ = ["ToolDispatcher", "make_function_schema"]

logger = logging.getLogger(__name__)

Result = dict[str, Any]


def make_function_schema(
    name: str, description: str, properties: dict[str, Any], required: list[str]
) -> dict[str, Any]:
    parameters = {"type": "object", "properties": properties, "required": required}
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }


class Registered(NamedTuple):
    handler: Callable[[dict[str, Any]], Result]
    schema: Callable[[], dict[str, Any]]
    # Any one of them is enough; with none, the tool is always there.
    capabilities: tuple[Capability, ...]

    def is_allowed(self, allowed: CapabilityState) -> bool:
        return any(map(allowed.has, self.capabilities)) if self.capabilities else allowed.user_enabled


class ToolDispatcher:
    """Its checks spare the model useless calls. The actions behind it check again, under the lock."""

    def __init__(self, runtime: "SupportAgent") -> None:
        self.runtime = runtime
        self.ss = runtime.session_state
        self._tools: dict[str, Registered] = {}
        self._register_built_in()
        self.register_extra_tools()

    @property
    def caps(self) -> CapabilityState:
        return self.runtime.capabilities

    def register_extra_tools(self) -> None:
        """Override this, and call `register`."""

    def register(
        self,
        name: str,
        handler: Callable[[dict[str, Any]], Result],
        schema: Callable[[], dict[str, Any]],
        capability: Capability | None = None,
    ) -> None:
        self._tools[name] = Registered(handler, schema, (capability,) if capability else ())

    def schemas(self) -> list[dict[str, Any]]:
        allowed = self.caps
        return [tool.schema() for tool in self._tools.values() if tool.is_allowed(allowed)]

    def execute(self, name: str, args: dict[str, Any]) -> Result:
        tool, mandate = self._tools.get(name), self.runtime.mandate
        if tool is None:
            return mandate.refusal(name[:60], Refused("unknown", f'There is no tool "{name[:60]}".'))
        if not tool.is_allowed(self.caps):
            return mandate.refusal(name, Refused("forbidden", f"You are not permitted to use {name}."))
        try:
            return tool.handler(args)
        except ValidationError as error:
            return mandate.refusal(name, Refused("invalid", explain(error)))
        except DatabaseError:
            raise
        except Exception as error:
            logger.exception("The agent's tool %s failed", name)
            mandate.flag("agent_tool_failed", f"{name} raised {error!r}.")
            return {"ok": False, "error": f"{name} failed."}

    def _register_built_in(self) -> None:
        actions, tabs, voice = self.ss["actions"], self.ss["tool_controller"], self.runtime.voice
        add = self._add
        add("send_toast", shapes.SendToast, voice.toast, Capability.TOAST)
        add("show_on_board", shapes.ShowOnBoard, lambda content, append: voice.show_on_board(content, append))
        add("get_negotiation_state", shapes.GetNegotiationState, self._state)
        add("list_tools", shapes.ListTools, tabs.list_tools, *TOOL_CONTROL)
        add("set_tool_enabled", shapes.SetToolEnabled, tabs.set_enabled, Capability.TOOL_ENABLE)
        add("set_tool_visible", shapes.SetToolVisible, tabs.set_visible, Capability.TOOL_VISIBILITY)
        add("move_tool", shapes.MoveTool, tabs.move, Capability.TOOL_ORDER)
        add("set_offer", shapes.SetOffer, self._set_offer, Capability.FILL_OFFER)
        add("set_message_text", shapes.SetMessageText, actions["set_text"], Capability.FILL_TEXT)
        add("submit_counter_offer", shapes.SubmitCounterOffer, self._submit, Capability.SUBMIT_COUNTER)
        add("accept_offer", shapes.AcceptOffer, partial(actions["accept"], confirm=False), Capability.ACCEPT)
        add("end_negotiation", shapes.EndNegotiation, partial(actions["end"], confirm=False), Capability.END)
        setup = self.runtime.mandate.seat.session.setup
        if setup.is_free_talk:
            add("send_message", shapes.SendMessage, actions["say"], Capability.SUBMIT_COUNTER)
            add("reject_offer", shapes.RejectOffer, actions["decline"], Capability.SUBMIT_COUNTER)
        if setup.closes_in_private:
            add("enter_deal", shapes.EnterDeal, partial(actions["enter"], confirm=False), Capability.ACCEPT)

    def _state(self) -> Result:
        """Points that a researcher typed reach a model as people see them, and never as utilities."""
        view = Viewpoint(self.runtime.mandate.read().seat, of_assistant=True)
        if view.scale.is_native and self.runtime.is_briefed_in_words:
            return {"ok": True, "state": situation(view)}
        return {"ok": True, **self.ss["actions"]["context"]()}

    def _add(
        self, name: str, shape: type[BaseModel], act: Callable[..., Result], *any_of: Capability
    ) -> None:
        def schema() -> dict[str, Any]:
            required = [field for field, info in shape.model_fields.items() if info.is_required()]
            properties = shapes.plain_properties(shape)
            if "outcome" in properties:
                issues = offer_schema(self.runtime.mandate.seat.session.domain, whole=False)["properties"]
                properties["outcome"]["properties"] = issues
            return make_function_schema(name, shape.__doc__ or "", properties, required)

        self._tools[name] = Registered(lambda args: act(**dict(shape.model_validate(args))), schema, any_of)

    def _set_offer(self, outcome: dict[str, Any]) -> Result:
        result = self.ss["actions"]["set_offer"](outcome)
        if result["ok"] and self.runtime.is_briefed_in_words:
            view = Viewpoint(self.runtime.mandate.read().seat, of_assistant=True)
            if (worth := view.worth(view.seat.draft_offer)) is not None:
                result["draft_points"] = view.scale.figure(worth)
        return result

    def _submit(self, outcome: dict[str, Any] | None, message: str | None) -> Result:
        actions = self.ss["actions"]
        # An empty outcome is refused: the model meant an offer, and the standing draft is not it.
        if outcome is not None:
            filled = actions["set_offer"](outcome)
            if not filled["ok"]:
                return filled
            if filled["unrecognised"]:
                return {
                    "ok": False,
                    "error": f"Nothing was sent. These are not issues: {filled['unrecognised']}.",
                }
        if message and not (filled := actions["set_text"](message))["ok"]:
            return filled
        return actions["reject_counter"]()
