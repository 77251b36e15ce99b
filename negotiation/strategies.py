"""What a partner's strategy must offer, and finding one by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from django.conf import settings
from django.utils.module_loading import import_string

from negotiation.decisions import Decision
from negotiation.domains.base import Domain, Feature, Outcome
from negotiation.specs import ScenarioSpec, SessionSetup
from parley.commands import Refused

# The strategy of a partner that only follows its script.
SCRIPT = "Script"
# And that of one which plays through the API.
OUTSIDE = "Outside agent"
# How the cause of a failure begins if it says nothing about how the partner negotiates.
MODEL_FAILED, NO_ANSWER = OUTAGES = ("Its model failed", "It did not move in time")


class PartnerFailed(Exception):
    """The partner crashed, hung or made an illegal move. The text is for researchers."""


@dataclass(frozen=True)
class Turn:
    # In free talk, only offers count.
    moves_made: int
    relative_time: float
    offer: Outcome | None
    # False at the final reply, where anything but accepting ends the session.
    may_offer: bool
    # What the other side wrote with its offer.
    message: str = ""


class Player(Protocol):
    """Asked once for each of its turns, in order. The same seed and turns must give the same answers."""

    def decide(self, turn: Turn) -> Decision: ...


@dataclass(frozen=True)
class Strategy:
    name: str
    label: str
    description: str
    # Makes a player from the domain, its role and the setup. None stands for the LLM partner.
    build: Callable[[Domain, int, SessionSetup], Player] | None
    needs: frozenset[Feature] = frozenset()
    # Keys of PARLEY_DOMAINS; none means any.
    domains: frozenset[str] = frozenset()
    # Without it, a turn carries no message, which saves a query at each move.
    reads_messages: bool = True
    # If not, no form offers it, and only the app that brings it seats it.
    is_listed: bool = True
    # Its moves come from outside Parley, so nothing is built and no job asks for them.
    is_outside: bool = False

    @property
    def uses_model(self) -> bool:
        return self.build is None and not self.is_outside

    def can_play(self, scenario: ScenarioSpec, features: frozenset[Feature]) -> bool:
        return self.needs <= features and (not self.domains or scenario.domain in self.domains)


def _installed() -> list[Strategy]:
    return [strategy for path in settings.PARLEY_PARTNERS for strategy in import_string(path)]


def all_strategies() -> list[Strategy]:
    return [strategy for strategy in _installed() if strategy.is_listed]


def strategy_named(name: str) -> Strategy:
    for strategy in _installed():
        if strategy.name == name:
            return strategy
    raise Refused("invalid", f'The strategy "{name}" is not installed. List it in PARLEY_PARTNERS.')


def strategy_choices() -> list[tuple[str, str]]:
    return [(strategy.name, strategy.label) for strategy in all_strategies()]
