"""What an export covers, loaded a few participants at a time so that its size costs no memory."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from negotiation.models import Activity, Move, Seat, Session
from parley.llm.models import LLMCall
from parley.people.scopes import within
from studies.lobby.models import Ticket
from studies.models import Answer, Participant, Study, Version, Visit
from support_agent.models import Advice, ChatMessage

BATCH_SIZE, SUMMARY_BATCH_SIZE = 25, 100
IDS_IN_A_QUERY = 900


def scope_part(scope: str, kind: str) -> str | None:
    found = re.search(rf"/{kind}:([^/]+)", scope)
    return found[1] if found else None


@dataclass
class Selection:
    study: Study
    include_test: bool = False
    include_ids: bool = False
    # Narrows the participants further.
    only: Q | None = None
    # A summary reads scores and outcomes. Moves, calls, words and times are most of the loading.
    is_summary: bool = False

    @property
    def participants(self) -> QuerySet[Participant]:
        everyone = self.study.participants.filter(self.only or Q())
        return everyone if self.include_test else everyone.filter(is_test=False)

    @cached_property
    def _version_ids(self) -> dict[int, int]:
        """Read once, so that whoever enrols during an export is in no table rather than in some."""
        return dict(self.participants.values_list("pk", "version"))

    @property
    def participant_ids(self) -> list[int]:
        return list(self._version_ids)

    @cached_property
    def versions(self) -> dict[int, Version]:
        used = Q(pk__in=set(self._version_ids.values())) | Q(number__isnull=False)
        return {version.pk: version for version in self.study.versions.filter(used)}

    @cached_property
    def call_ids(self) -> dict[int | None, list[int]]:
        """By participant. A group's are its first member's, and calls that belong to none are under None."""
        ids = defaultdict(list)
        members = Ticket.objects.filter(participant__study=self.study, group__isnull=False).reverse()
        first_of = {str(group): person for group, person in members.values_list("group", "participant")}
        calls = LLMCall.objects.filter(within(self.study.ownership.scope)).order_by("pk")
        for pk, scope in calls.values_list("pk", "scope").iterator():
            participant = scope_part(scope, "participant") or first_of.get(scope_part(scope, "group") or "")
            ids[int(participant) if participant else None].append(pk)
        return ids

    def batches(self) -> Iterator["Batch"]:
        ids, size = self.participant_ids, SUMMARY_BATCH_SIZE if self.is_summary else BATCH_SIZE
        for start in range(0, len(ids), size):
            participants = list(self.study.participants.filter(pk__in=ids[start : start + size]))
            for participant in participants:
                participant.version = self.versions[participant.version_id]
            yield Batch(self, participants)


def calls_with(ids: list[int]) -> Iterator[LLMCall]:
    for start in range(0, len(ids), IDS_IN_A_QUERY):
        yield from (
            LLMCall.objects.filter(pk__in=ids[start : start + IDS_IN_A_QUERY]).defer("sent").order_by("pk")
        )


@dataclass
class Round:
    """A session, from the side of one participant."""

    visit: Visit
    session: Session
    seat: Seat
    other_seat: Seat
    moves: list[Move]


@dataclass
class Batch:
    selection: Selection
    participants: list[Participant]

    @cached_property
    def visits(self) -> dict[int, dict[int, Visit]]:
        """By participant, then by position."""
        people = {participant.pk: participant for participant in self.participants}
        visits: dict[int, dict[int, Visit]] = {pk: {} for pk in people}
        rows = Visit.objects.filter(participant__in=people).defer("draft")
        for visit in self._without(rows, "started_at", "finished_at"):
            visit.participant = people[visit.participant_id]
            visits[visit.participant_id][visit.position] = visit
        return visits

    @cached_property
    def answers(self) -> dict[int, list[Answer]]:
        """By visit."""
        rows = Answer.objects.filter(visit__participant__in=self.participants)
        is_summary = self.selection.is_summary
        return _grouped(_plain(rows, "visit_id", "item", "score") if is_summary else rows, "visit_id")

    @cached_property
    def rounds(self) -> list[Round]:
        played = [visit for visits in self.visits.values() for visit in visits.values() if visit.session_id]
        rows = Session.objects.prefetch_related(None if self.selection.is_summary else "attendances")
        rows = self._without(rows, "stream", "offer", "talk", "started_at", "turn_started_at", "deadline")
        sessions = rows.in_bulk([visit.session_id for visit in played])
        all_seats = Seat.objects.filter(session__in=sessions).defer("draft_offer", "layout", "tool_data")
        seats_in = _grouped(all_seats, "session_id")
        wanted = () if self.selection.is_summary else sessions
        moves = _grouped(_plain(Move.objects.filter(session__in=wanted)), "session_id")
        rounds = []
        for visit in played:
            if visit.role is not None and (session := sessions.get(visit.session_id)):
                for seat in (seats := seats_in[session.pk]):
                    seat.session = session
                # A running session may have moved on since it was read.
                made = moves[session.pk][: session.move_count]
                rounds.append(Round(visit, session, seats[visit.role], seats[1 - visit.role], made))
        return rounds

    @cached_property
    def advice(self) -> dict[int, list[Advice]]:
        rows = Advice.objects.filter(seat__in=self._seat_ids)
        if self.selection.is_summary:
            adoption = ("sent_move_number", "kind", "advised", "sent_kind", "sent")
            rows = rows.filter(sent_move_number__isnull=False).only("seat", *adoption)
        return _grouped(rows, "seat_id")

    @cached_property
    def chat(self) -> dict[int, list[ChatMessage]]:
        """By seat."""
        return _grouped(_plain(ChatMessage.objects.filter(seat__in=self._seat_ids)), "seat_id")

    @cached_property
    def activities(self) -> dict[UUID, list[Activity]]:
        """By session."""
        sessions = [each.session.pk for each in self.rounds]
        return _grouped(_plain(Activity.objects.filter(session__in=sessions)), "session_id")

    @cached_property
    def calls(self) -> dict[int, list[LLMCall]]:
        """By participant."""
        people = () if self.selection.is_summary else self.participants
        whose = {pk: each.pk for each in people for pk in self.selection.call_ids[each.pk]}
        calls = defaultdict(list)
        for call in calls_with(list(whose)):
            calls[whose[call.pk]].append(call)
        return calls

    def _without(self, rows: QuerySet[Any], *unread_by_a_summary: str) -> QuerySet[Any]:
        return rows.defer(*unread_by_a_summary) if self.selection.is_summary else rows

    @property
    def _seat_ids(self) -> list[int]:
        return [each.seat.pk for each in self.rounds]


def _plain(rows: QuerySet[Any], *only: str) -> QuerySet[Any]:
    """With a model's columns but not its methods, which loads several times faster."""
    return rows.values_list(*only, named=True)


def _grouped(rows: QuerySet[Any], key: str) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, key)].append(row)
    return groups
