"""`parley mediation`: simulate, import and evaluate conversations, in files."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

from django.core.management import CommandError
from django_typer.management import Typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from typer import Argument, Option

from mediation.catalogue import mediator_named
from mediation.errors import InputError
from mediation.evaluation.judgments import server_of
from mediation.evaluation.metrics import Definitions, compute_metrics
from mediation.evaluation.model_based import DEFAULT_WORKERS
from mediation.evaluation.trajectory import Trajectory
from mediation.llm import Client, build_client
from mediation.reading import read_document, read_file
from mediation.runner import evaluate as evaluate_run
from mediation.runs.files import read_runs, run_in, save_run
from mediation.runs.record import Run, judge_name
from mediation.runs.summary import summary
from mediation.scenarios import bundled_scenarios, load_scenario
from mediation.simulation.config import SimulationConfig
from mediation.simulation.loop import Simulation
from parley.documents import DocumentError, parse
from parley.llm.core import Endpoint, LLMError, Reply, Request

app: Typer = Typer(help="Simulate mediated multi-party talks, and measure the mediator.")
scenarios: Typer = Typer(help="The bundled scenarios.")
app.add_typer(scenarios, name="scenarios")

Model = Annotated[str, Option(help="A litellm model, such as openai/gpt-4.1. Rule-based if left out.")]
ApiBase = Annotated[str, Option(help="The URL of a local or custom server, for every model.")]
KeyVariable = Annotated[
    str, Option(help="The environment variable that holds the key, if not the usual one.")
]
Timeout = Annotated[float, Option(min=0.1, help="Seconds to wait for a call.")]
FewCalls = Annotated[bool, Option(help="Merge calls. It is faster, and not ProMediate's method.")]
Concurrency = Annotated[int, Option(min=1, max=64, help="How many of the judge's calls run at once.")]
Topics = Annotated[list[str] | None, Option(help="For a CSV: a topic of the talk. Repeat it for each.")]
TableScenario = Annotated[str, Option(help="For a CSV: the scenario that the speakers played.")]
Destination = Annotated[Path | None, Option(help="A file, or a folder for several conversations.")]


@scenarios.command(name="list")
def list_scenarios() -> None:
    """Print one scenario a line."""
    for slug, scenario in bundled_scenarios().items():
        print(f"{slug:<23} {len(scenario.parties)} parties  {len(scenario.topics)} topics  {scenario.title}")


@app.command()
def run(
    scenario: Annotated[str, Option(help="A bundled scenario's slug, or a JSON or YAML file.")],
    difficulty: Annotated[str, Option(help="easy, medium or hard.")] = "medium",
    mediator: Annotated[
        str,
        Option(
            help="none, placebo, generic, social, generic-placebo, social-placebo, or one from the settings."
        ),
    ] = "social",
    human_model: Model = "",
    mediator_model: Model = "",
    judge_model: Model = "",
    output: Annotated[Path | None, Option(help="The file to write. By default, one in runs/.")] = None,
    seed: int = 0,
    max_turns: Annotated[int | None, Option(help="By default, 4 × parties × topics.")] = None,
    num_thoughts: int = 2,
    api_base: ApiBase = "",
    api_key_env: KeyVariable = "",
    timeout: Timeout = 60,
    concurrency: Concurrency = DEFAULT_WORKERS,
    few_calls: FewCalls = False,
) -> None:
    """Simulate one conversation, evaluate it, and write it all to one JSON file."""
    with _plain_errors():
        config = SimulationConfig(
            scenario=load_scenario(scenario),
            human_client=_client(human_model, api_base, api_key_env, timeout, few_calls),
            mediator_client=_client(mediator_model, api_base, api_key_env, timeout, few_calls),
            mediator_kind=mediator_named(mediator),
            difficulty=difficulty,
            max_turns=max_turns,
            num_thoughts=num_thoughts,
            seed=seed,
        )
        path = output or Path("runs", f"{config.scenario.slug}_{difficulty}_{mediator}_{seed}.json")
        _prepare(path)
        simulation = Simulation(config)
        played = simulation.run
        played.configuration.mediator = mediator
        try:
            with _progress() as progress:
                task = progress.add_task("Turns", total=config.turns)
                while not simulation.is_over:
                    simulation.step()
                    progress.update(task, completed=len(played.conversation))
            if played.status == "complete":
                judge = _client(judge_model, api_base, api_key_env, timeout, few_calls)
                _judge(played, judge, api_base, concurrency)
        finally:
            # Turns cost money, so they are kept whatever stops the run.
            if played.conversation or played.failures:
                save_run(played, path)
                print(f"{summary(played)}\nWrote {path}")
        if played.status == "failed":
            raise CommandError(f"No party could speak. The last failure: {played.failures[-1].reason}")
        _check_judged([played])


@app.command()
def evaluate(
    file: Annotated[Path, Argument(help="A run's file, CaSiNo's JSON, or a CSV of speaker and text.")],
    judge_model: Model = "",
    output: Destination = None,
    topic: Topics = None,
    scenario: TableScenario = "",
    api_base: ApiBase = "",
    api_key_env: KeyVariable = "",
    timeout: Timeout = 60,
    concurrency: Concurrency = DEFAULT_WORKERS,
    few_calls: FewCalls = False,
) -> None:
    """Add a judge's reading to a run's file. A transcript is imported first."""
    with _plain_errors():
        judge = _client(judge_model, api_base, api_key_env, timeout, few_calls)
        runs = _imported(file, output, topic, scenario)
        for path, conversation in runs.items():
            _judge(conversation, judge, api_base, concurrency)
            save_run(conversation, path)
            print(f"{summary(conversation)}\nWrote {path}")
        _check_judged(list(runs.values()))


@app.command(name="import")
def import_transcripts(
    file: Annotated[Path, Argument(help="CaSiNo's JSON, or a CSV of speaker and text.")],
    output: Destination = None,
    topic: Topics = None,
    scenario: TableScenario = "",
) -> None:
    """Write a run's file for each real conversation, without judging it."""
    with _plain_errors():
        for path, conversation in _imported(file, output, topic, scenario).items():
            save_run(conversation, path)
            print(f"Wrote {path}: {len(conversation.conversation)} turns")


