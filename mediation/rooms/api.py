"""What other apps may use of rooms. docs/mediation/rooms.md describes it."""

from mediation.models import Room, RoomDesign
from mediation.room_setup import RoomSetup
from mediation.rooms.actions.bots import bot_turn
from mediation.rooms.actions.erasure import erase_words
from mediation.rooms.actions.lifecycle import (
    Occupant,
    close_room,
    open_room,
    post_notice,
    remove_person,
    room_ended,
    seat_lost,
)
from mediation.rooms.actions.moves import say, table, vote
from mediation.rooms.actions.oversight import researcher_acted
from mediation.rooms.record import SeatResult, results, talk_of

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
