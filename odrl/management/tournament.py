"""`parley odrl tournament`. Pandas and Matplotlib are imported only by the commands that use them."""

import json
import time
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Literal

import typer
from django_typer.management import Typer
from rich.console import Console
from rich.progress import track

from odrl.management.terminal import bad_input_exits, printable, progress_shown, show
from odrl.tournament import TournamentError
from odrl.tournament.config import Config, load_config, parse_config
from odrl.tournament.corpora import Corpus
from odrl.tournament.geometry import measure_geometry
from odrl.tournament.metrics import METRICS
from odrl.tournament.results import gather_rows
from odrl.tournament.running import run_tournament
from odrl.tournament.tables import NONE, Table

app: Typer[..., None] = Typer(
    help="Play negotiation strategies against each other on certified ODRL scenarios."
)

ConfigName = Annotated[str, typer.Option(help="A YAML file, or quick, guarded, full, ablation or sweep.")]
Corpora = Annotated[
    list[str] | None, typer.Option(help="Only this corpus, or folder of scenarios. May be repeated.")
]
Lo = Annotated[int, typer.Option(min=0, help="The first scenario of each corpus, counted from 0.")]
Hi = Annotated[int | None, typer.Option(min=1, help="The scenario to stop before.")]
Reading = Annotated[
    Literal["strict", "published"] | None, typer.Option(help="In place of the config's reading.")
]
Seed = Annotated[int | None, typer.Option(help="In place of the config's seed.")]
Results = Annotated[
    list[str] | None, typer.Option(help="A CSV file, gzipped or not, a folder, or a pattern.")
]
MoreResults = Annotated[list[str] | None, typer.Argument(help="More results, as a shell expands a pattern.")]


@app.command()
def generate(
    config: ConfigName = "full",
    corpus: Corpora = None,
    lo: Lo = 0,
    hi: Hi = None,
    out: Annotated[Path, typer.Option(help="The folder to write into.")] = Path("corpora"),
    reading: Reading = None,
    seed: Seed = None,
) -> None:
    """Write certified scenarios as folders. A run does not need them."""
    with bad_input_exits():
        settings = _settings(config, corpus, reading, seed)
        scenarios = _scenarios(settings, lo, hi)
        if folders := [each.name for each, _ in scenarios if each.folder]:
            raise TournamentError(f"{folders[0]} is a folder already. Give a corpus with a geometry.")
        for each, index in track(scenarios, "Generating", console=Console(stderr=True), transient=True):
            if case := each.case(index, settings.reading, settings.seed):
                case.save(out / each.name / f"{index:04}")
    typer.echo(f"Wrote {len(scenarios)} scenarios, certified in the {settings.reading} reading, to {out}.")


@app.command()
def geometry(
    names: Annotated[list[str] | None, typer.Argument(help="Corpora, or folders of scenarios.")] = None,
    config: ConfigName = "full",
    corpus: Corpora = None,
    lo: Lo = 0,
    hi: Hi = None,
    reading: Reading = None,
    seed: Seed = None,
) -> None:
    """Measure each corpus's gap, lawful window and split from its documents."""
    rows = []
    with bad_input_exits():
        settings = _settings(config, [*(names or ()), *(corpus or ())], reading, seed)
        for each, places in groupby(_scenarios(settings, lo, hi), itemgetter(0)):
            cases = [
                case for _, index in places if (case := each.case(index, settings.reading, settings.seed))
            ]
            gap, window, split = measure_geometry(case.scenario for case in cases)
            is_empty = window is not None and window < 0
            rows.append(
                [
                    each.name,
                    str(len(cases)),
                    str(sum(case.certificate.witness is not None for case in cases)),
                    NONE if gap is None else f"{gap:.3f}",
                    NONE if window is None else "empty" if is_empty else f"{window:.3f}",
                    NONE if split is None or is_empty else f"{split * 100:.0f}/{100 - split * 100:.0f}",
                ]
            )
    show([Table("Geometry", ["corpus", "certified", "with a witness", "gap", "window / gap", "split"], rows)])


@app.command()
def metrics() -> None:
    """Say what is measured."""
    width = max(map(len, METRICS))
    for name, meaning in METRICS.items():
        typer.echo(f"{name:{width}}  {meaning}")
    typer.echo("\nEach is averaged within a scenario first, then over scenarios.")


