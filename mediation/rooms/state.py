"""What a seat's browser is told. Only `shown_result` is private, and it goes to that seat alone."""

from typing import Any

from django.urls import reverse

from mediation.conversation import Proposal
from mediation.models import Room, RoomMessage, RoomSeat
from mediation.rooms.record import result_of, talk_of
from mediation.scenarios.schema import Setting
from parley.events.actions import live_page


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
            "simulated": seat.is_simulated and room.setup.disclose_simulated and not _is_empty(room, seat),
            "away": seat.is_away,
        }
        | ({"left": True} if seat.taken_over_after is not None and _tells_of_leaving(room) else {})
        for seat in room.seats.all()
    ]


def shown_result(seat: RoomSeat) -> dict[str, Any] | None:
    if seat.room.is_open:
        return None
    result = result_of(seat)
    shown = {"reason": result.end_reason, "agreement": result.agreement, "points": result.points}
    return shown | (
        {"somebody_left": True} if result.was_left_waiting and _tells_of_leaving(seat.room) else {}
    )


def page_of(seat: RoomSeat) -> dict[str, Any]:
    return live_page(
        seat.room.stream_id, reverse("mediation:room_state", args=[seat.room_id]), lambda: _state(seat)
    )


def _state(seat: RoomSeat) -> dict[str, Any]:
    room = seat.room = Room.objects.defer("judgments").get(pk=seat.room_id)
    return {
        "messages": [shown_message(room.setup.scenario, message) for message in room.messages.all()],
        "table": shown_table(talk_of(room).on_the_table),
        "seats": shown_seats(room),
        "deadline": shown_deadline(room),
        "consensus": room.consensus if room.setup.show_consensus else None,
        "result": shown_result(seat),
    }


def _is_empty(room: Room, seat: RoomSeat) -> bool:
    return room.ends_when_left and seat.taken_over_after is not None


def _tells_of_leaving(room: Room) -> bool:
    """Otherwise it would give away that a simulated party has the seat."""
    return room.ends_when_left or room.setup.disclose_simulated
