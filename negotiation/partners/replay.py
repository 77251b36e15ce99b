"""Asking a player for its move. Players cannot be stored, so a process rebuilds them from the log."""

import math
import threading
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache

from negotiation.actions.record import flag_session
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.domains.base import Feature
from negotiation.floor import Floor
from negotiation.models import Move, Seat
from negotiation.partners.seeded import run_seeded
from negotiation.strategies import Player, Strategy, Turn
from parley.statements import first

# A NegMAS negotiator holds every outcome, so the cache counts outcomes: this many take about 300 MB.
CACHED_OUTCOMES = 2_000_000
SMALLEST_PLAYER = 4000


@dataclass
class LivePlayer:
    player: Player
    size: int
    # How many of its seat's turns it has answered.
    answered: int = 0


_cache: LRUCache[tuple[str, int, str], LivePlayer] = LRUCache(CACHED_OUTCOMES, lambda live: live.size)
_cache_lock = threading.Lock()


def decide_by_strategy(seat: Seat, strategy: Strategy) -> Decision:
    """The move for the seat's current turn, or `PartnerFailed`. Call it outside any transaction."""
    session = seat.session
    key = (str(session.pk), seat.role, strategy.name)
    with _cache_lock:
        live = _cache.pop(key, None)
    turns_had = session.floor.offers[seat.role] + session.floor.rejections[seat.role]
    if live is None or live.answered > turns_had:
        live = _build(seat, strategy)
    if live.answered < turns_had:
        _catch_up(seat, live)
    relative_time = session.relative_time(session.turn_started_at)
    heard = _last_message(seat) if strategy.reads_messages else ""
    turn = Turn(session.offers_made, relative_time, seat.offer_to_answer, seat.may_offer, heard)
    decision = _ask(seat, live, turn)
    if decision.kind == MoveKind.OFFER:
        with _cache_lock:
            _cache[key] = live
    return decision


def forget_players() -> None:
    with _cache_lock:
        _cache.clear()


def _last_message(seat: Seat) -> str:
    last = first(Move, session=seat.session_id, number=seat.session.move_count)
    return last.message if last and last.role != seat.role else ""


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
    session, partner = seat.session, seat.setup.partner
    floor, on_table, heard = Floor(), None, ""
    for move in session.moves.filter(number__lte=session.move_count, role__isnull=False):
        is_own = move.role == seat.role
        turns_had = floor.offers[seat.role] + floor.rejections[seat.role]
        if is_own and move.kind in (MoveKind.OFFER, MoveKind.REJECT) and turns_had >= live.answered:
            may_offer = floor.may_offer(session.setup, seat.role)
            again = _ask(
                seat, live, Turn(sum(floor.offers), move.turn_relative_time, on_table, may_offer, heard)
            )
            # A driver that takes over a person's seat is bound to differ from them, and so is a script.
            is_comparable = move.actor == Actor.PARTNER and may_offer and not (partner and partner.offers)
            if is_comparable and (again.kind, again.offer) != (move.kind, move.offer):
                flag_session(seat.session_id, "partner_diverged", f"Replay differed at move {move.number}.")
        floor = floor.after(move.number, move.role or 0, move.kind, move.message)
        if move.kind in (MoveKind.OFFER, MoveKind.REJECT):
            on_table = move.offer if floor.proposer == 1 - seat.role else None
        heard = "" if is_own else move.message


def _ask(seat: Seat, live: LivePlayer, turn: Turn) -> Decision:
    seed = f"{seat.session.setup.seed}:{seat.role}:{turn.moves_made}"
    decision = run_seeded(seed, partial(live.player.decide, turn))
    live.answered += 1
    return decision
