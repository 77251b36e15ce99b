"""A tournament's work: one job for each scenario, then one for the report."""

from datetime import timedelta

from django.db.models import QuerySet

from odrl.actions import record_failure, record_report, record_scenario
from odrl.models import Tournament
from odrl.tournament.config import Config
from odrl.tournament.grading import play_scenario
from odrl.tournament.referee import Referee
from parley.jobs.models import Queue
from parley.jobs.work import Work


class _TournamentWork(Work):
    queue = Queue.BULK

    def current(self, status: str) -> QuerySet[Tournament]:
        """The tournament, unless it was stopped, resumed or deleted since this job was queued."""
        return Tournament.objects.filter(
            pk=self.arguments["tournament"], leg=self.arguments["leg"], status=status
        )

    def give_up(self, error: str) -> None:
        record_failure(self.arguments["tournament"], self.arguments["leg"], error)


class PlayScenario(_TournamentWork):
    # The referee limits each encounter, and a scenario may have thousands.
    time_limit = timedelta(days=1)

    def run(self) -> None:
        running = self.current(Tournament.Status.RUNNING)
        if (tournament := running.first()) is None:
            return
        config, position = Config.model_validate(tournament.config), self.arguments["position"]
        corpus, index = config.scenarios_between()[position]
        rows = []
        with Referee(config.time_limit) as referee:
            for row in play_scenario(config, corpus, index, referee, {}):
                if not running.exists():
                    return
                rows.append(row)
        with self.claim.finishing():
            record_scenario(tournament.pk, tournament.leg, position, rows, referee.cpu_seconds)


class WriteReport(_TournamentWork):
    time_limit = timedelta(minutes=30)

    def run(self) -> None:
        from odrl.tournament.figures import draw_figures
        from odrl.tournament.report import report_tables
        from odrl.tournament.scores import seats_of

        if (tournament := self.current(Tournament.Status.REPORTING).first()) is None:
            return
        seats = seats_of(tournament.rows())
        tables, figures = report_tables(seats), draw_figures(seats)
        with self.claim.finishing():
            record_report(tournament.pk, tables, figures)
