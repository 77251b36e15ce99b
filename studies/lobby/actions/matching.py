"""Waiting in a lobby. Its lock is what makes a person matched or timed out, and never both."""

import hashlib
import json
import math
from datetime import datetime, timedelta
from random import Random

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from parley.events.actions import NewEvent, emit
from parley.events.models import EVERYONE, Listener, Stream
from parley.health.outages import OUTAGE
from parley.jobs.actions import enqueue
from parley.live.absence import AWAY_AFTER, note_connected, note_here, was_outage
from parley.llm.budgets import set_budget
from studies.design.document import StepSpec
from studies.lobby.factors import GroupFactors
from studies.lobby.models import Group, Lobby, Ticket
from studies.lobby.options import LobbyOptions
from studies.lobby.pairing import Seats, draw_pairs, pasts_of, seated
from studies.models import Participant, Visit

CHECK_EVERY = timedelta(seconds=2)


def lock_lobby(lobby_id: int) -> Lobby:
    lobbies = Lobby.objects.select_related("version__study")
    return lobbies.select_for_update(of=["self"], no_key=True).get(pk=lobby_id)


def join(participant: Participant, visit: Visit, step: StepSpec, name: str = "") -> None:
    """Needs the participant's lock, and takes the lobby's."""
    assert participant.guest_id is not None
    lobby = lock_lobby(_lobby_for(participant, step).pk)
    now = timezone.now()
    deadline = now + timedelta(seconds=LobbyOptions(**step.options).wait_seconds)
    if not lobby.tickets.filter(status=Ticket.Status.WAITING).exists():
        lobby.checked_at = now
    ticket = Ticket.objects.create(
        participant=participant,
        visit=visit,
        lobby=lobby,
        joined_at=now,
        seen_at=now,
        deadline=deadline,
        name=name,
    )
    Listener.objects.update_or_create(
        stream_id=lobby.stream_id, guest_id=participant.guest_id, defaults={"audience": ticket.audience}
    )
    _check(lobby)
    if not lobby.is_for_bots and Lobby.objects.filter(pk=lobby.pk, is_checked=False).update(is_checked=True):
        key, arguments = f"lobby:{lobby.pk}:from:{ticket.pk}", {"lobby": lobby.pk}
        enqueue(
            "studies.lobby.jobs.CheckLobby", key, participant.study.ownership, arguments, now + CHECK_EVERY
        )


@transaction.atomic
def check_lobby(lobby_id: int) -> datetime | None:
    """Form the groups that can be formed, end the waits that are over, and say when to check again.

    Takes the lobby's lock.
    """
    lobby = lock_lobby(lobby_id)
    _check(lobby)
    if lobby.tickets.filter(status=Ticket.Status.WAITING).exists():
        return timezone.now() + CHECK_EVERY
    Lobby.objects.filter(pk=lobby_id).update(is_checked=False)
    return None


@transaction.atomic
def cut_short(ticket: Ticket, *, with_agents: bool) -> None:
    """End a preview's or a bot's wait now. Takes the lobby's lock."""
    lobby, now = lock_lobby(ticket.lobby_id), timezone.now()
    lobby.tickets.filter(pk=ticket.pk, status=Ticket.Status.WAITING).update(deadline=now, seen_at=now)
    lobby.checked_at = now
    _check(lobby, with_agents=with_agents)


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
    # Bots need no server, and a pilot on a stopped site would wait for it for ever.
    if not lobby.is_for_bots and was_outage(lobby.checked_at):
        waiting.filter(joined_at__lte=lobby.checked_at).update(
            deadline=F("deadline") + (now - lobby.checked_at)
        )
        # Pages need time to reconnect.
        waiting.filter(deadline__lt=now + OUTAGE).update(deadline=now + OUTAGE)
    present = present_in(lobby, now)
    form = _form_drawn_pairs if options.draws_pairs else _form_in_order
    form(lobby, present, now, fills=with_agents or options.when_unmatched == "agents")
    # It takes a while to tell somebody who has gone from a site that has stalled.
    in_doubt = Q(seen_at__gt=now - 2 * OUTAGE, seen_at__lt=now - AWAY_AFTER)
    for ticket in waiting.filter(~in_doubt, deadline__lte=now):
        ticket.pay_cents = math.ceil(options.cents_a_minute * round(ticket.seconds_waited) / 60)
        _end_wait(ticket, Ticket.Status.UNMATCHED, now)
    count = waiting.filter(pk__in=[ticket.pk for ticket in present]).count()
    if count != lobby.present:
        emit(lobby.stream_id, [NewEvent(EVERYONE, "present", {"set": {"present": count}})])
    lobby.present, lobby.checked_at = count, now
    lobby.save(update_fields=["present", "checked_at"])


