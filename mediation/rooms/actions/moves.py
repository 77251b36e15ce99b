"""Speaking, tabling and voting. People, bots, simulated parties and the mediator all end in `take_turn`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from mediation.conversation import MAX_TURNS, Proposal, Talk, Thought, Utterance
from mediation.models import Room, RoomMessage
from mediation.room_setup import MAX_MESSAGE_LENGTH
from mediation.rooms.actions import schedule
from mediation.rooms.actions.lifecycle import end, locked
from mediation.rooms.record import talk_of
from mediation.rooms.state import shown_message, shown_table
from mediation.runs.record import RecordedTurn
from mediation.scenarios.schema import MEDIATOR, Package
from parley.commands import Refused
from parley.events.actions import NewEvent, emit
from parley.events.models import EVERYONE
from parley.live.absence import note_here
from parley.text import storable


def say(room_id: UUID, party: str, text: str, key: str = "") -> None:
    """A second call with the same `key` does nothing."""
    text = storable(text).strip()
    if not 0 < len(text) <= MAX_MESSAGE_LENGTH:
        raise Refused("invalid", _("Write from 1 to %(most)d characters.") % {"most": MAX_MESSAGE_LENGTH})
    with as_a_person(room_id, party) as room:
        if not _is_repeat(room, party, key):
            take_turn(room, talk_of(room), party, Utterance(text=text), key=key)


def table(room_id: UUID, party: str, package: Package, key: str = "") -> None:
    """It replaces the package on the table, and counts as the party's vote for it."""
    with as_a_person(room_id, party) as room:
        talk = talk_of(room)
        try:
            talk.agenda.check_positions(package, whole=True)
        except ValueError:
            raise Refused("invalid", _("Choose one option for every topic.")) from None
        if _is_repeat(room, party, key):
            return
        if talk.on_the_table and talk.on_the_table.package == package:
            _vote(room, talk, party, talk.on_the_table, accept=True, key=key)
        else:
            take_turn(
                room, talk, party, Utterance(text=_("I propose this package."), package=package), key=key
            )


def vote(room_id: UUID, party: str, tabled_at: int, accept: bool) -> None:
    """`tabled_at` is the turn that tabled the package which the voter saw. A vote can be changed."""
    with as_a_person(room_id, party) as room:
        talk = talk_of(room)
        if talk.on_the_table is None or talk.on_the_table.turn != tabled_at:
            raise Refused("stale", _("Another package is on the table now. Look at it before you vote."))
        _vote(room, talk, party, talk.on_the_table, accept=accept)


@contextmanager
def as_a_person(room_id: UUID, party: str) -> Iterator[Room]:
    with transaction.atomic():
        room = locked(room_id)
        if not takes_turns(room):
            raise Refused("ended", _("The talks are over."))
        if not note_here(room.seats.filter(party=party, is_simulated=False)):
            raise Refused("no_seat", _("You no longer have a seat in this room."))
        yield room


def takes_turns(room: Room) -> bool:
    return room.is_open and timezone.now() < room.deadline


def take_turn(
    room: Room, talk: Talk, speaker: str, said: Utterance, thoughts: Sequence[Thought] = (), key: str = ""
) -> None:
    """Needs the room's lock, and the talk as it was read under it."""
    now = timezone.now()
    turn = RecordedTurn(
        **_fitted(said, speaker, talk.on_the_table).model_dump(),
        number=room.turn_count + 1,
        speaker=speaker,
        thoughts=list(thoughts),
        seconds=round((now - room.opened_at).total_seconds(), 2),
    )
    message = RoomMessage.objects.create(
        room=room, speaker=speaker, content=turn.model_dump_json(), key=key, created_at=now
    )
    room.turn_count, room.last_turn_at = turn.number, now
    proposal = replace(talk, turns=(*talk.turns, turn.public())).on_the_table
    data = {"add": {"messages": shown_message(talk.agenda, message)}, "set": {"table": shown_table(proposal)}}
    emit(room.stream_id, [NewEvent(EVERYONE, "message", data)])
    if proposal and all(proposal.votes.get(party) for party in room.setup.party_ids):
        end(room, Room.End.AGREEMENT)
    elif turn.number == MAX_TURNS:
        end(room, Room.End.FULL)
    else:
        schedule.wake_everyone(room)
        room.save()


def _vote(room: Room, talk: Talk, party: str, proposal: Proposal, *, accept: bool, key: str = "") -> None:
    if proposal.votes.get(party) is not accept:
        text = _("I accept the package on the table.") if accept else _("I refuse the package on the table.")
        take_turn(room, talk, party, Utterance(text=text, package=proposal.package, vote=accept), key=key)


def _is_repeat(room: Room, party: str, key: str) -> bool:
    return bool(key) and room.messages.filter(speaker=party, key=key).exists()


def _fitted(said: Utterance, speaker: str, proposal: Proposal | None) -> Utterance:
    """A model may vote on a package that is not on the table, or table the one that is, wiping its votes."""
    if said.package is None:
        return said
    is_on_the_table = proposal is not None and proposal.package == said.package
    if is_on_the_table and speaker != MEDIATOR:
        return said.model_copy(update={"vote": said.vote is not False})
    if is_on_the_table or said.vote is False:
        return said.model_copy(update={"positions": said.backed, "package": None, "vote": None})
    return said.model_copy(update={"vote": None})
