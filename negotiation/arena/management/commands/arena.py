"""`parley arena`."""

import time
from pathlib import Path
from typing import Annotated

from django.core.management import CommandError
from django_typer.management import TyperCommand, command, initialize
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from typer import Argument, Option

from negotiation.arena import actions
from negotiation.arena.models import Arena, Encounter
from negotiation.arena.plans import bundled_config, read_plan
from negotiation.arena.report import done_in, write_report
from negotiation.arena.results import MEASURES, ranking
from parley.batches import actions as batches
from parley.documents import DocumentError
from parley.jobs.running import release_abandoned, run_due_jobs

POLL_SECONDS = 0.05
JOBS_BETWEEN_LOOKS = 100


class Command(TyperCommand):
    help = "Play agents against each other, and rank them."

    @initialize()
    def subcommands(self) -> None:
        """It keeps `run` a subcommand."""

    @command()
    def run(
        self,
        config: Annotated[str, Argument(help="A YAML file, or quick.")],
        out: Annotated[Path, Option(help="The folder for encounters.csv and report.html.")],
        estimate: Annotated[bool, Option("--estimate", help="Only say what it would cost.")] = False,
        again: Annotated[bool, Option("--again", help="Play anew, though this config has been run.")] = False,
    ) -> None:
        """Run an arena. The same config again resumes it, or joins a run that is under way."""
        try:
            content = Path(config).read_bytes() if Path(config).is_file() else bundled_config(config)
            if content is None:
                raise CommandError(f'"{config}" is neither a file nor the bundled config quick.')
            plan = read_plan(content, Path(config).name, None)
            self.stdout.write(plan.estimate())
            if estimate:
                return
            out.mkdir(parents=True, exist_ok=True)
        except (DocumentError, OSError) as error:
            raise CommandError(str(error)) from None
        earlier = None if again else Arena.objects.filter(owner=None, document=plan.model_dump_json()).first()
        arena = earlier or actions.add_arena(Arena(name=Path(config).stem[:100]), plan)
        batches.resume(Arena, arena.pk)
        actions.start(arena.pk)
        _see_through(arena)
        write_report(arena, out)
        self._print(arena)
        self.stdout.write(f"The report is {out / 'report.html'}.")
        if left := arena.tasks.exclude(status=Encounter.Status.DONE).order_by("-error"):
            cause = arena.stop_reason or left[0].error
            raise CommandError(f"{len(left)} encounters are not done. {cause} Run it again to resume.")

    def _print(self, arena: Arena) -> None:
        table = Table("Agent", *MEASURES.values(), box=None)
        for standing in ranking(done_in(arena)):
            cells = (
                "–"
                if not figure
                else f"{figure.mean:.2f}" + ("" if figure.margin is None else f" ± {figure.margin:.2f}")
                for figure in standing.figures.values()
            )
            table.add_row(standing.agent, *cells)
        Console(file=self.stdout, markup=False, width=120).print(table)  # type: ignore[arg-type]


def _see_through(arena: Arena) -> None:
    """Run its jobs here, beside any worker that takes some."""
    with Progress(console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("Encounters", total=arena.tasks.count())
        while Arena.objects.filter(pk=arena.pk, status=Arena.Status.RUNNING).exists():
            progress.update(bar, completed=arena.tasks.filter(status=Encounter.Status.DONE).count())
            if not run_due_jobs(arena.scope, JOBS_BETWEEN_LOOKS):
                release_abandoned(arena.scope)
                time.sleep(POLL_SECONDS)
    arena.refresh_from_db()
