"""How far Bambon has conceded at each turn. The rule is the same wherever it plays."""

from typing import NamedTuple

from odrl.bargaining.parameters import Parameters

# By this share of its turns, Bambon offers all that the rival is known to need.
_NEEDS_MET_AT = 0.8
# What the rival merely wants is held back, and given mostly in the last turns.
_WANTS_EXPONENT = 3


class Concession(NamedTuple):
    """Each is from 0 to 1."""

    needs: float
    """How far toward terms that the rival has shown it may sign."""
    wants: float
    """How far from there toward an offer that is worth to the rival what it asks."""


def share_of_turns(round_: int, rounds_left: int | None, parameters: Parameters) -> float:
    """It reaches 1 with a turn to spare, since an offer made in the very last may never be answered."""
    return round_ / (
        open_ended_turns(parameters) if rounds_left is None else max(1, round_ + rounds_left - 1)
    )


def open_ended_turns(parameters: Parameters) -> int:
    """With no deadline, Bambon concedes over half of the rounds after which it could withdraw."""
    return max(1, min(parameters.max_rounds, parameters.hopeless_window + parameters.hopeless_patience) // 2)


def concession_at(share: float) -> Concession:
    late = max(0.0, share - _NEEDS_MET_AT) / (1 - _NEEDS_MET_AT)
    return Concession(min(1.0, share / _NEEDS_MET_AT), min(1.0, late) ** _WANTS_EXPONENT)