@app.command()
def run(
    config: ConfigName = "quick",
    corpus: Corpora = None,
    lo: Lo = 0,
    hi: Hi = None,
    out: Annotated[
        Path | None, typer.Option(help="One CSV file or a folder. By default, results/CORPUS.csv.")
    ] = None,
    reading: Reading = None,
    seed: Seed = None,
    steps: Annotated[int | None, typer.Option(help="In place of the config's steps.")] = None,
    deadline: Annotated[
        Literal["known", "unknown"] | None, typer.Option(help="In place of the config's deadline.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="By default, one for each core.")
    ] = None,
) -> None:
    """Play the encounters that the results do not hold yet, and print the report."""
    started = time.monotonic()
    shard = f"_{lo}-{hi or 'end'}" if lo or hi else ""

    def file_for(each: Corpus) -> Path:
        is_file = out is not None and out.suffix and not out.is_dir()
        return out if out and is_file else (out or Path("results")) / f"{each.name}{shard}.csv"

    with bad_input_exits():
        settings = _settings(config, corpus, reading, seed, steps=steps, deadline=deadline)
        scenarios = _scenarios(settings, lo, hi)
        with progress_shown(len(scenarios) * len(settings.pairings)) as advance:
            done = run_tournament(settings, scenarios, file_for, workers, advance)
        for folder in done.discarded:
            typer.echo(
                printable(f"{folder}: left out. It has no witness on the grid, and no clash."), err=True
            )
        if not done.rows:
            raise TournamentError("No scenario could be certified, so nothing was played.")
    from odrl.tournament.report import report_tables
    from odrl.tournament.scores import seats_of

    show(report_tables(seats_of(done.rows)))
    files = ", ".join(dict.fromkeys(str(file_for(each)) for each, _ in scenarios))
    resumed = f" ({done.resumed:,} from before)" if done.resumed else ""
    typer.echo(
        f"{len(done.rows):,} encounters{resumed} in {time.monotonic() - started:.0f} s, "
        f"with {done.cpu_seconds:.0f} s of CPU. Results: {files}"
    )


@app.command()
def report(
    more: MoreResults = None,
    results: Results = None,
    figures: Annotated[Path | None, typer.Option(help="A folder to draw the figures into.")] = None,
    rival: Annotated[
        list[str] | None, typer.Option(help="Count only this rival, and self-play. May be repeated.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print {corpus: {agent: {metric: value}}}.")
    ] = False,
) -> None:
    """Print the tables, and draw the figures."""
    from odrl.tournament.report import report_tables
    from odrl.tournament.scores import seats_of, summary

    with bad_input_exits():
        seats = seats_of(gather_rows([*(results or ()), *(more or ())] or ["results"]))
        if unknown := set(rival or ()) - set(seats["rival"]):
            names = ", ".join(sorted(set(seats["rival"])))
            raise TournamentError(f'"{min(unknown)}" did not play. Give one of: {names}.')
        if rival:
            seats = seats[seats["rival"].isin(rival) | (seats["rival"] == seats["agent"])]
        if as_json:
            typer.echo(json.dumps(summary(seats), indent=2))
        else:
            show(report_tables(seats))
        if figures:
            from odrl.tournament.figures import draw_figures

            figures.mkdir(parents=True, exist_ok=True)
            drawn = draw_figures(seats)
            for name, content in drawn.items():
                (figures / name).write_bytes(content)
            typer.echo(f"Drew {', '.join(drawn)} in {figures}.", err=True)


@app.command()
def asymmetry(more: MoreResults = None, results: Results = None) -> None:
    """Compare each agent as provider with itself as consumer."""
    from odrl.tournament.report import asymmetry_tables
    from odrl.tournament.scores import seats_of

    with bad_input_exits():
        show(asymmetry_tables(seats_of(gather_rows([*(results or ()), *(more or ())] or ["results"]))))


def _settings(
    name: str, corpora: list[str] | None, reading: str | None, seed: int | None, **more: object
) -> Config:
    given = {"reading": reading, "seed": seed, **more}
    changes = {key: value for key, value in given.items() if value is not None}
    return parse_config(load_config(name).model_dump() | changes, name).with_corpora(corpora or [])


def _scenarios(settings: Config, lo: int, hi: int | None) -> list[tuple[Corpus, int]]:
    if scenarios := settings.scenarios_between(lo, hi):
        return scenarios
    last = max(index for _, index in settings.scenarios_between())
    raise TournamentError(f"--lo and --hi leave no scenario. The config has scenarios 0 to {last}.")
