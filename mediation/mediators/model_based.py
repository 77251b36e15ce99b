"""The two reference mediators, played by a model."""

from random import Random
from typing import Literal

from pydantic import BaseModel, Field

from mediation.concurrency import at_once
from mediation.conversation import Talk, Utterance
from mediation.llm import SEEDS, Client, Rating
from mediation.mediators.base import CANDIDATES, NEED_THRESHOLD, Decision, Mediator, musing
from mediation.prompts import quoted, shapes, talk_values
from parley.llm.core import object_schema

MERIT = object_schema({"rating": shapes.RATING})
DIAGNOSIS = object_schema({"diagnosis": shapes.TEXT, "rating": shapes.RATING})


class Timing(BaseModel):
    reason: str
    speak: bool


class Merit(BaseModel):
    rating: Rating


class Diagnosis(Merit):
    diagnosis: str


class Candidate(BaseModel):
    strategy: Literal["facilitative", "evaluative", "transformative", "problem-solving"]
    plan: str

    def __str__(self) -> str:
        return f"{self.strategy.capitalize()}: {self.plan}"


class Candidates(BaseModel):
    candidates: list[Candidate] = Field(min_length=CANDIDATES, max_length=CANDIDATES)


class ModelMediator(Mediator):
    client: Client

    def voice(self, prompt: str, values: dict[str, object], talk: Talk, rng: Random) -> Utterance:
        shape = shapes.utterance(talk.agenda, may_vote=False)
        return self.client.ask(
            prompt, values, Utterance, rng.randrange(SEEDS), lambda said: said.check(talk.agenda), shape
        )


class GenericMediator(ModelMediator):
    """Decides when to speak, then how."""

    def decide(self, talk: Talk, rng: Random) -> Decision:
        values = talk_values(talk)
        timing = self.client.ask("generic_when", values, Timing, rng.randrange(SEEDS))
        thoughts = [musing(timing.reason, voiced=timing.speak)]
        if not timing.speak:
            return Decision(None, thoughts)
        values["reason"] = quoted(timing.reason)
        return Decision(self.voice("generic_how", values, talk, rng), thoughts)


class SocialMediator(ModelMediator):
    """Diagnoses, plans three strategies, rates each, and voices the best."""

    def decide(self, talk: Talk, rng: Random) -> Decision:
        values = talk_values(talk)
        need = self.client.ask("social_when", values, Diagnosis, rng.randrange(SEEDS), shape=DIAGNOSIS)
        thoughts = [musing(need.diagnosis, need.rating)]
        if need.rating <= NEED_THRESHOLD:
            return Decision(None, thoughts)
        values["diagnosis"] = quoted(need.diagnosis)
        candidates = self.client.ask("social_candidates", values, Candidates, rng.randrange(SEEDS)).candidates
        plans = [str(candidate) for candidate in candidates]
        seed = rng.randrange(SEEDS)

        def rate(plan: str) -> float:
            asked = values | {"plan": quoted(plan)}
            return self.client.ask("social_rate", asked, Merit, seed, shape=MERIT).rating

        ratings = at_once(rate, plans, CANDIDATES)
        best = ratings.index(max(ratings))
        thoughts += [musing(plan, ratings[i], voiced=i == best) for i, plan in enumerate(plans)]
        values["plan"] = quoted(plans[best])
        return Decision(self.voice("social_speak", values, talk, rng), thoughts)
