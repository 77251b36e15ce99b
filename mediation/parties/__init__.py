"""Simulated parties. They keep no state between calls, so a talk can be resumed or forked at any turn."""

from random import Random
from typing import Protocol

from mediation.conversation import Proposal, Talk, Thought, Utterance
from mediation.llm import Client
from mediation.parties.model_based import ModelParty
from mediation.parties.rule_based import RuleBasedParty
from mediation.scenarios.schema import Agenda, Brief, Mode, Package

DIFFICULTIES: dict[str, tuple[Mode, ...]] = {
    "easy": ("accommodating", "avoiding"),
    "medium": ("neutral",),
    "hard": ("competing",),
}


class Party(Protocol):
    """Any method may raise `CallFailed`."""

    @property
    def mode(self) -> Mode: ...

    def think(self, talk: Talk, count: int, rng: Random) -> list[Thought]:
        """Up to `count` thoughts, each rated for the urge to speak."""

    def speak(self, talk: Talk, thought: Thought, rng: Random) -> Utterance: ...

    def answer(self, talk: Talk, table: Proposal, rng: Random) -> Utterance:
        """Accept or refuse the package on the table, while the talks go on."""

    def vote(self, talk: Talk, package: Package, rng: Random) -> bool: ...


def build_party(agenda: Agenda, brief: Brief, difficulty: str, client: Client | None, rng: Random) -> Party:
    """A party that knows its own brief and nobody else's. Without a client it is rule-based."""
    mode = brief.mode or rng.choice(DIFFICULTIES[difficulty])
    return ModelParty(brief, mode, client) if client else RuleBasedParty(agenda, brief, mode, rng)
