from dataclasses import dataclass

from mediation.conversation import MAX_TURNS
from mediation.errors import InputError
from mediation.llm import Client
from mediation.mediators import Mediator
from mediation.parties import DIFFICULTIES
from mediation.scenarios.schema import Scenario

MAX_THOUGHTS = 10


def default_turns(scenario: Scenario) -> int:
    return 4 * len(scenario.parties) * len(scenario.topics)


@dataclass(frozen=True, kw_only=True)
class SimulationConfig:
    """A role with no client is rule-based. `mediator_kind` is a name, or a subclass of `Mediator`."""

    scenario: Scenario
    human_client: Client | None = None
    mediator_client: Client | None = None
    mediator_kind: str | type[Mediator] = "social"
    difficulty: str = "medium"
    max_turns: int | None = None
    num_thoughts: int = 2
    seed: int = 0

    def __post_init__(self) -> None:
        if self.difficulty not in DIFFICULTIES:
            raise InputError(f'"{self.difficulty}" is not a difficulty. Use {", ".join(DIFFICULTIES)}.')
        if not 1 <= self.turns <= MAX_TURNS:
            raise InputError(f"A run cannot have {self.turns} turns. Give from 1 to {MAX_TURNS}.")
        if not -(2**63) <= self.seed < 2**63:
            raise InputError(f"The seed {self.seed} is too long. Give one of at most 18 digits.")
        if not 1 <= self.num_thoughts <= MAX_THOUGHTS:
            raise InputError(f"A party cannot have {self.num_thoughts} thoughts. Give 1 to {MAX_THOUGHTS}.")

    @property
    def turns(self) -> int:
        return default_turns(self.scenario) if self.max_turns is None else self.max_turns
