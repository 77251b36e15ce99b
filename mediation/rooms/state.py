"""What a seat's browser is told. Only `shown_result` is private, and it goes to that seat alone."""

from typing import Any

from django.urls import reverse
from django.utils import timezone

from mediation.conversation import Proposal
from mediation.models import Room, RoomMessage, RoomSeat
from mediation.rooms.record import result_of, talk_of
from mediation.scenarios.schema import Setting
from parley.events.actions import cursor_of


def shown_message(setting: Setting, message: RoomMessage) -> dict[str, Any]:
    if not message.speaker:
        return {"id": message.pk, "speaker": None, "text": message.content}
    turn = message.turn
    tabled = turn.package if turn.vote is None else None
    # The page lists a tabled package itself.
    text = turn.text.removesuffix(f" {setting.describe(tabled)}.") if tabled else turn.text
    return {"id": message.pk, "speaker": turn.speaker, "text": text, "package": tabled, "vote": turn.vote}


def shown_table(table: Proposal | None) -> dict[str, Any] | None:
    return {"turn": table.turn, "package": table.package, "votes": table.votes} if table else None


def shown_deadline(room: Room) -> int:
    return round(room.deadline.timestamp() * 1000)


def shown_seats(room: Room) -> list[dict[str, Any]]:
    return [
        {
            "id": seat.party,
            "simulated": seat.is_simulated and room.setup.disclose_simulated,
            "away": seat.is_away,
        }
        for seat in room.seats.all()
    ]


def shown_result(seat: RoomSeat) -> dict[str, Any] | None:
    if seat.room.is_open:
        return None
    result = result_of(seat)
    return {"reason": result.end_reason, "agreement": result.agreement, "points": result.points}


def page_of(seat: RoomSeat) -> dict[str, Any]:
    """What `LiveState` starts from."""
    cursor = cursor_of(seat.room.stream_id)
    room = seat.room = Room.objects.defer("judgments").get(pk=seat.room_id)
    return {
        "state": {
            "messages": [shown_message(room.setup.scenario, message) for message in room.messages.all()],
            "table": shown_table(talk_of(room).on_the_table),
            "seats": shown_seats(room),
            "deadline": shown_deadline(room),
            "consensus": room.consensus if room.setup.show_consensus else None,
            "result": shown_result(seat),
        },
        "cursor": cursor,
        "now": timezone.now().timestamp() * 1000,
        "socket": f"/ws/streams/{room.stream_id}/",
        "refresh": reverse("mediation:room_state", args=[room.pk]),
    }
