"""A stand-in for a person, for pilots."""

from random import Random
from uuid import UUID

from mediation.parties import build_party
from mediation.rooms.actions.moves import as_a_person, take_turn
from mediation.rooms.record import hurried, talk_of
from parley.live.actions import add_flag


def bot_turn(room_id: UUID, party: str, rng: Random) -> None:
    """Take one rule-based turn in a person's seat. It concedes by turns, so a pilot need not wait."""
    with as_a_person(room_id, party) as room:
        seat, talk = room.seats.get(party=party), talk_of(room)
        add_flag(seat, "bot")
        add_flag(room, "has_bots")
        seen = hurried(room, talk)
        bot = build_party(talk.agenda, seat.brief, "easy", None, Random(f"{room.seed} {party}"))
        table = seen.on_the_table
        if table and not table.is_refused and party not in table.votes:
            said = bot.answer(seen, table, rng)
        else:
            said = bot.speak(seen, bot.think(seen, 1, rng)[0], rng)
        take_turn(room, talk, party, said)
