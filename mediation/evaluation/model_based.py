"""A judge played by a model. It has not been validated against people."""

from collections.abc import Collection, Mapping

from pydantic import BaseModel

from mediation.conversation import Talk
from mediation.evaluation.judgments import Agreement, Appraisal, Pair, Share, Stances
from mediation.llm import Client
from mediation.prompts import agenda_text, brief_text, digest, quoted, shapes, turns_text
from mediation.scenarios.schema import Agenda, Brief
from parley.llm.core import object_schema

CONTEXT_TURNS = 8
DEFAULT_WORKERS = 16
# More would not fit a reply.
SCORES_A_CALL = 18
# One seed for every call, so that a judge reads the same words alike in every run.
SEED = 0


class StatedStances(BaseModel):
    stances: Stances


class FullAgreement(Agreement):
    shared_goals: Share
    common_understanding: Share
    agreement_on_terms: Share
    tone_and_willingness: Share
    shared_decision_making: Share


class Scores(BaseModel):
    scores: dict[str, FullAgreement]


class PairScores(BaseModel):
    pairs: dict[str, dict[str, FullAgreement]]


class ModelJudge:
    def __init__(self, client: Client, workers: int = DEFAULT_WORKERS) -> None:
        self.client = client
        self.name = client.name
        self.prompts_digest: str | None = digest(client.prompts)
        self.workers = workers
        self.scores_a_call = SCORES_A_CALL if client.makes_few_calls else 0

    def opening(self, agenda: Agenda, brief: Brief | None) -> Stances:
        if brief is None:
            return {}
        values = {"agenda": agenda_text(agenda), "name": brief.name, "brief": brief_text(brief)}
        topics = [topic.id for topic in agenda.topics]
        shape = shapes.stances(agenda, whole=True)
        return self.client.ask(
            "judge_opening",
            values,
            StatedStances,
            SEED,
            lambda answer: _expect(topics, answer.stances),
            shape,
        ).stances

    def stances(self, talk: Talk) -> Stances:
        def check(answer: StatedStances) -> None:
            talk.agenda.check_topics(answer.stances)

        shape = shapes.stances(talk.agenda, whole=False)
        stances = self.client.ask(
            "judge_stances", _last_turn(talk), StatedStances, SEED, check, shape
        ).stances
        return {topic: stance for topic, stance in stances.items() if stance.strip()}

    def agreement(self, talk: Talk, pair: Pair, stances: Mapping[str, Pair]) -> dict[str, Agreement]:
        values = _recent_turns(talk) | {
            "first": pair[0],
            "second": pair[1],
            "stances": _stances_text(pair, stances),
            "topics": ", ".join(stances),
        }
        shape = object_schema({"scores": _scores_shape(stances)})
        scores = self.client.ask(
            "judge_agreement", values, Scores, SEED, lambda answer: _expect(stances, answer.scores), shape
        ).scores
        return _in_order(stances, scores)

    def agreements(self, talk: Talk, pairs: Mapping[Pair, Mapping[str, Pair]]) -> list[dict[str, Agreement]]:
        if len(pairs) == 1:
            return [self.agreement(talk, pair, stances) for pair, stances in pairs.items()]
        numbered = {str(number): pair for number, pair in enumerate(pairs, 1)}

        def check(answer: PairScores) -> None:
            if answer.pairs.keys() != numbered.keys():
                raise ValueError(f"Give exactly these pairs: {', '.join(numbered)}")
            for number, pair in numbered.items():
                _expect(pairs[pair], answer.pairs[number], f" for pair {number}")

        listed = [
            f"Pair {number}: {' and '.join(pair)}\n{_stances_text(pair, pairs[pair])}"
            for number, pair in numbered.items()
        ]
        values = _recent_turns(talk) | {"stances": "\n\n".join(listed)}
        by_number = object_schema({number: _scores_shape(pairs[pair]) for number, pair in numbered.items()})
        shape = object_schema({"pairs": by_number})
        answer = self.client.ask("judge_pairs", values, PairScores, SEED, check, shape)
        return [_in_order(pairs[pair], answer.pairs[number]) for number, pair in numbered.items()]

    def appraise(self, talk: Talk) -> Appraisal:
        def check(answer: Appraisal) -> None:
            talk.agenda.check_topics(answer.targets)

        ratings = dict.fromkeys(Appraisal.model_fields, shapes.or_null(shapes.RATING))
        shape = object_schema(ratings | {"targets": shapes.topic_list(talk.agenda)})
        return self.client.ask("judge_intervention", _last_turn(talk), Appraisal, SEED, check, shape)


def _last_turn(talk: Talk) -> dict[str, object]:
    return {
        "agenda": agenda_text(talk.agenda),
        "conversation": turns_text(talk.turns[-CONTEXT_TURNS - 1 : -1]),
        "turn": turns_text(talk.turns[-1:]),
    }


def _recent_turns(talk: Talk) -> dict[str, object]:
    return {"agenda": agenda_text(talk.agenda), "conversation": turns_text(talk.turns[-CONTEXT_TURNS:])}


def _stances_text(pair: Pair, stances: Mapping[str, Pair]) -> str:
    return "\n".join(
        f"- {topic}, {party}: {quoted(stance)}"
        for topic, both in stances.items()
        for party, stance in zip(pair, both, strict=True)
    )


def _scores_shape(topics: Collection[str]) -> shapes.Schema:
    one_topic = object_schema(dict.fromkeys(FullAgreement.model_fields, shapes.SHARE))
    return object_schema(dict.fromkeys(topics, one_topic))


def _in_order(topics: Collection[str], scores: Mapping[str, FullAgreement]) -> dict[str, Agreement]:
    return {topic: Agreement(**scores[topic].model_dump()) for topic in topics}


def _expect(topics: Collection[str], given: Collection[str], where: str = "") -> None:
    if set(given) != set(topics):
        raise ValueError(f"Give exactly these topics{where}: {', '.join(topics)}")
