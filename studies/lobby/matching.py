"""Waiting in a lobby. Its lock is what makes a person matched or timed out, and never both."""

import hashlib
import json
import math
from datetime import UTC, datetime, timedelta
from random import Random

from django.db import transaction
from django.utils import timezone

from parley.events.actions import News, emit
from parley.events.models import EVERYONE, Listener, Stream
from parley.jobs.actions import enqueue
from parley.llm.budgets import set_budget
from parley.people import presence
from studies.design.document import StepSpec
from studies.lobby.factors import GroupFactors
from studies.lobby.models import Group, Lobby, Ticket
from studies.lobby.options import LobbyOptions
from studies.models import Participant, Visit

CHECK_SECONDS = 2
# A page with no socket asks for its state more often than this.
PRESENT_FOR = timedelta(seconds=8)
# After a gap this long between checks the server was down, and pages get as long again to reconnect.
OUTAGE = timedelta(seconds=15)


def lock_lobby(lobby_id: int) -> Lobby:
    lobbies = Lobby.objects.select_related("version__study")
    return lobbies.select_for_update(of=["self"], no_key=True).get(pk=lobby_id)


def join(participant: Participant, visit: Visit, step: StepSpec) -> None:
    """Needs the participant's lock, and takes the lobby's."""
    assert participant.guest_id is not None
    lobby = lock_lobby(_lobby_for(participant, step).pk)
    now = timezone.now()
    deadline = now + timedelta(seconds=LobbyOptions(**step.options).wait_seconds)
    if not lobby.tickets.filter(status=Ticket.Status.WAITING).exists():
        lobby.checked_at = now
    ticket = Ticket.objects.create(
        participant=participant, visit=visit, lobby=lobby, joined_at=now, seen_at=now, deadline=deadline
    )
    Listener.objects.update_or_create(
        stream_id=lobby.stream_id, guest_id=participant.guest_id, defaults={"audience": ticket.audience}
    )
    _check(lobby)


@transaction.atomic
def check_lobby(lobby_id: int) -> None:
    """Form the groups that can be formed, and end the waits that are over. Takes the lobby's lock."""
    _check(lock_lobby(lobby_id))


@transaction.atomic
def cut_short(ticket: Ticket, *, with_agents: bool) -> None:
    """End a preview's or a bot's wait now. Takes the lobby's lock."""
    lobby, now = lock_lobby(ticket.lobby_id), timezone.now()
    lobby.tickets.filter(pk=ticket.pk, status=Ticket.Status.WAITING).update(deadline=now, seen_at=now)
    lobby.checked_at = now
    _check(lobby, with_agents=with_agents)


def note_waiting(ticket: Ticket) -> None:
    Ticket.objects.filter(pk=ticket.pk, status=Ticket.Status.WAITING).update(seen_at=timezone.now())


def stop_waiting(ticket: Ticket) -> None:
    """Unless a group has just taken them. Takes the lobby's lock."""
    waiting = lock_lobby(ticket.lobby_id).tickets.filter(pk=ticket.pk, status=Ticket.Status.WAITING)
    waiting.update(status=Ticket.Status.LEFT, ended_at=timezone.now())


def queue_advance(participant: Participant, occasion: str) -> None:
    """Have a job move them on under their own lock, in case no page of theirs is open."""
    key, arguments = f"advance:{participant.token}:{occasion}", {"participant": participant.pk}
    enqueue("studies.lobby.jobs.Advance", key, participant.ownership, arguments)


def _lobby_for(participant: Participant, step: StepSpec) -> Lobby:
    pool = [GroupFactors(participant.design, step).pool_of(participant), participant.is_test]
    digest = hashlib.sha256(json.dumps([*pool, participant.pilot_id], sort_keys=True).encode()).hexdigest()
    defaults = {
        "stream": lambda: Stream.objects.create(**vars(participant.study.ownership.below("lobby"))),
        "checked_at": timezone.now(),
        "is_for_bots": participant.pilot_id is not None,
    }
    return Lobby.objects.get_or_create(
        version=participant.version, step_name=step.name, pool=digest, defaults=defaults
    )[0]


