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


class PartnerFailed(Exception):
    """The partner crashed, hung or made an illegal move. The text is for researchers."""


@dataclass(frozen=True)
class Turn:
    moves_made: int
    relative_time: float
    offer: Outcome | None
    # False at the final reply, where anything but accepting ends the session.
    may_offer: bool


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

    @property
    def uses_model(self) -> bool:
        return self.build is None

    def can_play(self, scenario: ScenarioSpec, features: frozenset[Feature]) -> bool:
        return self.needs <= features and (not self.domains or scenario.domain in self.domains)


def all_strategies() -> list[Strategy]:
    return [strategy for path in settings.PARLEY_PARTNERS for strategy in import_string(path)]


def strategy_named(name: str) -> Strategy:
    for strategy in all_strategies():
        if strategy.name == name:
            return strategy
    raise Refused("invalid", f'The strategy "{name}" is not installed. List it in PARLEY_PARTNERS.')


def strategy_choices() -> list[tuple[str, str]]:
    return [(strategy.name, strategy.label) for strategy in all_strategies()]