def _form_in_order(lobby: Lobby, present: list[Ticket], now: datetime, *, fills: bool) -> None:
    size = LobbyOptions(**lobby.step.options).size
    while len(present) >= size:
        _form_group(lobby, present[:size], now)
        present = present[size:]
    if fills and any(ticket.deadline <= now for ticket in present):
        _form_group(lobby, present, now)


def _form_drawn_pairs(lobby: Lobby, present: list[Ticket], now: datetime, *, fills: bool) -> None:
    """Once a wait is over, any new partner is better than none, with or without the instructor."""
    overdue = [ticket for ticket in present if ticket.deadline <= now]
    if lobby.is_for_bots:
        present = present if overdue else []
    elif LobbyOptions(**lobby.step.options).led_by_instructor:
        present = overdue
    if not present:
        return
    pasts, rng = pasts_of(present), random_for(lobby, present)
    for seats in draw_pairs(pasts, rng, must_swap=not overdue):
        form_pair(lobby, seats, now)
    for ticket in overdue:
        if fills and ticket.group is None:
            form_pair(lobby, seated(ticket, None, pasts, rng), now)


def random_for(lobby: Lobby, tickets: list[Ticket]) -> Random:
    return Random(
        f"{lobby.version.design.rules.seed}:{lobby.step_name}:{[t.participant.code for t in tickets]}"
    )


def form_pair(lobby: Lobby, seats: Seats, now: datetime) -> None:
    """Needs the lobby's lock."""
    taken = {seat: ticket for seat, ticket in enumerate(seats) if ticket}
    _form_group(lobby, list(taken.values()), now, list(taken))


def present_in(lobby: Lobby, now: datetime) -> list[Ticket]:
    """Those who are waiting and connected, longest first. A browser can hold one seat in a group."""
    waiting = lobby.tickets.filter(status=Ticket.Status.WAITING)
    if lobby.is_for_bots:
        note_here(waiting)
    note_connected(waiting, "participant__guest")
    recent = waiting.filter(seen_at__gte=now - AWAY_AFTER).select_related("participant__study")
    return list({ticket.participant.guest_id: ticket for ticket in recent}.values())


def _form_group(lobby: Lobby, tickets: list[Ticket], now: datetime, seats: list[int] | None = None) -> None:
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
    for ticket, seat in zip(tickets, seats or rng.sample(range(size), len(tickets)), strict=True):
        ticket.group, ticket.seat, ticket.levels = group, seat, dealt[seat]
        guest_id = ticket.participant.guest_id
        assert guest_id is not None
        Listener.objects.create(stream_id=group.stream_id, guest_id=guest_id, audience="member")
        _end_wait(ticket, Ticket.Status.MATCHED, now)


def _end_wait(ticket: Ticket, status: Ticket.Status, now: datetime) -> None:
    ticket.status, ticket.ended_at = status, now
    ticket.save()
    go = {"go": ticket.participant.get_absolute_url()}
    emit(ticket.lobby.stream_id, [NewEvent(ticket.audience, "over", {"set": go})])
    queue_advance(ticket.participant, f"ticket:{ticket.pk}")
