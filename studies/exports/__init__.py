"""The tables of an export. To add one, define a `Table` in a file of its own and list it here."""

from studies.exports.answers import ANSWERS
from studies.exports.assistant import ADVICE, CHAT
from studies.exports.events import EVENTS
from studies.exports.llm_calls import LLM_CALLS
from studies.exports.lobby import LOBBY
from studies.exports.moves import MOVES
from studies.exports.participants import PARTICIPANTS
from studies.exports.rooms import ROOM_TURNS, ROOMS
from studies.exports.sessions import SESSIONS
from studies.exports.tables import Table
from studies.prolific.export import PAYMENTS

TABLES: list[Table] = [
    PARTICIPANTS,
    SESSIONS,
    MOVES,
    CHAT,
    ADVICE,
    LOBBY,
    ROOMS,
    ROOM_TURNS,
    EVENTS,
    ANSWERS,
    LLM_CALLS,
    PAYMENTS,
]
