"""A judge, against the deals that people really made."""

from dataclasses import replace
from importlib.resources import files
from random import Random

from pydantic import BaseModel

from mediation.conversation import Talk
from mediation.errors import InputError
from mediation.evaluation.model_based import SEED, ModelJudge
from mediation.llm import Client
from mediation.model_check.asking import USABLE, measured
from mediation.prompts import agenda_text, shapes, turns_text
from mediation.runs.casino import read_casino
from mediation.scenarios.schema import Package
from parley.llm.checks import Case, CaseRun, CheckStopped, Measures, Sampling
from parley.llm.core import object_schema


class Positions(BaseModel):
    positions: Package


class JudgeCheck:
    tokens = (3000, 200)
    measures = USABLE | {
        "topic_matches_deal": "The position that it reads from the talk is the deal's, for one topic",
        "all_match_deal": "It is the deal's for every topic",
        "sees_agreement": "Scores the agreed stances above opposed ones",
    }

    def cases(self, sampling: Sampling) -> list[Case]:
        """Dialogues that ended in a deal."""
        if sampling.dialogues is None:
            raise CheckStopped("The judge is compared with people's deals. Give a file of their dialogues.")
        entries = sampling.dialogues if isinstance(sampling.dialogues, list) else [sampling.dialogues]
        try:
            runs = read_casino(entries, "The dialogues")
        except InputError as error:
            raise CheckStopped(str(error)) from None
        deals = [
            entry for entry, run in zip(entries, runs, strict=True) if run.outcome and run.outcome.agreement
        ]
        Random(sampling.seed).shuffle(deals)
        return [{"dialogue": entry} for entry in deals[: sampling.size]]

    def run(self, run: CaseRun) -> Measures:
        [dialogue] = read_casino(run.case["dialogue"], "The dialogue")
        assert dialogue.outcome is not None and dialogue.outcome.package is not None
        deal, whole = dialogue.outcome.package, dialogue.talk
        # The forms that submit and accept a deal would give the answer away.
        talk = replace(whole, turns=tuple(turn for turn in whole.turns if turn.package is None))

        def measure(client: Client | None) -> Measures:
            assert client is not None
            read = _read_positions(client, talk)
            matches = [read[topic] == option for topic, option in deal.items()]
            return {
                "topic_matches_deal": matches,
                "all_match_deal": [all(matches)],
                "sees_agreement": [_sees_agreement(ModelJudge(client), talk, deal)],
            }

        # The rule-based judge cannot read free text.
        return measured(run, measure) if run.model else {"usable": [False]}


def _read_positions(client: Client, talk: Talk) -> Package:
    prompt = (files("mediation.model_check") / "judge_positions.txt").read_text("utf-8").strip()
    reader = replace(client, prompts={**client.prompts, "judge_positions": prompt})
    values = {"agenda": agenda_text(talk.agenda), "conversation": turns_text(talk.turns)}
    shape = object_schema({"positions": shapes.package(talk.agenda, whole=True)})

    def check(answer: Positions) -> None:
        talk.agenda.check_positions(answer.positions, whole=True)

    return reader.ask("judge_positions", values, Positions, SEED, check, shape).positions


def _sees_agreement(judge: ModelJudge, talk: Talk, deal: Package) -> bool:
    """The judge's own question, on two topics: both want the deal's option, and each wants it all."""
    first, second = (party.id for party in talk.agenda.parties)
    agreed, opposed = talk.agenda.topics[:2]
    same = f"Wants {agreed.options[deal[agreed.id]]}."
    *_, most = opposed.options.values()
    least = next(iter(opposed.options.values()))
    stances = {agreed.id: (same, same), opposed.id: (f"Insists on {most}.", f"Insists on {least}.")}
    scores = judge.agreement(talk.until(0), (first, second), stances)
    return scores[agreed.id].overall > scores[opposed.id].overall
