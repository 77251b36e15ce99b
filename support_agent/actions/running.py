"""A turn's first and last steps. Both need the session's lock."""

from negotiation.actions.record import flag_session
from support_agent.actions.autopilot import catch_stall
from support_agent.actions.messages import Author, add_to_chat, keep_unfinished, lock_assistant, publish
from support_agent.actions.turns import start_next_turn
from support_agent.autopilot import has_to_drive
from support_agent.models import Assistant, Turn
from support_agent.wording import explain_failure


def begin_turn(assistant: Assistant, turn_id: int) -> Turn | None:
    """Bind the turn to what it sees now, unless an earlier attempt did. None if there is nothing to do."""
    seat = assistant.seat
    turn = seat.agent_turns.filter(pk=turn_id, is_done=False).first()
    if turn is None or turn.seen_moves is not None:
        return turn
    if turn.kind == Turn.Kind.AUTOPILOT and not has_to_drive(seat):
        finish_turn(assistant, turn_id)
        return None
    turn.seen_moves, turn.seen_draft_version = seat.session.move_count, seat.draft_version
    turn.save(update_fields=["seen_moves", "seen_draft_version"])
    return turn


def finish_turn(assistant: Assistant, turn_id: int, error: str = "") -> None:
    seat = assistant.seat
    turn = seat.agent_turns.filter(pk=turn_id, is_done=False).first()
    if turn is None:
        return
    turn.is_done = True
    turn.save(update_fields=["is_done"])
    if turn.kind != Turn.Kind.DRAFT:
        keep_unfinished(assistant)
    if error:
        flag_session(seat.session_id, "assistant_failed", error)
        add_to_chat(assistant, Author.SYSTEM, explain_failure(None))
    if turn.kind == Turn.Kind.DRAFT:
        return
    if turn.kind == Turn.Kind.AUTOPILOT:
        if seat.has_turn and turn.seen_moves in (None, seat.session.move_count):
            catch_stall(assistant)
            assistant = lock_assistant(seat)
        else:
            assistant.stalls = 0
    start_next_turn(assistant)
    publish(assistant)
