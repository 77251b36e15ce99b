"""The capability lattice: an admin grants, and the participant can only narrow. Needs no Django set-up."""

from dataclasses import dataclass
from enum import StrEnum

__all__ = ["Capability"]


class Capability(StrEnum):
    CHAT = "chat"
    TOAST = "toast"
    TOOL_ENABLE = "tool_enable"
    TOOL_VISIBILITY = "tool_visibility"
    TOOL_ORDER = "tool_order"
    FILL_OFFER = "fill_offer"
    FILL_TEXT = "fill_text"
    SUBMIT_COUNTER = "submit_counter"
    ACCEPT = "accept"
    END = "end"


class Autonomy(StrEnum):
    SUGGEST = "suggest"
    SEMI = "semi"
    FULL = "full"

    @property
    def rank(self) -> int:
        return list(Autonomy).index(self)


def lowest(*levels: Autonomy) -> Autonomy:
    return min(levels, key=lambda level: level.rank)


# The autonomy from which a move is made without the person. Other capabilities need none.
EXECUTES_FROM = {
    Capability.SUBMIT_COUNTER: Autonomy.SEMI,
    Capability.ACCEPT: Autonomy.FULL,
    Capability.END: Autonomy.FULL,
}
TOOL_CONTROL = (Capability.TOOL_ENABLE, Capability.TOOL_VISIBILITY, Capability.TOOL_ORDER)


@dataclass(frozen=True)
class CapabilityState:
    """A reading of one assistant's permissions. Each effect takes a fresh one, under the session's lock."""

    granted: frozenset[Capability] = frozenset()
    admin_autonomy: Autonomy = Autonomy.SUGGEST
    user_disabled: frozenset[Capability] = frozenset()
    user_autonomy: Autonomy = Autonomy.FULL
    user_enabled: bool = True
    # Autopilot is a grant of its own: it lifts autonomy, and switches no capability back on.
    autopilot: bool = False

    @property
    def autonomy(self) -> Autonomy:
        return Autonomy.FULL if self.autopilot else lowest(self.admin_autonomy, self.user_autonomy)

    def has(self, capability: Capability) -> bool:
        return self.user_enabled and capability in self.granted - self.user_disabled

    def autonomy_allows_execute(self, capability: Capability) -> bool:
        return self.autonomy.rank >= EXECUTES_FROM.get(capability, Autonomy.SUGGEST).rank

    def autonomy_allows_confirm(self, capability: Capability) -> bool:
        return capability in (Capability.ACCEPT, Capability.END) and self.autonomy != Autonomy.SUGGEST