def _check(lobby: Lobby, *, with_agents: bool = False) -> None:
    options, now = LobbyOptions(**lobby.step.options), timezone.now()
    waiting = lobby.tickets.filter(status=Ticket.Status.WAITING)
    if now - lobby.checked_at > OUTAGE:
        waiting.filter(deadline__lt=now + OUTAGE).update(deadline=now + OUTAGE)
    present = _present(lobby, now)
    while len(present) >= options.size:
        _form_group(lobby, present[: options.size], now)
        present = present[options.size :]
    fills = with_agents or options.when_unmatched == "agents"
    if fills and any(ticket.deadline <= now for ticket in present):
        _form_group(lobby, present, now)
    for ticket in waiting.filter(deadline__lte=now):
        ticket.pay_cents = math.ceil(options.cents_a_minute * round(ticket.seconds_waited) / 60)
        _end_wait(ticket, Ticket.Status.UNMATCHED, now)
    count = waiting.filter(pk__in=[ticket.pk for ticket in present]).count()
    if count != lobby.present:
        emit(lobby.stream_id, [News(EVERYONE, "present", {"set": {"present": count}})])
    lobby.present, lobby.checked_at = count, now
    lobby.save(update_fields=["present", "checked_at"])
    if waiting.exists() and not lobby.is_for_bots:
        _queue_check(lobby, now)


def _present(lobby: Lobby, now: datetime) -> list[Ticket]:
    """Those who are waiting and connected, longest first. A browser can hold one seat in a group."""
    waiting = lobby.tickets.filter(status=Ticket.Status.WAITING)
    connected = presence.connected(waiting.values_list("participant__guest", flat=True))
    (waiting if lobby.is_for_bots else waiting.filter(participant__guest__in=connected)).update(seen_at=now)
    recent = waiting.filter(seen_at__gte=now - PRESENT_FOR).select_related("participant__study")
    return list({ticket.participant.guest_id: ticket for ticket in recent}.values())


def _form_group(lobby: Lobby, tickets: list[Ticket], now: datetime) -> None:
    design, study = lobby.version.design, lobby.version.study
    factors, used = GroupFactors(design, lobby.step), list(lobby.groups.values_list("condition", flat=True))
    rng = Random(f"{design.rules.seed}:{lobby.step_name}:{tickets[0].participant.code}")
    group = Group.objects.create(
        lobby=lobby,
        stream=Stream.objects.create(**vars(study.ownership)),
        formed_at=now,
        people=len(tickets),
        condition=factors.draw(used, rng),
        seed=rng.getrandbits(31),
    )
    Stream.objects.filter(pk=group.stream_id).update(scope=group.ownership.scope)
    size, rules = factors.options.size, design.rules
    max_tokens = rules.participant_max_tokens and rules.participant_max_tokens * size
    set_budget(group.ownership, max_cost=rules.participant_max_cost * size, max_tokens=max_tokens)
    dealt = factors.deal(rng)
    for ticket, seat in zip(tickets, rng.sample(range(size), len(tickets)), strict=True):
        ticket.group, ticket.seat, ticket.levels = group, seat, dealt[seat]
        guest_id = ticket.participant.guest_id
        assert guest_id is not None
        Listener.objects.create(stream_id=group.stream_id, guest_id=guest_id, audience="member")
        _end_wait(ticket, Ticket.Status.MATCHED, now)


def _end_wait(ticket: Ticket, status: Ticket.Status, now: datetime) -> None:
    ticket.status, ticket.ended_at = status, now
    ticket.save()
    go = {"go": ticket.participant.get_absolute_url()}
    emit(ticket.lobby.stream_id, [News(ticket.audience, "over", {"set": go})])
    queue_advance(ticket.participant, f"ticket:{ticket.pk}")


def _queue_check(lobby: Lobby, now: datetime) -> None:
    """The key is the next tick's, so any number of arrivals keep one chain of checks going."""
    tick = int(now.timestamp()) // CHECK_SECONDS + 1
    ownership, due = lobby.version.study.ownership, datetime.fromtimestamp(tick * CHECK_SECONDS, UTC)
    enqueue("studies.lobby.jobs.CheckLobby", f"lobby:{lobby.pk}:{tick}", ownership, {"lobby": lobby.pk}, due)
