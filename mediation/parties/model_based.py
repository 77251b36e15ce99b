"""A party played by a model."""

from dataclasses import dataclass
from functools import partial
from random import Random

from pydantic import BaseModel, Field

from mediation.conversation import Proposal, Talk, Thought, Utterance
from mediation.llm import SEEDS, Client, Rating
from mediation.prompts import brief_text, quoted, shapes, talk_values
from mediation.scenarios.schema import Brief, Mode, Package
from parley.llm.core import object_schema

# Thoughts, and their ratings.
Urges = tuple[list[str], list[float]]


class Thoughts(BaseModel):
    thoughts: list[str] = Field(min_length=1)


class Ratings(BaseModel):
    ratings: list[Rating]


class RatedThoughts(Thoughts, Ratings):
    pass


class Vote(BaseModel):
    accept: bool


@dataclass(frozen=True)
class ModelParty:
    brief: Brief
    mode: Mode
    client: Client

    def think(self, talk: Talk, count: int, rng: Random) -> list[Thought]:
        ask = self._think_and_rate if self.client.makes_few_calls else self._think_then_rate
        texts, ratings = ask(self._values(talk) | {"count": count}, count, rng)
        return [
            Thought(thinker=self.brief.id, text=text, rating=rating)
            for text, rating in zip(texts, ratings, strict=True)
        ]

    def speak(self, talk: Talk, thought: Thought, rng: Random) -> Utterance:
        values = self._values(talk) | {"thought": quoted(thought.text)}
        shape = shapes.utterance(talk.agenda, may_vote=talk.on_the_table is not None)
        return self.client.ask(
            "party_speak",
            values,
            Utterance,
            rng.randrange(SEEDS),
            lambda said: said.check(talk.agenda),
            shape,
        )

    def answer(self, talk: Talk, table: Proposal, rng: Random) -> Utterance:
        def check(said: Utterance) -> None:
            said.check(talk.agenda)
            if said.vote is None or said.package != table.package:
                raise ValueError(f'Give "package" as {quoted(table.package)}, and "vote" as true or false')

        worth = self.brief.points_for(table.package)
        thought = f"I must accept or refuse the package on the table, which gives me {worth:g} points."
        values = self._values(talk) | {"thought": quoted(thought)}
        shape = shapes.utterance(talk.agenda, may_vote=True)
        tabled = object_schema({topic: shapes.one_of([option]) for topic, option in table.package.items()})
        shape["properties"] |= {"package": tabled, "vote": {"type": "boolean"}}
        return self.client.ask("party_speak", values, Utterance, rng.randrange(SEEDS), check, shape)

    def vote(self, talk: Talk, package: Package, rng: Random) -> bool:
        ballot = {"package": quoted(package), "points": f"{self.brief.points_for(package):g}"}
        return self.client.ask("party_vote", self._values(talk) | ballot, Vote, rng.randrange(SEEDS)).accept

    def _think_then_rate(self, values: dict[str, object], count: int, rng: Random) -> Urges:
        shape = object_schema({"thoughts": shapes.exactly(count, shapes.TEXT)})
        thought = self.client.ask("party_think", values, Thoughts, rng.randrange(SEEDS), shape=shape)
        texts = thought.thoughts[:count]
        # Thoughts give briefs away, so each party's are rated in a call of their own.
        values |= {"count": len(texts), "thoughts": "\n".join(f"- {quoted(text)}" for text in texts)}
        shape = object_schema({"ratings": shapes.exactly(len(texts), shapes.RATING)})
        check = partial(_expect_a_rating_each, texts=texts)
        rated = self.client.ask("party_rate", values, Ratings, rng.randrange(SEEDS), check, shape)
        return texts, rated.ratings

    def _think_and_rate(self, values: dict[str, object], count: int, rng: Random) -> Urges:
        def check(answer: RatedThoughts) -> None:
            _expect_a_rating_each(answer, answer.thoughts)

        lists = {"thoughts": shapes.TEXT, "ratings": shapes.RATING}
        shape = object_schema({name: shapes.exactly(count, item) for name, item in lists.items()})
        answer = self.client.ask("party_urges", values, RatedThoughts, rng.randrange(SEEDS), check, shape)
        return answer.thoughts[:count], answer.ratings[:count]

    def _values(self, talk: Talk) -> dict[str, object]:
        return talk_values(talk) | {
            "id": self.brief.id,
            "name": self.brief.name,
            "brief": brief_text(self.brief),
            "persona": "" if self.mode == "neutral" else self.client.prompts[f"mode_{self.mode}"],
        }


def _expect_a_rating_each(answer: Ratings, texts: list[str]) -> None:
    if len(answer.ratings) != len(texts):
        raise ValueError(f"Give exactly {len(texts)} ratings")
