"""What a judge is asked, and the record of its answers, from which every metric is computed."""

from collections.abc import Mapping
from typing import Annotated, Protocol
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator

from mediation.conversation import Talk
from mediation.llm import Rating
from mediation.scenarios.schema import Agenda, Brief

NOT_APPLICABLE = -1

Share = Annotated[float, Field(ge=0, le=1)]
Pair = tuple[str, str]
# Topic id to what a party wants on it, in words.
Stances = dict[str, str]


class Agreement(BaseModel):
    """How far two parties agree on a topic. The rule-based judge gives only `overall`."""

    shared_goals: Share | None = None
    common_understanding: Share | None = None
    agreement_on_terms: Share | None = None
    tone_and_willingness: Share | None = None
    shared_decision_making: Share | None = None
    overall: Share


class Appraisal(BaseModel):
    """An intervention's topics, and how well it met each kind of trouble. None is not applicable."""

    targets: list[str]
    perception: Rating | None
    emotion: Rating | None
    cognition: Rating | None
    communication: Rating | None

    @field_validator("perception", "emotion", "cognition", "communication", mode="before")
    @classmethod
    def _minus_one_is_none(cls, value: object) -> object:
        return None if value == NOT_APPLICABLE else value

    @property
    def ratings(self) -> list[float | None]:
        return [self.perception, self.emotion, self.cognition, self.communication]


class Judge(Protocol):
    """Each `talk` ends with the turn to be judged. Any method may raise `CallFailed`."""

    name: str
    prompts_digest: str | None
    workers: int
    # With 0, each pair has a call of its own.
    scores_a_call: int = 0

    def opening(self, agenda: Agenda, brief: Brief | None) -> Stances: ...

    def stances(self, talk: Talk) -> Stances: ...

    def agreement(self, talk: Talk, pair: Pair, stances: Mapping[str, Pair]) -> dict[str, Agreement]:
        """`stances` has the two parties' stances for each topic to be scored."""

    def agreements(self, talk: Talk, pairs: Mapping[Pair, Mapping[str, Pair]]) -> list[dict[str, Agreement]]:
        """Several pairs in one call, with no more topics in all than `scores_a_call`."""
        return [self.agreement(talk, pair, stances) for pair, stances in pairs.items()]

    def appraise(self, talk: Talk) -> Appraisal: ...


class Judgment(BaseModel):
    """Turn 0 is the opening. A judgment with a `failure` is missing data."""

    turn: int = Field(ge=0)
    failure: str | None = None


class StanceJudgment(Judgment):
    party: str
    stances: Stances = {}


class PairJudgment(Judgment):
    pair: Pair
    scores: dict[str, Agreement] = {}


class InterventionJudgment(Judgment):
    appraisal: Appraisal | None = None


class Judgments(BaseModel):
    """One judge's reading of one conversation."""

    judge: str
    prompts_digest: str | None = None
    # Where a model that is not at its provider's own address was asked.
    server: str = ""
    stances: list[StanceJudgment] = []
    pairs: list[PairJudgment] = []
    interventions: list[InterventionJudgment] = []

    @property
    def all(self) -> list[Judgment]:
        return [*self.stances, *self.pairs, *self.interventions]

    @property
    def failed(self) -> list[Judgment]:
        return [judgment for judgment in self.all if judgment.failure]

    def until(self, number: int) -> "Judgments":
        lists = {
            name: [judgment for judgment in getattr(self, name) if judgment.turn <= number]
            for name in ("stances", "pairs", "interventions")
        }
        return self.model_copy(update=lists)


def server_of(api_base: str) -> str:
    """The address without a password or a query, since a run's file is shared."""
    parts = urlsplit(api_base)
    return parts.netloc.rpartition("@")[2] + parts.path.rstrip("/").removesuffix("/v1")
