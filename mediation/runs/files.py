"""Reading runs and transcripts from files, and writing runs."""

import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mediation.errors import InputError
from mediation.reading import read_document, read_file
from mediation.runs.casino import read_casino
from mediation.runs.record import FORMAT, VERSION, Run
from mediation.runs.table import read_table
from mediation.scenarios.schema import Scenario
from parley.documents import check_json_density, parse
from parley.text import storable

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
ESCAPED_NUL = re.compile(r"(?<!\\)(\\\\)*\\u0000")


def load_runs(path: str | Path, topics: Sequence[str] = (), scenario: Scenario | None = None) -> list[Run]:
    """The conversations in a run's file, CaSiNo's JSON, or a CSV, which takes `topics` or a `scenario`."""
    return read_runs(read_file(Path(path)), Path(path).name, topics, scenario)


def read_runs(
    content: bytes, name: str, topics: Sequence[str] = (), scenario: Scenario | None = None
) -> list[Run]:
    if name.lower().endswith(TABLE_SUFFIXES):
        return read_table(content, name, topics, scenario)
    if topics or scenario:
        raise InputError(f"{name} brings its own topics. Give topics or a scenario only with a CSV.")
    if run := run_in(content, name):
        return [run]
    document = read_document(content, name)
    if isinstance(document, list) or (isinstance(document, dict) and "chat_logs" in document):
        return read_casino(document, name)
    raise InputError(f"{name} holds no conversation. Give a run's file, CaSiNo's JSON, or a CSV.")


def run_in(content: bytes, name: str) -> Run | None:
    """The run, if this is a run's file. A long one holds more values than `read_json` allows a document."""
    check_json_density(content, name)
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        return None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        return None
    if document.get("version") != VERSION:
        raise InputError(
            f"{name} has format version {document.get('version')}, and this Parley reads {VERSION}. "
            "Upgrade Parley."
        )
    if storable(text := json.dumps(document, ensure_ascii=False)) != text or ESCAPED_NUL.search(text):
        raise InputError(f"{name}: a text holds a NUL or half a character. Remove it.")
    return parse(Run, document, name)


def run_as_json(run: Run) -> str:
    return json.dumps(run.to_document(), indent=1, ensure_ascii=False) + "\n"


def save_run(run: Run, path: str | Path) -> None:
    """Replace the file in one step, so that a crash leaves the old run or the new one."""
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_text(run_as_json(run), encoding="utf-8")
        draft.replace(path)