@app.command()
def metrics(
    file: Annotated[Path, Argument(help="A run's file, or a bare trajectory.")],
    definitions: Definitions = Definitions.DEFAULT,
    judge: Annotated[str, Option(help="Whose judgments to use. By default, the latest judge's.")] = "",
) -> None:
    """Print the metrics as JSON. No model is called."""
    with _plain_errors():
        content = read_file(file)
        if judged := run_in(content, file.name):
            trajectory, provenance = judged.trajectory_by(judge), judged.provenance(judge)
        else:
            trajectory, provenance = parse(Trajectory, read_document(content, file.name), file.name), {}
        print(
            json.dumps(
                compute_metrics(trajectory, definitions).model_dump(mode="json") | provenance, indent=1
            )
        )


def _imported(file: Path, output: Path | None, topics: list[str] | None, scenario: str) -> dict[Path, Run]:
    """Each conversation in the file, by where it goes. One that is already there keeps its judgments."""
    content = read_file(file)
    runs = read_runs(content, file.name, topics or (), load_scenario(scenario) if scenario else None)
    is_own_file = run_in(content, file.name) is not None
    output = output or (file if is_own_file else None)
    if output and len(runs) == 1 and not output.is_dir():
        places = {output: runs[0]}
    else:
        slugs = [found.scenario.slug for found in runs]
        if len(set(slugs)) < len(slugs):
            slugs = [f"{slug}_{number}" for number, slug in enumerate(slugs, 1)]
        places = {
            (output or Path("runs")) / f"{slug}.json": run for slug, run in zip(slugs, runs, strict=True)
        }
    for path, found in places.items():
        _prepare(path)
        if is_own_file or not path.exists() or not path.stat().st_size:
            continue
        kept = run_in(read_file(path), path.name)
        if kept and (kept.scenario, kept.conversation) == (found.scenario, found.conversation):
            found.judgments = kept.judgments
        elif kept or path.samefile(file):
            raise InputError(f"Writing {path} would lose what it holds. Give another --output.")
    return places


def _prepare(path: Path) -> None:
    """Find out now, and not after paying for the calls, that a path cannot be written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Give --output the name of one.")
    TemporaryFile(dir=path.parent).close()


def _judge(conversation: Run, client: Client | None, api_base: str, concurrency: int) -> None:
    if client is None:
        evaluate_run(conversation)
        return
    with _progress() as progress:
        task = progress.add_task("Judge's calls", total=None)

        def counted(request: Request) -> Reply:
            progress.advance(task)
            return client.completion(request)

        server = server_of(api_base)
        name = judge_name([conversation], client.name, server)
        evaluate_run(conversation, replace(client, name=name, completion=counted), concurrency, server=server)
        progress.update(task, total=progress.tasks[0].completed)


def _check_judged(runs: list[Run]) -> None:
    for judged in runs:
        if (failed := judged.judgments_by().failed) and not judged.trajectory.consensus:
            raise CommandError(
                f"Too many judgments failed to give any metric. Evaluate the file again to retry them. "
                f"The last failure: {failed[-1].failure}"
            )


def _client(model: str, api_base: str, api_key_env: str, timeout: float, few_calls: bool) -> Client | None:
    return build_client(Endpoint(model, api_base, api_key_env, timeout), few_calls=few_calls)


def _progress() -> Progress:
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    return Progress(*columns, console=Console(file=sys.stderr), redirect_stdout=False)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, DocumentError, LLMError) as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        raise CommandError(f"{error.filename}: {error.strerror}.") from None
