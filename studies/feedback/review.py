"""What a reviewer reads of a round, and what it writes. It knows no more than the person does."""

from dataclasses import dataclass, field
from functools import cached_property

from negotiation.models import Move
from negotiation.viewpoint import Viewpoint
from studies.models import Visit


@dataclass
class Review:
    summary: str
    # By the number of one of the person's own moves.
    comments: dict[int, str] = field(default_factory=dict)


class PlayedRound:
    def __init__(self, visit: Visit) -> None:
        assert visit.seat is not None
        self.visit, self.view = visit, Viewpoint(visit.seat)

    @cached_property
    def moves(self) -> list[Move]:
        return [move for move in self.view.moves if move.role is not None]

    def is_own(self, move: Move) -> bool:
        return move.role == self.visit.role
