"""What other apps may use of rooms. docs/rooms.md describes it."""

from mediation.models import Room, RoomDesign
from mediation.rooms.bots import bot_turn
from mediation.rooms.erasure import erase_words
from mediation.rooms.lifecycle import (
    Occupant,
    close_room,
    open_room,
    post_notice,
    remove_person,
    room_ended,
    seat_lost,
)
from mediation.rooms.moves import say, table, vote
from mediation.rooms.oversight import researcher_acted
from mediation.rooms.record import SeatResult, results, talk_of
from mediation.rooms.setup import RoomSetup

__all__ = [
    "Occupant",
    "Room",
    "RoomDesign",
    "RoomSetup",
    "SeatResult",
    "bot_turn",
    "close_room",
    "erase_words",
    "open_room",
    "post_notice",
    "remove_person",
    "researcher_acted",
    "results",
    "room_ended",
    "say",
    "seat_lost",
    "table",
    "talk_of",
    "vote",
]
