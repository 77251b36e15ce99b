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

from studies.exports import TABLES
from studies.exports.selection import Selection
from studies.exports.tables import SHARED_COLUMNS, Column, ColumnType, Row

FORMAT_VERSION = 1
# Without the byte-order mark, Excel reads UTF-8 as its local code page.
ENCODING = "utf-8-sig"
# The apostrophe is among them so that removing one from the front always gives the text back.
FORMULA_STARTS = tuple("=+-@'＝＋－＠")
_as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


def as_text(value: Any) -> str:
    text = str(value)
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(FORMULA_STARTS) else text


SPELLINGS: dict[ColumnType, Callable[[Any], Any]] = {
    "text": as_text,
    "integer": int,
    "number": lambda value: f"{value:f}" if isinstance(value, Decimal) else f"{value:.15g}",
    "boolean": int,
    "time": lambda value: value.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    "json": lambda value: as_text(_as_json(value)),
}


def write_folder(selection: Selection, folder: Path) -> dict[str, int]:
    """Write every file into a folder that exists, and return each table's number of rows."""
    columns = {table.name: table.columns(selection) for table in TABLES}
    counts = Counter(dict.fromkeys(columns, 0))
    with ExitStack() as stack:
        writers = {name: csv.writer(stack.enter_context(_create(folder, name))) for name in columns}
        for table in TABLES:
            writers[table.name].writerow(column.name for column in columns[table.name])
            counts[table.name] += _write(
                writers[table.name], columns[table.name], table.study_rows(selection)
            )
        for batch in selection.batches():
            for table in TABLES:
                counts[table.name] += _write(writers[table.name], columns[table.name], table.rows(batch))
    with _create(folder, "codebook") as file:
        codebook = csv.writer(file)
        codebook.writerow(["table", "column", "type", "description"])
        for name, described in columns.items():
            codebook.writerows([name, column.name, column.type, column.description] for column in described)
    _write_study(selection, folder, counts)
    return dict(counts)


def write_zip(selection: Selection, target: IO[bytes]) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        write_folder(selection, Path(scratch))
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
        "tables": {table.name: {"row": table.description, "rows": counts[table.name]} for table in TABLES},
        "turned_away": dict(selection.study.turned_away.values_list("reason", "count")),
    }
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
