"""What an instructor does in a class's lobby. Pairs are planned first, and form when the class starts."""

import secrets
from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from parley.commands import Refused
from studies.actions.locks import lock_study
from studies.actions.log import log_act
from studies.lobby.actions.matching import form_pair, lock_lobby, present_in, random_for
from studies.lobby.models import Lobby, Ticket
from studies.lobby.options import LobbyOptions
from studies.lobby.pairing import Seats, draw_pairs, pasts_of, seated
from studies.models import Study

# None of them can be taken for another from the back of a hall.
CODE_LETTERS = "ACDEFHJKLMNPRTUVWXY34679"
CODE_LENGTH = 5


@transaction.atomic
def join_code_of(study: Study) -> str:
    """Takes the study's lock."""
    study = lock_study(study)
    while not study.join_code:
        code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
        if not Study.objects.filter(join_code=code).exists():
            study.join_code = code
            study.save(update_fields=["join_code"])
    return study.join_code


def waiting_in(lobby: Lobby) -> QuerySet[Ticket]:
    return lobby.tickets.filter(status=Ticket.Status.WAITING).select_related("participant__study")


def planned_pairs(tickets: Iterable[Ticket]) -> list[Seats]:
    """A plan holds while both of its people wait, and neither has been given somebody else."""
    waiting, pairs = {ticket.pk: ticket for ticket in tickets}, list[Seats]()
    for ticket in waiting.values():
        partner = waiting.get(ticket.planned_partner_id or 0)
        if partner is ticket:
            pairs.append((None, ticket) if ticket.planned_seat else (ticket, None))
        elif partner and partner.planned_partner_id == ticket.pk and ticket.planned_seat == 0:
            pairs.append((ticket, partner))
    return pairs


@transaction.atomic
def draw(lobby: Lobby) -> None:
    """Pair those who are connected and have no partner yet. Takes the lobby's lock."""
    lobby = lock_lobby(lobby.pk)
    paired = {ticket for seats in planned_pairs(waiting_in(lobby)) if all(seats) for ticket in seats}
    free = [ticket for ticket in present_in(lobby, timezone.now()) if ticket not in paired]
    pasts, rng = pasts_of(free), random_for(lobby, free)
    pairs = draw_pairs(pasts, rng)
    if _has_agents(lobby):
        left_over = [ticket for ticket in free if not any(ticket in seats for seats in pairs)]
        pairs += [seated(ticket, None, pasts, rng) for ticket in left_over]
    for seats in pairs:
        _plan(seats)


@transaction.atomic
def assign(lobby: Lobby, first: int | None, second: int | None) -> None:
    """By ticket, with None for an agent. It undoes any pair that either was in. Takes the lobby's lock."""
    waiting = waiting_in(lock_lobby(lobby.pk)).in_bulk(filter(None, [first, second]))
    seats = (waiting.get(first), waiting.get(second))
    if any(pk and pk not in waiting for pk in (first, second)):
        raise Refused("stale", "One of them is no longer waiting. Choose again.")
    if len({ticket and ticket.participant.guest_id for ticket in seats}) < 2:
        raise Refused("invalid", "Choose two different people, who are in different browsers.")
    if not (all(seats) or _has_agents(lobby)):
        raise Refused("invalid", "This lobby fills no seat with an agent. Choose two people.")
    _plan(seats)


@transaction.atomic
def undo(lobby: Lobby, ticket: int | None = None) -> None:
    """That person's pair, or else all of them. Takes the lobby's lock."""
    waiting = waiting_in(lock_lobby(lobby.pk))
    (waiting.filter(pk=ticket) if ticket else waiting).update(planned_partner=None, planned_seat=None)


@transaction.atomic
def start(lobby: Lobby, instructor: User | None) -> int:
    """Form every planned pair, and say how many. Anybody else goes on waiting. Takes the lobby's lock."""
    lobby, now = lock_lobby(lobby.pk), timezone.now()
    if not (pairs := planned_pairs(waiting_in(lobby))):
        raise Refused("invalid", "Nobody is paired. Draw the pairs first.")
    for seats in pairs:
        form_pair(lobby, seats, now)
    log_act(lobby.version.study, instructor, "started_class", step=lobby.step_name, pairs=len(pairs))
    return len(pairs)


def _plan(seats: Seats) -> None:
    for seat, ticket in enumerate(seats):
        if ticket:
            Ticket.objects.filter(pk=ticket.pk).update(
                planned_partner=seats[1 - seat] or ticket, planned_seat=seat
            )


def _has_agents(lobby: Lobby) -> bool:
    return LobbyOptions(**lobby.step.options).when_unmatched == "agents"
