"""Writing an export to a folder or a zip file."""

import csv
import json
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from datetime import UTC
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from django.utils import timezone

from parley.analysis.spreadsheets import as_text
from studies.exports.analyses import analysed_version, write_scripts
from studies.exports.formats import write_formats
from studies.exports.methods import methods_of
from studies.exports.selection import BATCH_SIZE, Selection
from studies.exports.tables import SHARED_COLUMNS, Column, ColumnType, Row, Table, installed_tables

FORMAT_VERSION = 1
# Without the byte-order mark, Excel reads UTF-8 as its local code page.
ENCODING = "utf-8-sig"
_as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


SPELLINGS: dict[ColumnType, Callable[[Any], Any]] = {
    "text": as_text,
    "integer": int,
    "number": lambda value: f"{value:f}" if isinstance(value, Decimal) else f"{value:.15g}",
    "boolean": int,
    "time": lambda value: value.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    "json": lambda value: as_text(_as_json(value)),
}


# Is told the percentage that is done.
Progress = Callable[[int], None]


def write_folder(selection: Selection, folder: Path, report: Progress | None = None) -> dict[str, int]:
    """Write every file into a folder that exists, and return each table's number of rows."""
    columns = {table.name: table.columns(selection) for table in installed_tables()}
    counts = Counter(dict.fromkeys(columns, 0))
    with ExitStack() as stack:
        writers = {name: csv.writer(stack.enter_context(_create(folder, name))) for name in columns}
        for table in installed_tables():
            writers[table.name].writerow(column.name for column in columns[table.name])
            counts[table.name] += _write(
                writers[table.name], columns[table.name], table.study_rows(selection)
            )
        for index, batch in enumerate(selection.batches()):
            if report:
                report(100 * index * BATCH_SIZE // len(selection.participant_ids))
            for table in installed_tables():
                counts[table.name] += _write(writers[table.name], columns[table.name], table.rows(batch))
    with _create(folder, "codebook") as file:
        codebook = csv.writer(file)
        codebook.writerow(["table", "column", "type", "description", "labels"])
        for name, described in columns.items():
            for column in described:
                labels = " | ".join(f"{value} = {label}" for value, label in column.labels.items())
                codebook.writerow([name, column.name, column.type, as_text(column.description), labels])
    _write_study(selection, folder, counts)
    write_formats(selection.study, folder, columns, ENCODING)
    if version := analysed_version(selection):
        write_scripts(selection, version, folder)
        (folder / "methods.md").write_text(methods_of(selection, version), "utf-8")
    return dict(counts)


def write_table(selection: Selection, table: Table, target: Any) -> None:
    """One table, as CSV, to a text file."""
    writer, columns = csv.writer(target), table.columns(selection)
    writer.writerow(column.name for column in columns)
    _write(writer, columns, table.study_rows(selection))
    for batch in selection.batches():
        _write(writer, columns, table.rows(batch))


def write_zip(selection: Selection, target: IO[bytes], report: Progress | None = None) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        write_folder(selection, Path(scratch), report)
        for path in sorted(Path(scratch).iterdir()):
            archive.write(path, path.name)


def _create(folder: Path, table: str) -> IO[str]:
    return (folder / f"{table}.csv").open("w", encoding=ENCODING, newline="")


def _write(writer: Any, columns: list[Column], rows: Iterable[Row]) -> int:
    """The shared columns are spelt once for each run of rows that they are the same for."""
    spellings = [(column.value, SPELLINGS[column.type]) for column in columns]
    shared, own = spellings[: len(SHARED_COLUMNS)], spellings[len(SHARED_COLUMNS) :]
    count = 0
    for _, group in groupby(rows, lambda row: (row.participant, row.version)):
        alike = list(group)
        first_cells = _cells(alike[0], shared)
        writer.writerows(first_cells + _cells(row, own) for row in alike)
        count += len(alike)
    return count


def _cells(row: Row, spellings: Iterable[tuple[Callable[[Row], Any], Callable[[Any], Any]]]) -> list[Any]:
    return ["" if (value := read(row)) is None else spell(value) for read, spell in spellings]


def _write_study(selection: Selection, folder: Path, counts: Counter[str]) -> None:
    versions = []
    for version in selection.versions.values():
        name = f"study-{version.hash[:12]}.json"
        (folder / name).write_bytes(version.document.encode())
        versions.append({"version": version.number, "hash": version.hash, "file": name})
    manifest = {
        "format_version": FORMAT_VERSION,
        "study": selection.study.slug,
        "exported_at": SPELLINGS["time"](timezone.now()),
        "includes_tests": selection.include_test,
        "includes_outside_ids": selection.include_ids,
        "versions": versions,
        "tables": {
            table.name: {"row": table.description, "rows": counts[table.name]} for table in installed_tables()
        },
        "turned_away": dict(selection.study.turned_away.values_list("reason", "count")),
    }
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
