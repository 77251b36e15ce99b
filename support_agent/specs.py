"""What a seat freezes of its assistant and its autopilot."""

from typing import Literal

from pydantic import Field, field_validator

from negotiation.specs import OutsideSpec, Spec
from parley.llm.spec import ModelSpec
from support_agent.capabilities import Autonomy, Capability

# The key in PARLEY_DESK_PANELS and in `SeatSetup.panels`.
PANEL_KEY = "assistant"
SUPPORT_AGENT_DRIVER = "Support Agent"


class Grant(Spec):
    capabilities: tuple[Capability, ...] = tuple(Capability)
    autonomy: Autonomy = Autonomy.FULL

    @field_validator("capabilities")
    @classmethod
    def in_one_order(cls, capabilities: tuple[Capability, ...]) -> tuple[Capability, ...]:
        return tuple(capability for capability in Capability if capability in capabilities)


class ProfileGrant(Grant):
    """What the profile granted when it was frozen. Whatever it has lost since is revoked."""

    profile_id: int


class AssistantSpec(Grant):
    name: str
    # None is the rule-based coach.
    model: ModelSpec | None = None
    agent_class: str = ""
    system_prompt: str = ""
    temperature: float | None = 0.3
    max_tokens: int = Field(default=2000, ge=1)
    max_tool_iterations: int = Field(default=6, ge=1, le=20)
    on_negotiation_started: bool = False
    on_action_requested: bool = False
    warn_below_reserved: bool = True
    guard_reserved_value: bool = True
    source: ProfileGrant | None = None


class AutopilotSpec(Spec):
    name: str
    allowed: bool = False
    driver: str = SUPPORT_AGENT_DRIVER
    # It drives, whatever `driver` says.
    agent: OutsideSpec | None = None
    # None offers every driver.
    allowed_drivers: tuple[str, ...] | None = None
    may_choose_driver: bool = False
    step_delay: float = Field(default=1, ge=0, le=120)
    end_in_practice: bool = False


class PanelSetup(Spec):
    format_version: Literal[1] = 1
    assistant: AssistantSpec | None = None
    starts_enabled: bool = True
    autopilot: AutopilotSpec | None = None
