"""The database against what the bots were told, what the model billed and what Prolific paid."""

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from uuid import UUID

from django.db.models import Count, F
from django.utils import timezone

from benchmarks.faults.outsiders import mirrored
from benchmarks.faults.world import World
from mediation.models import Room, RoomMessage
from negotiation.models import Move, Session
from odrl.dataspace.models import Negotiation
from odrl.dataspace.protocol.states import State
from parley.events.consumers import HEARTBEAT_SECONDS
from parley.jobs.models import Job
from parley.llm.models import Budget, LLMCall
from parley.people.models import Presence
from parley.people.scopes import enclosing
from studies.lobby.models import Group, Ticket
from studies.models import Answer, Participant
from studies.pay.models import Bonus
from studies.prolific.models import state_of
from support_agent.models import ChatMessage, Turn

# The only failures that a person may meet are the model's own, and those of their budget.
MODEL_FAILURE = ("Its model failed", "budget:", "timeout:", "unavailable:")
# These say that somebody was alone in the lobby, or that a clock was given back the time of an outage.
HARMLESS_FLAGS = {"agent_filled_seat", "has_simulated_parties", "interrupted", "time_lost"}
OWN_WORDS = re.compile(r"\w+ says \d+")


def moves(world: World) -> Iterator[str]:
    """Every acknowledged move is there once, and every move that was shown is as it was shown."""
    stored = {(str(move.session_id), move.number): move for move in Move.objects.all()}
    for bot in world.bots:
        told = bot.told
        for verb, claims in [("acknowledged", told.moves_acknowledged), ("shown", told.moves_shown)]:
            for session, number, kind, offer, message in claims:
                move = stored.get((session, number))
                if (
                    move is None
                    or (move.kind, move.message) != (kind, message)
                    or offer not in (None, move.offer)
                ):
                    yield f"move {number} of {session} was {verb} to {bot.name}, but is not stored so"
        yield from (f"{bot.name}'s socket skipped what came before {gap}" for gap in told.gaps)
    written = Counter(move.message for move in stored.values() if OWN_WORDS.fullmatch(move.message))
    yield from (f'the move "{text}" is gone' for text in world.agent.acknowledged if not written[text])
    yield from (f'the move "{text}" is stored {times} times' for text, times in written.items() if times > 1)
    for session in Session.objects.all():
        if [move.number for move in session.moves.all()] != list(range(1, session.move_count + 1)):
            yield f"the moves of {session.pk} are not numbered 1 to {session.move_count}"


def answers(world: World) -> Iterator[str]:
    """Each bot is enrolled once, and its chat and survey answer are there once."""
    chats = Counter(ChatMessage.objects.filter(author="person").values_list("text", flat=True))
    if not chats:
        yield "no chat message got through, so the run shows nothing about the assistant"
    for bot in world.bots:
        for text in bot.told.chats_acknowledged:
            if chats[text] != 1:
                yield f'the chat message "{text}" is stored {chats[text]} times'
        if bot.told.completion_code:
            people = _participants(world, bot.name)
            if [person.exit_status for person in people] != ["done"]:
                yield f"{bot.name} got a code, but ended as {[person.exit_status for person in people]}"
            stored = Answer.objects.filter(visit__participant__in=people).values_list("value", flat=True)
            if list(stored) != [bot.told.answer_saved]:
                yield f"{bot.name}'s survey answer is not stored once"


def groups(world: World) -> Iterator[str]:
    """Each finisher was in one group, and a room's lines are stored once, as they were shown."""
    lines = {message.pk: message.turn.text for message in RoomMessage.objects.exclude(speaker="")}
    said = Counter(lines.values())
    for bot in world.bots:
        tickets = Ticket.objects.filter(participant__in=_participants(world, bot.name))
        if bot.told.completion_code and tickets.filter(group__isnull=False, dropped_at=None).count() != 1:
            yield f"{bot.name} finished, but not in one group"
        for text in bot.told.lines_acknowledged:
            if said[text] != 1:
                yield f'the line "{text}" is stored {said[text]} times'
        for number, text in bot.told.lines_shown:
            if not lines.get(number, "").startswith(text):
                yield f"line {number} was shown to {bot.name}, but is not stored so"
    for group in Group.objects.annotate(members=Count("tickets")).exclude(members=F("people")):
        yield f"the group {group.pk} has {group.members} members, and not {group.people}"
    for room in Room.objects.all():
        if room.is_open:
            yield f"the room {room.pk} is still open"
        yield from (f"the room {room.pk} is flagged {flag}" for flag in set(room.flags) - HARMLESS_FLAGS)


def endings(world: World) -> Iterator[str]:
    """Each round and room ended as its people were told."""
    stored = dict(
        [*Session.objects.values_list("pk", "status"), *Room.objects.values_list("pk", "end_reason")]
    )
    for bot in world.bots:
        for key, told in bot.told.endings.items():
            if stored.get(UUID(key)) != told:
                yield f"{bot.name} was told that {key} ended as {told}, and not {stored.get(UUID(key))}"


