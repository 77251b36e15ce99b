"""A participant's page in a room, and its commands."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe
from pydantic import Field

from mediation.models import RoomSeat
from mediation.room_setup import MAX_MESSAGE_LENGTH
from mediation.rooms.actions import moves
from mediation.rooms.state import page_of
from mediation.scenarios.schema import MEDIATOR
from parley.commands import Body, command, read_body
from parley.live.absence import note_here
from parley.people.guests import guest_id_in
from parley.people.limits import limit_rate

MESSAGES_A_MINUTE = 20
PACKAGES_A_MINUTE = 10
VOTES_A_MINUTE = 20


class Saying(Body):
    text: str
    key: str = Field(default="", max_length=64)


class Tabling(Body):
    package: dict[str, str]
    key: str = Field(default="", max_length=64)


class Voting(Body):
    tabled_at: int
    accept: bool


def own_seat(request: HttpRequest, room_id: UUID) -> RoomSeat:
    if (guest_id := guest_id_in(request.COOKIES)) is None:
        raise Http404
    seats = RoomSeat.objects.select_related("room").defer("room__judgments")
    return get_object_or_404(seats, room_id=room_id, guest_id=guest_id)


@require_safe
@never_cache
@ensure_csrf_cookie
def room_page(request: HttpRequest, room_id: UUID) -> HttpResponse:
    seat = own_seat(request, room_id)
    if seat.is_simulated:
        return render(request, "mediation/rooms/seat_lost.html", {"seat": seat})
    setup, brief = seat.room.setup, seat.brief
    agenda = setup.scenario.public()
    topics = [
        {
            "id": topic.id,
            "name": topic.name,
            "description": topic.description,
            "options": [
                {"id": option, "label": label, "points": brief.points[topic.id][option]}
                for option, label in topic.options.items()
            ],
        }
        for topic in agenda.topics
    ]
    page = page_of(seat) | {
        "me": seat.party,
        "names": {party.id: party.name for party in agenda.parties} | {MEDIATOR: _("Mediator")},
        "topics": topics,
        "walkAway": brief.walk_away,
    }
    context = {
        "page": page,
        "agenda": agenda,
        "brief": brief,
        "topics": topics,
        "next_url": seat.next_url,
        "max_length": MAX_MESSAGE_LENGTH,
        "has_mediator": setup.mediator != "none",
        "shows_consensus": setup.show_consensus,
        "names_simulated": setup.disclose_simulated and "has_simulated_parties" in seat.room.flags,
        "parties_are_rule_based": setup.party_model is None,
    }
    return render(request, "mediation/rooms/room.html", context)


@require_safe
@never_cache
def room_state(request: HttpRequest, room_id: UUID) -> HttpResponse:
    seat = own_seat(request, room_id)
    if seat.is_simulated:
        raise Http404
    # On a network that blocks sockets, asking for the state is the only sign of life.
    note_here(RoomSeat.objects.filter(pk=seat.pk))
    return JsonResponse(page_of(seat))


@command
def say(request: HttpRequest, room_id: UUID) -> None:
    party, body = _limited(request, room_id, "say", MESSAGES_A_MINUTE), read_body(request, Saying)
    moves.say(room_id, party, body.text, body.key)


@command
def table(request: HttpRequest, room_id: UUID) -> None:
    party, body = _limited(request, room_id, "table", PACKAGES_A_MINUTE), read_body(request, Tabling)
    moves.table(room_id, party, body.package, body.key)


@command
def vote(request: HttpRequest, room_id: UUID) -> None:
    party, body = _limited(request, room_id, "vote", VOTES_A_MINUTE), read_body(request, Voting)
    moves.vote(room_id, party, body.tabled_at, body.accept)


def _limited(request: HttpRequest, room_id: UUID, kind: str, per_minute: int) -> str:
    seat = own_seat(request, room_id)
    limit_rate(f"room-{kind}:{seat.pk}", per_minute=per_minute)
    return seat.party
