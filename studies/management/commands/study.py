"""`parley study`."""

import gc
import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import connection
from django_typer.management import TyperCommand, command
from rich.console import Console
from rich.table import Table
from typer import Argument, Option

from parley.commands import Refused
from parley.documents import DocumentError
from parley.jobs.running import run_job
from parley.people.models import ReadToken
from parley.people.researchers import researcher_named
from studies.actions.copying import import_study
from studies.actions.pilots import bot_job_key, start_pilot
from studies.bundling import examples
from studies.drafts.checks import warnings_of
from studies.drafts.files import write_study
from studies.drafts.schema import study_schema
from studies.exports.selection import Selection
from studies.exports.writing import write_folder
from studies.models import Participant, Study
from studies.prolific.assistant_switch import publish_with_switch
from studies.reports.pilots import PilotReport, pilot_report
from studies.reports.power import findings_of
from studies.simulating.choosing import simulation_from

BOTS_AT_ONCE = 8

Slug = Annotated[str, Argument(help="The end of the study's link, such as demo.")]


class Command(TyperCommand):
    help = "Pilot, publish and export studies, and move them between sites."

    @command()
    def pilot(
        self,
        slug: Slug,
        participants: Annotated[int, Option(help="How many bots.")] = 4,
        model: Annotated[str, Option(help="A language model that plays them.")] = "",
        persona: Annotated[list[str] | None, Option(help="Whom it plays. Repeat it for several.")] = None,
        effect: Annotated[str, Option(help="FACTOR=LEVEL, in which to plant an effect.")] = "",
        size: Annotated[float, Option(help="The effect, in standard deviations.")] = 0.8,
    ) -> None:
        """Send bots through the study's draft, and report their time and LLM cost. They take no places."""
        with _as_command_error():
            simulation = simulation_from(model, "\n".join(persona or ()), effect, size)
            pilot = start_pilot(_study(slug), participants, None, simulation)
        with ThreadPoolExecutor(BOTS_AT_ONCE) as pool:
            try:
                list(pool.map(_see_through, pilot.participants.all()))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
        report = pilot_report(pilot)
        self._print(report)
        for found in findings_of(pilot):
            where = "in all" if found.is_within else "for each level"
            verdict = f"80% power needs {found.needed} {where}" if found.needed else "not found"
            p = found.p_text.replace("<", "< ") if "<" in found.p_text else f"= {found.p_text}"
            figures = f"{found.difference:+.2f}, d = {found.size:.2f}, p {p}"
            self.stdout.write(f"{found.measure}: {figures}; {verdict}.")
        if len(report.finished) < len(report.bots):
            raise CommandError("Not every bot finished.")

    @command()
    def export(
        self,
        slug: Slug,
        out: Annotated[Path, Option(help="The folder to write. An earlier export in it is replaced.")],
        include_test: Annotated[bool, Option("--include-test", help="Add previews and pilots.")] = False,
        include_ids: Annotated[bool, Option("--include-ids", help="Add participants' outside ids.")] = False,
    ) -> None:
        """Write the tables, their codebook and the frozen study."""
        study = _study(slug)
        # Otherwise the collector walks all that start-up loaded, again for every few participants.
        gc.freeze()
        with _as_command_error():
            out.mkdir(parents=True, exist_ok=True)
            counts = write_folder(Selection(study, include_test, include_ids), out)
        for table, count in counts.items():
            self.stdout.write(f"{count:>9,} {'row ' if count == 1 else 'rows'}  {out / table}.csv")
        if not include_test and (tests := study.participants.filter(is_test=True).count()):
            self.stdout.write(f"Test participants left out: {tests:,}. --include-test adds them.")

    @command()
    def publish(
        self,
        slug: Slug,
        assistant_starts: Annotated[
            str | None, Option(help="on, off, or usual: off for people from Prolific, and on for others.")
        ] = None,
    ) -> None:
        """Check the draft, and freeze it for those who enrol from now on."""
        with _as_command_error():
            version = publish_with_switch(_study(slug), None, assistant_starts)
        for warning in warnings_of(version.design):
            self.stderr.write(f"Warning: {warning}")
        self.stdout.write(f"{version} is published, with the hash {version.hash}.")

    @command()
    def dump(self, slug: Slug) -> None:
        """Print the draft as YAML, with its scenarios and profiles."""
        with _as_command_error():
            self.stdout.write(write_study(_study(slug)))

    @command()
    def token(
        self, owner: Annotated[str, Option(help="A researcher's username.")], name: str = "Command line"
    ) -> None:
        """Print a new token, with which the API reads that researcher's studies."""
        self.stdout.write(ReadToken(owner=researcher_named(owner), name=name[:100]).renew_token())

    @command()
    def schema(self) -> None:
        """Print the JSON Schema of a study file, with this site's kinds of step, for an editor."""
        self.stdout.write(json.dumps(study_schema(), indent=1, ensure_ascii=False))

    @command()
    def load(
        self,
        file: Annotated[Path | None, Argument(help="A YAML file, as dump prints it.")] = None,
        owner: Annotated[
            str, Option(help="Whose it is. Otherwise its scenarios and profiles are the site's.")
        ] = "",
        example: Annotated[str, Option(help=f"In place of a file, one of: {', '.join(examples())}.")] = "",
    ) -> None:
        """Add a study from a file, as a draft."""
        source = examples().get(example) if example else file
        if source is None or (file and example):
            raise CommandError(f"Give either a file, or --example with one of: {', '.join(examples())}.")
        user = User.objects.filter(username=owner).first()
        if owner and user is None:
            raise CommandError(f'There is no user "{owner}".')
        with _as_command_error():
            study = import_study(source.read_bytes(), source.name, user)
        self.stdout.write(f'Added "{study}" as a draft, with the slug {study.slug}.')

    def _print(self, report: PilotReport) -> None:
        table = Table(
            "Bot", "Cell", "Way out", "Rounds and rooms", "Seconds", "LLM calls", "Cost ($)", box=None
        )
        for bot in report.bots:
            figures = [str(bot.rounds), f"{bot.seconds or 0:.1f}", str(bot.calls), f"{bot.cost:.4f}"]
            table.add_row(bot.code, bot.cell, bot.exit_status, *figures)
        console = Console(markup=False, width=160)
        with console.capture() as printed:
            console.print(table)
        self.stdout.write(printed.get())
        for bot in report.bots:
            for flag, cause in bot.flags.items():
                self.stdout.write(f"{bot.code}: {flag}: {cause}")
        self.stdout.write(report.summary)


def _see_through(bot: Participant) -> None:
    """Run the bot's job here, unless a worker took it first."""
    try:
        while Participant.objects.filter(pk=bot.pk, exit_status="").exists():
            run_job(bot_job_key(bot))
            time.sleep(0.1)
    finally:
        connection.close()


def _study(slug: str) -> Study:
    study = Study.objects.filter(slug=slug).first()
    if study is None:
        known = ", ".join(Study.objects.values_list("slug", flat=True)[:30])
        raise CommandError(f'There is no study "{slug}". The studies are: {known}.')
    return study


@contextmanager
def _as_command_error() -> Iterator[None]:
    try:
        yield
    except (Refused, DocumentError) as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        raise CommandError(f"{error.filename}: {error.strerror}.") from None
