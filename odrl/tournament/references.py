"""Two agents that frame a result: one gives everything away, and one knows everything."""

from negmas.sao import ResponseType, SAONegotiator, SAOState

from odrl.outcomes.space import Outcome
from odrl.tournament.seats import Seat

__all__ = ["Oracle", "Pushover"]

# Points on the frontier lie at least this far apart, as a share of one issue.
_SPACING = 0.002


class Pushover(SAONegotiator):
    """Accepts any lawful offer, and otherwise offers the lawful point nearest to the rival's last one."""

    def __init__(self, seat: Seat) -> None:
        super().__init__(ufun=seat.ufun)
        self._lawful = seat.lawful_grid()
        self._bid = self._lawful.nearest(seat.space.opening(seat.role))

    def propose(self, state: SAOState, dest: str | None = None) -> Outcome | None:
        return self._bid

    def respond(self, state: SAOState, source: str | None = None) -> ResponseType:
        if state.current_offer is None:
            return ResponseType.REJECT_OFFER
        offer = tuple(state.current_offer)
        nearest = self._lawful.nearest(offer)
        self._bid = nearest or self._bid
        return ResponseType.ACCEPT_OFFER if nearest == offer else ResponseType.REJECT_OFFER


class Oracle(SAONegotiator):
    """No entrant: it alone is given the rival's seat.

    It holds out for its best contract that is lawful for both and worth the rival's reserved value. In the
    last step it takes any lawful offer above its own reserved value.
    """

    def __init__(self, seat: Seat, rival: Seat) -> None:
        super().__init__(ufun=seat.ufun)
        self._seat, self._lawful = seat, seat.lawful_grid()
        self._bid = _best_contract(seat, rival) or self._lawful.nearest(seat.space.opening(seat.role))

    def propose(self, state: SAOState, dest: str | None = None) -> Outcome | None:
        return self._bid

    def respond(self, state: SAOState, source: str | None = None) -> ResponseType:
        if state.current_offer is None or not self._lawful.allows(offer := tuple(state.current_offer)):
            return ResponseType.REJECT_OFFER
        ufun = self._seat.ufun
        is_last_step = self.nmi.n_steps is not None and state.step + 1 >= self.nmi.n_steps
        is_enough = self._bid is not None and ufun(offer) >= ufun(self._bid)
        if is_enough or (is_last_step and ufun(offer) > ufun.reserved_value):
            return ResponseType.ACCEPT_OFFER
        return ResponseType.REJECT_OFFER


def _best_contract(seat: Seat, rival: Seat) -> Outcome | None:
    """Builds the Pareto frontier of the contracts that are lawful for both, issue by issue."""
    space = seat.space
    grids = seat.lawful_grid(), rival.lawful_grid()
    openings = zip(space.dimensions, space.opening(seat.role), space.opening(rival.role), strict=True)
    frontier: list[tuple[float, float, Outcome]] = [(0.0, 0.0, ())]
    for index, (dimension, our_best, their_best) in enumerate(openings):
        points = [
            (
                ours + dimension.similarity(level, our_best),
                theirs + dimension.similarity(level, their_best),
                (*outcome, level),
            )
            for level in set(grids[0].levels(index)) & set(grids[1].levels(index))
            for ours, theirs, outcome in frontier
        ]
        frontier = []
        for point in sorted(points, reverse=True):
            if not frontier or point[1] > frontier[-1][1] + _SPACING:
                frontier.append(point)
    for *_, outcome in frontier:
        if rival.ufun(outcome) >= rival.ufun.reserved_value and all(grid.allows(outcome) for grid in grids):
            return outcome
    return None
