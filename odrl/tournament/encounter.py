"""Plays one encounter under NegMAS. As a program, it plays those that a `Referee` sends, one to a line."""

import contextlib
import gc
import json
import os
import random
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from negmas.sao import ResponseType, SAOMechanism
from negmas.warnings import NegmasInfiniteNegotiationWarning

from odrl.checking import Role
from odrl.checking.violations import ROLES
from odrl.outcomes.negotiators import negmas_space, negmas_utility
from odrl.outcomes.space import LawfulGrid, ODRLOutcomeSpace
from odrl.tournament.config import Conditions
from odrl.tournament.floors import reserved_value_of
from odrl.tournament.lookups import lookups_remembered
from odrl.tournament.referee import SIDES, Ending, Match
from odrl.tournament.seats import Seat, strategy_of, take_seat

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


class _Crash(BaseException):
    """NegMAS calls a negotiator again when it raises an `Exception`."""


class _Timeless(SAOMechanism):
    """NegMAS draws a random number each second, so a slower machine would give the agents other luck."""

    time = 0.0


def seat_for(match: Match, role: Role) -> Seat:
    side, conditions = SIDES[role], match.conditions
    space = ODRLOutcomeSpace(match.documents["provider"], match.documents["consumer"])
    hard = match.documents[f"hard_{side}"]
    lawful = LawfulGrid.of(space, hard, role, match.reading)
    reserved_value = reserved_value_of(conditions.reserved_value, lawful, role)
    ufun = negmas_utility(space, role, reserved_value, penalty=conditions.penalty, lawful=lawful)
    return Seat(role, match.reading, match.documents[side], hard, space, ufun, match.seed)


def play(match: Match, announce: Callable[[Role], None]) -> Ending:
    """`announce` is told whenever a side's code is about to run."""
    random.seed(match.seed)
    np.random.seed(match.seed)
    seats = [seat_for(match, role) for role in ROLES]
    space = ODRLOutcomeSpace(match.documents["provider"], match.documents["consumer"])
    mechanism = _mechanism(space, match.conditions)
    turns: list[Role] = []
    roles: dict[int, Role] = {}
    acting = ROLES[0]

    def begin(role: Role) -> None:
        nonlocal acting
        acting = role
        announce(role)

    try:
        for agent, seat, rival in zip(match.agents, seats, reversed(seats), strict=True):
            begin(seat.role)
            negotiator = take_seat(agent, seat, rival)
            roles[id(negotiator)] = seat.role
            _watch(negotiator, seat.role, space, begin, turns)
            if not mechanism.add(negotiator):
                raise TypeError("it could not join an alternating-offers mechanism")
        state = _run(mechanism, match)
    except (Exception, _Crash, SystemExit) as raised:
        error = raised.__cause__ if isinstance(raised, _Crash) and raised.__cause__ else raised
        # A callback runs outside its negotiator's turn.
        owners = [
            roles.get(id(frame.f_locals.get("self"))) for frame, _ in traceback.walk_tb(raised.__traceback__)
        ]
        culprit = next(filter(None, owners), acting)
        detail = _in_brief(f"{type(error).__name__}: {error}")
        return Ending(status="crashed", turns=len(turns), culprit=SIDES[culprit], detail=detail)
    if state.has_error and state.erred_negotiator in SIDES.values():
        # NegMAS notes an error in some callbacks, and plays on.
        detail = _in_brief(f"Error in a callback: {state.error_details}")
        return Ending(status="crashed", turns=len(turns), culprit=state.erred_negotiator, detail=detail)
    if state.agreement is not None:
        return Ending(status="agreed", turns=len(turns), agreement=tuple(map(int, state.agreement)))
    if state.broken:
        return Ending(status="withdrew", turns=len(turns), culprit=SIDES[acting])
    return Ending(status="deadline", turns=len(turns))


def _mechanism(space: ODRLOutcomeSpace, conditions: Conditions) -> Any:
    if conditions.deadline == "known":
        return _Timeless(outcome_space=negmas_space(space), n_steps=conditions.steps)
    with warnings.catch_warnings(action="ignore", category=NegmasInfiniteNegotiationWarning):
        return _Timeless(outcome_space=negmas_space(space), n_steps=None, pend=1 / conditions.steps)


def _run(mechanism: Any, match: Match) -> Any:
    if match.conditions.deadline == "known":
        return mechanism.run()
    while not mechanism.state.ended:
        # NegMAS draws the end first in each step. So every pairing of a scenario ends at the same one.
        random.seed(f"{match.seed}/{mechanism.state.step}")
        mechanism.step()
    return mechanism.state


def _in_brief(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text[:200]).split())


def _watch(
    negotiator: Any, role: Role, space: ODRLOutcomeSpace, begin: Callable[[Role], None], turns: list[Role]
) -> None:
    """Counts a negotiator's moves and checks its offers, which NegMAS does not, and hides who it is."""
    strategy = type(negotiator)

    def move(self: Any, state: Any, dest: str | None = None) -> Any:
        begin(role)
        turns.append(role)
        try:
            answer = strategy.__call__(self, state, dest=dest)
            if answer.response == ResponseType.REJECT_OFFER and answer.outcome is not None:
                space.validate(tuple(getattr(answer.outcome, "outcome", answer.outcome)))
        except Exception as error:
            raise _Crash from error
        return answer

    negotiator.__class__ = type("Negotiator", (strategy,), {"__call__": move, "__module__": __name__})
    negotiator.name = negotiator.id = SIDES[role]


def serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    # What an agent prints must not be taken for a reply.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def reply(**message: object) -> None:
        replies.write(json.dumps(message) + "\n")

    # NegMAS's imports leave so many objects that collecting among them would slow every encounter.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    for line in sys.stdin:
        match = Match.model_validate_json(line)
        try:
            for agent in match.agents:
                strategy_of(agent)
        except Exception as error:
            reply(refusal=f'"{agent.strategy}" cannot be imported: {error}. Check its path, and PYTHONPATH.')
            continue
        ending = play(match, lambda role: reply(turn=SIDES[role]))
        reply(ending=ending.model_dump(), cpu_seconds=time.process_time())


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError, KeyboardInterrupt), lookups_remembered():
        serve()
