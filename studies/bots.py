"""What a step kind's `bot_turn` is given in place of a plain generator."""

from collections.abc import Callable
from random import Random

from negotiation.decisions import Decision
from negotiation.models import Seat


class Bot(Random):
    # With a planted effect: the higher, the harder it bargains and the higher it scores on each scale.
    lean: float | None = None
    # With a model, its move at the desk.
    decide: Callable[[Seat], Decision] | None = None


def lean_of(rng: Random) -> float | None:
    return rng.lean if isinstance(rng, Bot) else None
