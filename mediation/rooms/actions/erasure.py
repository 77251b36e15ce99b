"""Erasing one person's words from a room that others shared."""

from uuid import UUID

from django.db import transaction

from mediation import archive
from mediation.evaluation.judgments import Judgments
from mediation.llm import RULE_BASED
from mediation.models import Room, StoredRun
from mediation.rooms.actions.lifecycle import locked, remove_person
from mediation.rooms.record import judgments_of, run_of
from parley.events.actions import NewEvent, emit
from parley.events.models import EVERYONE
from parley.live.actions import ERASED, add_flag, erase_from_events, stop_listening
from parley.llm.models import LLMCall
from parley.people.scopes import within


@transaction.atomic
def erase_words(room_id: UUID, party: str) -> None:
    """Their packages and votes stay, unnamed, since the others' results rest on them.

    Whatever a model wrote privately after reading their words goes too: thoughts, stances and the call log.
    """
    remove_person(room_id, party, "erased")
    room = locked(room_id)
    seat = room.seats.get(party=party)
    seat.guest, seat.next_url = None, ""
    add_flag(seat, "erased")
    seat.save()
    stop_listening(room.stream_id, seat.audience)
    _erase_turns(room, party)
    add_flag(room, "words_erased")
    room.erasures += 1
    room.failures = [failure | {"reason": ERASED} for failure in room.failures]
    if judgments := judgments_of(room):
        room.judgments = _without_words(judgments).model_dump_json()
    room.save()
    LLMCall.objects.filter(within(room.scope)).delete()
    if room.run:
        _erase_run(room, room.run)
    emit(room.stream_id, [NewEvent(EVERYONE, "reload", {})])


def _erase_turns(room: Room, party: str) -> None:
    for message in room.messages.exclude(speaker=""):
        changes = {"thoughts": [], **({"text": ERASED} if message.speaker == party else {})}
        message.content = message.turn.model_copy(update=changes).model_dump_json()
        message.save(update_fields=["content"])
    erase_from_events(room.stream_id, "message", "text", lambda message: message["speaker"] == party)


def _erase_run(room: Room, stored: StoredRun) -> None:
    archive.forget_calls_about(stored)
    # A judge at work on the run would bring the words back.
    stored.trials.all().delete()
    stored = StoredRun.objects.select_for_update().get(pk=stored.pk)
    run = run_of(room)
    run.judgments = [_without_words(judgments) for judgments in stored.read().judgments]
    stored.write(run)


def _without_words(judgments: Judgments) -> Judgments:
    if judgments.judge != RULE_BASED:
        for reading in judgments.stances:
            if reading.turn:
                reading.stances = dict.fromkeys(reading.stances, ERASED)
    for judgment in judgments.failed:
        judgment.failure = ERASED
    return judgments
