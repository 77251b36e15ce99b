"""Partners that misbehave, and one that can be caught in the middle of its job."""

import os
import time
from pathlib import Path

from negotiation.decisions import Decision, MoveKind
from negotiation.partners.catalogue import negmas_strategy
from negotiation.partners.strategies import Strategy
from tests.desks import MIDDLE, WORST


class Crashing:
    def decide(self, turn):
        raise RuntimeError("Out of ideas")


class Hanging:
    def decide(self, turn):
        while True:
            time.sleep(0.01)


class Cheating:
    def decide(self, turn):
        return Decision(MoveKind.OFFER, {**WORST, "Salary": "$1"})


class Fickle:
    """Its answers depend on something that a replay does not have."""

    offer = WORST

    def decide(self, turn):
        return Decision(MoveKind.OFFER, Fickle.offer)


class Stalling:
    """With STALL_MARK set, it leaves that file at its second turn and waits to be killed."""

    def decide(self, turn):
        if turn.moves_made == 3 and os.environ.get("STALL_MARK"):
            Path(os.environ["STALL_MARK"]).touch()
            time.sleep(600)
        return Decision(MoveKind.OFFER, MIDDLE)


class Angry:
    def decide(self, turn):
        return Decision(MoveKind.OFFER, WORST, f"“{turn.message}” makes me really angry")


STRATEGIES = [
    Strategy(player.__name__, player.__name__, "", lambda *_, player=player: player())
    for player in (Crashing, Hanging, Cheating, Fickle, Stalling, Angry)
]
STRATEGIES.append(negmas_strategy("Echo", "", "tests.negotiation.negotiators.Echo"))
