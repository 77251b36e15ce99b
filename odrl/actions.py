"""Every write to a tournament. Each function takes the tournament's row lock."""

from collections.abc import Iterable
from uuid import uuid4

from django.db import transaction

from odrl.models import PlayedScenario, Tournament, TournamentFigure
from odrl.tournament.config import Config
from odrl.tournament.results import Row
from odrl.tournament.tables import Table
from parley.events.actions import News, emit
from parley.events.models import EVERYONE, Stream
from parley.jobs.actions import enqueue
from parley.people.models import Ownership

# So many scenarios are queued at a time. With all of them queued, other bulk work would wait for hours.
LANES = 16

Status = Tournament.Status


@transaction.atomic
def start_tournament(name: str, config: Config, ownership: Ownership) -> Tournament:
    ownership = ownership.below(f"tournament:{uuid4().hex}")
    tournament = Tournament.objects.create(
        **vars(ownership),
        name=name,
        config=config.model_dump(mode="json"),
        scenario_count=len(config.scenarios_between()),
        stream=Stream.objects.create(**vars(ownership)),
    )
    _queue_work(tournament)
    return tournament


@transaction.atomic
def stop_tournament(pk: int) -> None:
    if tournament := _locked(pk, Status.RUNNING):
        _announce(tournament, Status.STOPPED)


@transaction.atomic
def resume_tournament(pk: int) -> None:
    if tournament := _locked(pk, Status.STOPPED, Status.FAILED):
        tournament.leg += 1
        tournament.error = ""
        _queue_work(tournament)


@transaction.atomic
def record_scenario(pk: int, leg: int, position: int, rows: Iterable[Row], cpu_seconds: float) -> None:
    tournament = _locked(pk, Status.RUNNING)
    if tournament is None or tournament.leg != leg:
        return
    PlayedScenario.objects.create(tournament=tournament, position=position, rows=[vars(row) for row in rows])
    tournament.played_count += 1
    tournament.cpu_seconds += cpu_seconds
    _queue_work(tournament, already_queued=LANES - 1)


@transaction.atomic
def record_report(pk: int, tables: list[Table], figures: dict[str, bytes]) -> None:
    if tournament := _locked(pk, Status.REPORTING):
        TournamentFigure.objects.bulk_create(
            TournamentFigure(tournament=tournament, name=name, content=content)
            for name, content in figures.items()
        )
        tournament.report = [table._asdict() for table in tables]
        _announce(tournament, Status.DONE)


@transaction.atomic
def record_failure(pk: int, leg: int, error: str) -> None:
    tournament = _locked(pk, Status.RUNNING, Status.REPORTING)
    if tournament and tournament.leg == leg:
        tournament.error = error
        _announce(tournament, Status.FAILED)


def _locked(pk: int, *statuses: str) -> Tournament | None:
    return Tournament.objects.select_for_update().filter(pk=pk, status__in=statuses).first()


def _queue_work(tournament: Tournament, already_queued: int = 0) -> None:
    """Queues the first scenarios that are not played yet, or the report."""
    played = set(tournament.played.values_list("position", flat=True))
    waiting = [position for position in range(tournament.scenario_count) if position not in played]
    key, arguments = (
        f"tournament:{tournament.stream_id}/{tournament.leg}",
        {"tournament": tournament.pk, "leg": tournament.leg},
    )
    for position in waiting[already_queued:LANES]:
        enqueue(
            "odrl.jobs.PlayScenario",
            f"{key}/{position}",
            tournament.ownership,
            arguments | {"position": position},
        )
    if not waiting:
        enqueue("odrl.jobs.WriteReport", f"{key}/report", tournament.ownership, arguments)
    _announce(tournament, Status.RUNNING if waiting else Status.REPORTING)


def _announce(tournament: Tournament, status: str) -> None:
    tournament.status = status
    tournament.save()
    emit(tournament.stream_id, [News(EVERYONE, "progress", {"set": tournament.progress()})])
