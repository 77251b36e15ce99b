"""The queue of a seat's turns. Every function needs the session's lock, and its caller publishes."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from parley.jobs.actions import enqueue
from support_agent.actions.messages import keep_unfinished
from support_agent.models import Assistant, Turn


def queue_turn(assistant: Assistant, kind: Turn.Kind, text: str = "", **asked_at: int) -> None:
    turn = Turn.objects.create(seat=assistant.seat, kind=kind, text=text, **asked_at)
    if kind == Turn.Kind.DRAFT:
        _enqueue(assistant, turn)
    else:
        start_next_turn(assistant)


def start_next_turn(assistant: Assistant) -> None:
    """A turn has one job, however often this is called."""
    if turn := assistant.open_turns.first():
        _enqueue(assistant, turn)


def fence_turns(assistant: Assistant, which: Q | None = None) -> None:
    """Close turns, by default all. One in flight can then do nothing more, and nobody waits for it."""
    assistant.seat.agent_turns.filter(which or Q(), is_done=False).update(is_done=True)
    if assistant.writing and not assistant.open_turns.filter(pk=assistant.writing["turn"]).exists():
        keep_unfinished(assistant)
    start_next_turn(assistant)


def _enqueue(assistant: Assistant, turn: Turn) -> None:
    seat, autopilot = assistant.seat, assistant.setup.autopilot
    delay = autopilot.step_delay if autopilot and turn.kind == Turn.Kind.AUTOPILOT else 0
    enqueue(
        "support_agent.jobs.AgentTurn",
        f"agent:{seat.session_id}:{turn.pk}",
        seat.ownership,
        {"session": str(seat.session_id), "role": seat.role, "turn": turn.pk},
        run_after=timezone.now() + timedelta(seconds=delay),
    )
