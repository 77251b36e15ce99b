"""A running study at a glance."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, F
from django.utils import timezone

from parley.people.presence import connected
from studies.budgets import budget_of, can_fund_another
from studies.design.conditions import crossed, label_of
from studies.design.document import Design
from studies.exit_statuses import ExitStatus, Refusal
from studies.models import Participant, Study, Visit
from studies.steps.wave import Wave

# Three missed pulses of a step's page.
SEEN_WITHIN = timedelta(seconds=45)
STUCK_AFTER = timedelta(minutes=5)
PARTNER_LATE_AFTER = timedelta(seconds=90)
MOST_LISTED = 200


@dataclass(frozen=True)
class UnderWay:
    visit: Visit
    cell: str
    is_connected: bool
    idle: timedelta
    # Why they seem stuck, if they do.
    problem: str
    room_id: UUID | None = None

    @property
    def idle_minutes(self) -> int:
        return int(self.idle.total_seconds() // 60)


def dashboard_of(study: Study, *, tests: bool) -> dict[str, Any]:
    people = study.participants.filter(is_test=tests)
    visits = Visit.objects.filter(participant__in=people)
    exit_statuses = Counter(people.values_list("exit_status", flat=True))
    version = study.versions.last() if tests else study.current_version
    under_way = _under_way(visits.filter(participant__exit_status="", position=F("participant__position")))
    flags = [
        *visits.filter(session__isnull=False).values_list("session__flags"),
        *people.values_list("flags"),
    ]
    return {
        "enrolled": exit_statuses.total(),
        "finished": exit_statuses[ExitStatus.DONE],
        "places_taken": exit_statuses[ExitStatus.DONE] + exit_statuses[""],
        "under_way": under_way[:MOST_LISTED],
        "under_way_count": len(under_way),
        "connected": sum(each.is_connected for each in under_way),
        "stuck": sum(bool(each.problem) for each in under_way),
        "exit_statuses": [(way.label, exit_statuses[way]) for way in ExitStatus if exit_statuses[way]],
        "turned_away": [] if tests else [(Refusal(t.reason).label, t.count) for t in study.turned_away.all()],
        "funnel": _funnel(visits, version.design if version else None, exit_statuses.total()),
        "cells": _cells(people, version.design if version else None),
        "fallbacks": Counter(flag for (found,) in flags for flag in found).most_common(),
        "budget": budget_of(study),
        "is_out_of_budget": version is not None and not can_fund_another(study, version.design),
        "acts": study.acts.select_related("researcher", "participant").reverse()[:15],
    }


def _under_way(visits: Any) -> list[UnderWay]:
    light = visits.select_related("participant", "session").defer("draft", "session__frozen_setup")
    current = list(light.prefetch_related("participant__version"))
    at_a_socket = connected(visit.participant.guest_id for visit in current)
    rooms = dict(visits.values_list("pk", "seating__meeting__room"))
    waiting = set(visits.filter(ticket__status="waiting").values_list("pk", flat=True))
    now = timezone.now()
    rows = []
    for visit in current:
        person: Participant = visit.participant
        session = visit.session
        idle = now - _latest(person.active_at, visit.started_at, session and session.turn_started_at)
        is_between_waves = person.design.step_named(visit.step).kind == Wave.name
        if rooms.get(visit.pk) or visit.pk in waiting or is_between_waves:
            # These end by the clock, and one may just listen or wait there.
            idle = timedelta()
        is_connected = person.guest_id in at_a_socket or now - _latest(person.seen_at) < SEEN_WITHIN
        is_late = session is not None and session.is_running and idle > PARTNER_LATE_AFTER
        if is_late and session.role_to_move != visit.role:
            problem = "Waiting for the partner"
        else:
            problem = "Stuck" if idle > STUCK_AFTER else ""
        rows.append(
            UnderWay(
                visit,
                label_of(person.cell),
                is_connected,
                max(idle, timedelta()),
                problem,
                rooms.get(visit.pk),
            )
        )
    return sorted(rows, key=lambda row: (not row.problem, row.visit.participant_id))


def _latest(*times: datetime | None) -> datetime:
    return max(filter(None, times))


def _funnel(visits: Any, design: Design | None, enrolled: int) -> list[dict[str, Any]]:
    counted = visits.order_by().values("step").annotate(people=Count("participant", distinct=True))
    reached = dict(counted.values_list("step", "people"))
    last = visits.filter(position=F("participant__position")).exclude(
        participant__exit_status__in=["", ExitStatus.DONE]
    )
    left = Counter(last.values_list("step", flat=True))
    names = dict.fromkeys([*(step.name for step in (design.steps if design else ())), *reached])
    return [
        {
            "step": name,
            "reached": reached.get(name, 0),
            "left": left[name],
            "share": 100 * reached.get(name, 0) // (enrolled or 1),
        }
        for name in names
    ]


def _cells(people: Any, design: Design | None) -> list[dict[str, Any]]:
    counts: dict[str, Counter[str]] = (
        {label_of(cell): Counter() for cell in crossed(design, within=False)} if design else {}
    )
    for cell, exit_status in people.exclude(exit_status=ExitStatus.WITHDRAWN).values_list(
        "cell", "exit_status"
    ):
        counts.setdefault(label_of(cell), Counter())[exit_status] += 1
    return [
        {
            "label": label or "everyone",
            "under_way": ways[""],
            "finished": ways[ExitStatus.DONE],
            "left": ways.total() - ways[""] - ways[ExitStatus.DONE],
        }
        for label, ways in counts.items()
    ]