def contracts(world: World) -> Iterator[str]:
    """Each contract that was asked for is final, once, and the provider holds what the consumer does."""
    sides = Negotiation.objects.select_related("session")
    by_pid = {side.id.urn: side for side in sides}
    asked = {pid: side for pid, side in by_pid.items() if not side.partner_began}
    yield from (
        f"the negotiation {key} is gone" for key in world.connector.begun if UUID(key).urn not in asked
    )
    if not asked:
        yield f"no contract was begun, so the run shows nothing about them: {world.connector.last_refusal}"
    if len(by_pid) != 2 * len(asked):
        yield f"{len(asked)} requests began {len(by_pid) - len(asked)} negotiations at the provider"
    for pid, ours in asked.items():
        theirs = by_pid.get(ours.their_pid)
        if ours.state != State.FINALIZED or not theirs or mirrored(_held(ours)) != _held(theirs):
            yield f"{pid} is {ours.state}, or not so at the provider: {ours.ending}"


def progress(world: World) -> Iterator[str]:
    """Nobody is stuck, and no fault of ours ended a round or cost an assistant's answer."""
    yield from world.crashes
    yield from (f"{bot.name} is stuck {bot.doing}" for bot in world.bots if not bot.told.completion_code)
    for session in Session.objects.all():
        if session.is_running:
            yield f"the session {session.pk} is still running"
        for flag, cause in session.flags.items():
            if not (flag in HARMLESS_FLAGS or cause.startswith(MODEL_FAILURE)):
                yield f"the session {session.pk} is flagged {flag}: {cause}"
    yield from (f"the assistant's turn {turn.pk} never ended" for turn in Turn.objects.filter(is_done=False))
    yield from (f"the job {job.key} failed: {job.error}" for job in Job.objects.filter(status="failed"))
    yield from (f"the job {key} is still {status}" for key, status in unfinished_jobs(world.ended_at))


def presence(world: World) -> Iterator[str]:
    """Nobody who has left goes on counting as connected."""
    now = timezone.now()
    if Presence.objects.exists():
        time.sleep(HEARTBEAT_SECONDS + 1)
    yield from (f"{row.guest_id} is still seen" for row in Presence.objects.filter(seen_at__gt=now))


def unfinished_jobs(due_by: datetime) -> list[tuple[str, str]]:
    due = Job.objects.filter(check_at__isnull=False, run_after__lte=due_by)
    # These go on for as long as the study is open.
    return list(due.exclude(work__regex=r"\.(Poll|Pulse)$").values_list("key", "status"))


def budgets(world: World) -> Iterator[str]:
    """The provider's bill is within each cap, and each budget equals its calls."""
    logged: dict[str, int] = defaultdict(int)
    for scope, *tokens in LLMCall.objects.values_list("scope", "prompt_tokens", "completion_tokens"):
        for each in enclosing(scope):
            logged[each] += sum(tokens)
    by_scope = {budget.scope: budget for budget in Budget.objects.all()}
    for scope, budget in by_scope.items():
        if budget.used_tokens != logged[scope]:
            yield f"{budget} has used {budget.used_tokens} tokens, but its calls add up to {logged[scope]}"
        if budget.max_cost is not None and budget.used_cost > budget.max_cost:
            yield f"{budget} has used ${budget.used_cost} of ${budget.max_cost}"
    for name, billed in world.billed.items():
        for person in _participants(world, name):
            budget = by_scope[person.scope]
            if billed > min(budget.used_tokens, budget.max_tokens or 0):
                yield f"{name} was billed {billed} tokens; {budget.used_tokens} of {budget.max_tokens} count"
    if not LLMCall.objects.filter(status=LLMCall.Status.OVER_BUDGET).exists():
        yield "nobody reached their cap, so the run shows nothing about budgets"


def bonuses(world: World) -> Iterator[str]:
    """Prolific paid each finisher what they earned, once, unless Parley says that it does not know."""
    for bot in world.bots:
        payments = world.submissions[bot.name].bonus_payments
        bonus = Bonus.objects.filter(participant__in=_participants(world, bot.name)).first()
        if len(payments) > 1:
            yield f"{bot.name} was paid {len(payments)} times"
        elif bonus is None:
            if payments or bot.told.completion_code:
                yield f"{bot.name} has no bonus on record"
        elif payments != [bonus.cents] and (payments or state_of(bonus) != "unknown"):
            yield f"{bot.name} earned {bonus.cents} ({state_of(bonus)}), and was paid {payments}"


CHECKS = [moves, answers, groups, endings, contracts, progress, presence, budgets, bonuses]


def _participants(world: World, name: str) -> list[Participant]:
    return list(Participant.objects.filter(outside_id=world.submissions[name].participant))


def _held(side: Negotiation) -> str:
    return json.dumps([side.state, side.agreement, side.messages.count(), side.session.move_count])
