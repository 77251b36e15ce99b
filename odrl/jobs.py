"""A tournament's work: one job for each scenario, then one for the report."""

from datetime import timedelta

from odrl.models import PlayedScenario, Tournament
from odrl.tournament.config import Config
from odrl.tournament.grading import play_scenario
from odrl.tournament.referee import Referee
from parley.batches.actions import finish
from parley.batches.jobs import TaskWork


class PlayScenario(TaskWork):
    model = Tournament
    # The referee limits each encounter, and a scenario may have thousands.
    time_limit = timedelta(days=1)

    def perform(self, batch: Tournament, task: PlayedScenario) -> None:
        config, rows = Config.model_validate(batch.config), []
        corpus, index = config.scenarios_between()[task.position]
        with Referee(config.time_limit) as referee:
            for row in play_scenario(config, corpus, index, referee, {}):
                self.require_task(batch)
                rows.append(vars(row))
        with self.holding() as (batch, task):
            batch.cpu_seconds, task.rows = batch.cpu_seconds + referee.cpu_seconds, rows
            batch.save()
            finish(batch, task)


class WriteReport(TaskWork):
    model = Tournament
    time_limit = timedelta(minutes=30)

    def perform(self, batch: Tournament, task: PlayedScenario) -> None:
        from odrl.tournament.figures import draw_figures
        from odrl.tournament.report import report_tables
        from odrl.tournament.scores import seats_of

        seats = seats_of(batch.rows())
        tables, figures = report_tables(seats), draw_figures(seats)
        with self.holding() as (batch, task):
            for name, content in figures.items():
                batch.figures.create(name=name, content=content)
            batch.report = [table._asdict() for table in tables]
            batch.save()
            finish(batch, task)
