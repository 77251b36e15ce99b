"""The consensus tracker: one wave of calls for all stances, then one for all pairs."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from mediation.concurrency import at_once
from mediation.conversation import Talk
from mediation.evaluation.judgments import (
    InterventionJudgment,
    Judge,
    Judgments,
    Pair,
    PairJudgment,
    StanceJudgment,
    Stances,
)
from mediation.llm import CallFailed
from mediation.scenarios.schema import MEDIATOR, Brief

PairQuestion = tuple[int, Pair, dict[str, Pair]]


def track(
    talk: Talk, briefs: Sequence[Brief], judge: Judge, earlier: Judgments | None = None, *, retry: bool = True
) -> Judgments:
    """Judge a talk. What `earlier` has answered is kept, and its failures too unless `retry`."""
    earlier = earlier or Judgments(judge=judge.name)
    brief_of = {brief.id: brief for brief in briefs}
    read_already: dict[tuple[int, str], StanceJudgment | InterventionJudgment] = {
        **{(j.turn, j.party): j for j in earlier.stances if not (retry and j.failure)},
        **{(j.turn, MEDIATOR): j for j in earlier.interventions if not (retry and j.failure)},
    }
    scored_already = {(j.turn, j.pair): j for j in earlier.pairs if not (retry and j.failure)}

    def read(question: tuple[int, str]) -> StanceJudgment | InterventionJudgment:
        number, speaker = question
        if question in read_already:
            return read_already[question]
        try:
            if speaker == MEDIATOR:
                return InterventionJudgment(turn=number, appraisal=judge.appraise(talk.until(number)))
            if number:
                stances = judge.stances(talk.until(number))
            else:
                stances = judge.opening(talk.agenda, brief_of.get(speaker))
        except CallFailed as error:
            if speaker == MEDIATOR:
                return InterventionJudgment(turn=number, failure=str(error))
            return StanceJudgment(turn=number, party=speaker, failure=str(error))
        return StanceJudgment(turn=number, party=speaker, stances=stances)

    def is_scored(question: PairQuestion) -> bool:
        number, pair, stances = question
        known = scored_already.get((number, pair))
        return known is not None and bool(known.failure or known.scores.keys() == stances.keys())

    def score(call: list[PairQuestion]) -> list[PairJudgment]:
        number, pairs = call[0][0], {pair: stances for _, pair, stances in call}
        try:
            scores = zip(pairs, judge.agreements(talk.until(number), pairs), strict=True)
        except CallFailed as error:
            return [PairJudgment(turn=number, pair=pair, failure=str(error)) for pair in pairs]
        return [PairJudgment(turn=number, pair=pair, scores=own) for pair, own in scores]

    parties = [party.id for party in talk.agenda.parties]
    turns = [(0, party) for party in parties] + [(turn.number, turn.speaker) for turn in talk.turns]
    readings = at_once(read, turns, judge.workers)
    stances = [reading for reading in readings if isinstance(reading, StanceJudgment)]
    questions = list(_pair_questions(parties, stances))
    calls = _in_calls(itertools.filterfalse(is_scored, questions), judge.scores_a_call)
    scored = {(j.turn, j.pair): j for answers in at_once(score, calls, judge.workers) for j in answers}
    scored = scored_already | scored
    return Judgments(
        judge=judge.name,
        prompts_digest=judge.prompts_digest,
        stances=stances,
        pairs=[scored[number, pair] for number, pair, _ in questions],
        interventions=[reading for reading in readings if isinstance(reading, InterventionJudgment)],
    )


def _in_calls(questions: Iterable[PairQuestion], most_scores: int) -> list[list[PairQuestion]]:
    """Questions about one turn share a call, as long as it has room."""
    calls: list[list[PairQuestion]] = []
    for question in questions:
        shared = [*calls[-1], question] if calls and calls[-1][0][0] == question[0] else []
        if shared and sum(len(stances) for *_, stances in shared) <= most_scores:
            calls[-1] = shared
        else:
            calls.append([question])
    return calls


def _pair_questions(parties: list[str], readings: list[StanceJudgment]) -> Iterator[PairQuestion]:
    """Every pair at the opening, then the speaker's pairs on the topics that each turn mentions."""
    # A party with no brief opens with the first stance that it takes.
    current: dict[str, Stances] = {party: {} for party in parties}
    for reading in reversed(readings):
        current[reading.party] |= reading.stances
    pairs = list(itertools.combinations(sorted(parties), 2))

    def questions(number: int, pairs: list[Pair], topics: Stances | None) -> Iterator[PairQuestion]:
        for first, second in pairs:
            both = {
                topic: (current[first][topic], current[second][topic])
                for topic in (current[first] if topics is None else topics)
                if topic in current[first] and topic in current[second]
            }
            if both:
                yield number, (first, second), both

    yield from questions(0, pairs, None)
    for reading in readings:
        if reading.turn:
            current[reading.party] |= reading.stances
            yield from questions(reading.turn, [p for p in pairs if reading.party in p], reading.stances)
