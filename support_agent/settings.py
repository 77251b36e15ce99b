"""HANI's two settings files, as documents."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from support_agent.capabilities import Autonomy, Capability
from support_agent.specs import AssistantSpec


class Document(BaseModel):
    """A field that a file leaves out keeps its present value."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format_version: Literal[1] = 1


class AssistantSettings(Document):
    mode: Literal["on", "off", "auto"] | None = None
    enabled: bool | None = None
    agent_class: str | None = None
    # With no model, the rule-based coach answers.
    provider: str | None = None
    model: str | None = None
    api_key_env: str | None = None
    api_base: str | None = None
    temperature: float | None = None
    max_tokens: int = 2000
    max_tool_iterations: int = 6
    autonomy: Autonomy = Autonomy.FULL
    capabilities: dict[Capability, bool] = {}
    proactive: dict[Literal["on_negotiation_started", "on_action_requested"], bool] = {}
    system_prompt: str = ""


class AutopilotSettings(Document):
    allowed: bool = True
    driver: str = ""
    allowed_drivers: list[str] | None = Field(default=None, min_length=1)
    step_delay: float = 1
    end_in_practice: bool = False


def settings_of(spec: AssistantSpec) -> dict[str, Any]:
    model = spec.model
    return {
        "agent_class": spec.agent_class or None,
        **{key: getattr(model, key, "") or None for key in ("provider", "model", "api_key_env", "api_base")},
        "temperature": spec.temperature,
        "max_tokens": spec.max_tokens,
        "max_tool_iterations": spec.max_tool_iterations,
        "autonomy": str(spec.autonomy),
        "capabilities": {str(capability): capability in spec.capabilities for capability in Capability},
        "proactive": {
            "on_negotiation_started": spec.on_negotiation_started,
            "on_action_requested": spec.on_action_requested,
        },
        "system_prompt": spec.system_prompt,
    }
