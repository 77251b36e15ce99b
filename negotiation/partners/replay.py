"""Asking a player for its move. Players cannot be stored, so a process rebuilds them from the log."""

import math
import threading
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache

from negotiation.actions.record import flag_session
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.domains.base import Feature
from negotiation.models import Seat
from negotiation.partners.seeded import run_seeded
from negotiation.partners.strategies import Player, Strategy, Turn

# A NegMAS negotiator holds every outcome, so the cache counts outcomes: this many take about 300 MB.
CACHED_OUTCOMES = 2_000_000
SMALLEST_PLAYER = 4000


@dataclass
class LivePlayer:
    player: Player
    size: int
    # It has answered every turn of its seat up to the move with this number.
    answered: int = 0


_cache: LRUCache[tuple[str, int, str], LivePlayer] = LRUCache(CACHED_OUTCOMES, lambda live: live.size)
_cache_lock = threading.Lock()


def decide_by_strategy(seat: Seat, strategy: Strategy) -> Decision:
    """The move for the seat's current turn, or `PartnerFailed`. Call it outside any transaction."""
    session = seat.session
    key = (str(session.pk), seat.role, strategy.name)
    with _cache_lock:
        live = _cache.pop(key, None)
    if live is None or live.answered > session.move_count:
        live = _build(seat, strategy)
    # In the usual case, only the other side's move has happened since.
    if live.answered < session.move_count - 1:
        _catch_up(seat, live)
    relative_time = session.relative_time(session.move_count, session.turn_started_at)
    decision = _ask(seat, live, Turn(session.move_count, relative_time, session.offer, session.may_offer))
    if decision.kind == MoveKind.OFFER:
        with _cache_lock:
            _cache[key] = live
    return decision


def forget_players() -> None:
    with _cache_lock:
        _cache.clear()


def _build(seat: Seat, strategy: Strategy) -> LivePlayer:
    session = seat.session
    assert strategy.build is not None
    if Feature.LISTABLE in strategy.needs:
        # Importing draws random numbers and takes seconds, so it must not happen inside a step.
        import negotiation.partners.negmas_player  # noqa: F401

        size = math.prod(len(issue.values) for issue in session.domain.issues)
    else:
        size = 0
    build = partial(strategy.build, session.domain, seat.role, session.setup)
    return LivePlayer(run_seeded(f"{session.setup.seed}:{seat.role}", build), max(size, SMALLEST_PLAYER))


def _catch_up(seat: Seat, live: LivePlayer) -> None:
    """Ask again at each past turn. Where the answer differs, the log wins."""
    on_table = None
    for move in seat.session.moves.filter(number__range=(live.answered, seat.session.move_count)):
        if move.role == seat.role and move.number > live.answered:
            again = _ask(seat, live, Turn(move.number - 1, move.turn_relative_time, on_table, True))
            # A driver that takes over a person's seat is bound to differ from them.
            if move.actor == Actor.PARTNER and (again.kind, again.offer) != (move.kind, move.offer):
                flag_session(seat.session_id, "partner_diverged", f"Replay differed at move {move.number}.")
        on_table = move.offer


def _ask(seat: Seat, live: LivePlayer, turn: Turn) -> Decision:
    seed = f"{seat.session.setup.seed}:{seat.role}:{turn.moves_made}"
    decision = run_seeded(seed, partial(live.player.decide, turn))
    live.answered = turn.moves_made + 1
    return Decision(MoveKind.END) if decision.kind == MoveKind.OFFER and not turn.may_offer else decision
