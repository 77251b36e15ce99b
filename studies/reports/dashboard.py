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
from studies.models import Participant, Study, Visit
from studies.ways_out import Refusal, WayOut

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
    trouble: str
    room_id: UUID | None = None

    @property
    def idle_minutes(self) -> int:
        return int(self.idle.total_seconds() // 60)


def dashboard_of(study: Study, *, tests: bool) -> dict[str, Any]:
    people = study.participants.filter(is_test=tests)
    visits = Visit.objects.filter(participant__in=people)
    ways_out = Counter(people.values_list("way_out", flat=True))
    version = study.versions.last() if tests else study.current_version
    under_way = _under_way(visits.filter(participant__way_out="", position=F("participant__position")))
    flags = [
        *visits.filter(session__isnull=False).values_list("session__flags"),
        *people.values_list("flags"),
    ]
    return {
        "enrolled": ways_out.total(),
        "finished": ways_out[WayOut.DONE],
        "places_taken": ways_out[WayOut.DONE] + ways_out[""],
        "under_way": under_way[:MOST_LISTED],
        "under_way_count": len(under_way),
        "connected": sum(each.is_connected for each in under_way),
        "stuck": sum(bool(each.trouble) for each in under_way),
        "ways_out": [(way.label, ways_out[way]) for way in WayOut if ways_out[way]],
        "turned_away": [] if tests else [(Refusal(t.reason).label, t.count) for t in study.turned_away.all()],
        "funnel": _funnel(visits, version.design if version else None, ways_out.total()),
        "cells": _cells(people, version.design if version else None),
        "fallbacks": Counter(flag for (found,) in flags for flag in found).most_common(),
        "budget": budget_of(study),
        "is_out_of_budget": version is not None and not can_fund_another(study, version.design),
        "acts": study.acts.select_related("researcher", "participant").reverse()[:15],
    }


def _under_way(visits: Any) -> list[UnderWay]:
    current = list(visits.select_related("participant", "session"))
    at_a_socket = connected(visit.participant.guest_id for visit in current)
    rooms = dict(visits.values_list("pk", "seating__meeting__room"))
    waiting = set(visits.filter(ticket__status="waiting").values_list("pk", flat=True))
    now = timezone.now()
    rows = []
    for visit in current:
        person: Participant = visit.participant
        session = visit.session
        idle = now - _latest(person.active_at, visit.started_at, session and session.turn_started_at)
        is_connected = person.guest_id in at_a_socket or now - _latest(person.seen_at) < SEEN_WITHIN
        waits = session is not None and session.is_running and session.role_to_move != visit.role
        if rooms.get(visit.pk) or visit.pk in waiting:
            # A room and a lobby end by the clock.
            trouble = ""
        elif waits and idle > PARTNER_LATE_AFTER:
            trouble = "Waiting for the partner"
        else:
            trouble = "Stuck" if idle > STUCK_AFTER else ""
        rows.append(
            UnderWay(
                visit,
                label_of(person.cell),
                is_connected,
                max(idle, timedelta()),
                trouble,
                rooms.get(visit.pk),
            )
        )
    return sorted(rows, key=lambda row: (not row.trouble, row.visit.participant_id))


def _latest(*times: datetime | None) -> datetime:
    return max(filter(None, times))


def _funnel(visits: Any, design: Design | None, enrolled: int) -> list[dict[str, Any]]:
    counted = visits.order_by().values("step").annotate(people=Count("participant", distinct=True))
    reached = dict(counted.values_list("step", "people"))
    last = visits.filter(position=F("participant__position")).exclude(
        participant__way_out__in=["", WayOut.DONE]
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
    for cell, way_out in people.exclude(way_out=WayOut.WITHDRAWN).values_list("cell", "way_out"):
        counts.setdefault(label_of(cell), Counter())[way_out] += 1
    return [
        {
            "label": label or "everyone",
            "under_way": ways[""],
            "finished": ways[WayOut.DONE],
            "left": ways.total() - ways[""] - ways[WayOut.DONE],
        }
        for label, ways in counts.items()
    ]
