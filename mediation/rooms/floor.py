"""Which simulated party speaks next in a live room, if any does."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random

from mediation import diagnosis
from mediation.concurrency import at_once
from mediation.conversation import Talk, Thought, Utterance
from mediation.llm import SEEDS
from mediation.parties import Party

THOUGHTS = 2
URGE_TO_INTERRUPT = 2.6


@dataclass(frozen=True)
class Speech:
    speaker: str
    said: Utterance
    thoughts: list[Thought] = field(default_factory=list)


def next_speech(parties: Mapping[str, Party], talk: Talk, rng: Random, workers: int) -> Speech | None:
    """They answer a live package first. Otherwise they say about one thing each, and leave people room."""
    table = talk.on_the_table
    if table and not table.is_refused and (owing := [party for party in parties if party not in table.votes]):
        speaker = rng.choice(owing)
        return Speech(speaker, parties[speaker].answer(talk, table, rng))
    candidates, least_urge = _openings(list(parties), talk)
    seeds = {party: rng.randrange(SEEDS) for party in candidates}
    found = at_once(
        lambda party: parties[party].think(talk, THOUGHTS, Random(seeds[party])), candidates, workers
    )
    thoughts = list(itertools.chain.from_iterable(found))
    best = max(thoughts, key=lambda thought: thought.rating or 0, default=None)
    if best is None or (best.rating or 0) < least_urge:
        return None
    kept = [thought.model_copy(update={"voiced": thought is best, "draft": None}) for thought in thoughts]
    return Speech(best.thinker, parties[best.thinker].speak(talk, best, rng), kept)


def _openings(simulated: list[str], talk: Talk) -> tuple[list[str], float]:
    """Who may speak, and the urge that it takes."""
    last = talk.turns[-1] if talk.turns else None
    others = [party for party in simulated if not last or party != last.speaker]
    people = len(talk.agenda.parties) - len(simulated)
    if last and last.addressee in others:
        is_asked_by_its_like = last.speaker in simulated and _streak(simulated, talk) > len(simulated)
        return ([] if people and is_asked_by_its_like else [last.addressee]), 0
    if talk.has_fallen_silent and not diagnosis.is_voting(talk):
        return others or simulated, 0
    if not people or (people == 1 and last and not last.is_mediator and last.speaker not in simulated):
        return others, 0
    return ([] if _streak(simulated, talk) >= len(simulated) else others), URGE_TO_INTERRUPT


def _streak(simulated: list[str], talk: Talk) -> int:
    return len(list(itertools.takewhile(lambda turn: turn.speaker in simulated, reversed(talk.party_turns))))
