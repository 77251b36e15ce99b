from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from random import Random

from mediation.conversation import Talk, Thought, Utterance
from mediation.llm import Client
from mediation.scenarios.schema import MEDIATOR

# The social mediator speaks when it rates the need above this.
NEED_THRESHOLD = 3.5
CANDIDATES = 3


@dataclass(frozen=True)
class Decision:
    """What a mediator says, or None to stay silent, and the thoughts that led there."""

    utterance: Utterance | None = None
    thoughts: list[Thought] = field(default_factory=list)


class Mediator(ABC):
    """Subclass this and write `decide`. Keep no state between calls, and draw chance from `rng` alone."""

    def __init__(self, client: Client | None = None) -> None:
        self.client = client

    @abstractmethod
    def decide(self, talk: Talk, rng: Random) -> Decision:
        """May raise `CallFailed`, which is recorded and leaves the floor to the parties."""


def musing(text: str, rating: float | None = None, *, voiced: bool = False) -> Thought:
    return Thought(thinker=MEDIATOR, text=text, rating=rating, voiced=voiced)
