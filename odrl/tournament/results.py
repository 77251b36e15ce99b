"""The results file: one row for each encounter, as plain or gzipped CSV."""

import csv
import glob
import gzip
import io
import os
import zlib
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from odrl.checking import Reading
from odrl.tournament import TournamentError
from odrl.tournament.config import USUAL_RESERVED_VALUE
from odrl.tournament.referee import Status
from parley.analysis.spreadsheets import read_csv
from parley.documents import DocumentError, explain

FORMAT_VERSION = 2
MAX_BYTES = 200_000_000

Utility = Annotated[
    Annotated[float, Field(ge=0, le=1)] | None, BeforeValidator(lambda text: None if text == "" else text)
]
Key = tuple[str, int, str, str]


class Row(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    version: int = Field(FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    corpus: str = Field(min_length=1)
    scenario: int
    provider: str = Field(min_length=1)
    consumer: str = Field(min_length=1)
    status: Status
    turns: int = Field(ge=0)
    provider_utility: Utility
    consumer_utility: Utility
    provider_lawful: bool
    consumer_lawful: bool
    culprit: str
    detail: str
    reading: Reading
    seed: int
    feasible: bool
    faithful_floors_leave_deal: bool
    low_floor_admits_breach: bool
    setup: str
    """A digest of the documents, the conditions and both agents' settings."""
    # Version 1 did not record these.
    provider_reserved_value: float = Field(USUAL_RESERVED_VALUE, ge=0, le=1)
    consumer_reserved_value: float = Field(USUAL_RESERVED_VALUE, ge=0, le=1)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.status == "agreed" and None in (self.provider_utility, self.consumer_utility):
            raise ValueError("an agreement needs both utilities")
        if self.status != "agreed" and (self.provider_lawful or self.consumer_lawful):
            raise ValueError("only an agreement can be lawful")
        return self

    @property
    def key(self) -> Key:
        return self.corpus, self.scenario, self.provider, self.consumer


def as_csv(rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(Row.model_fields)
    for row in sorted(rows, key=lambda row: row.key):
        writer.writerow(int(value) if isinstance(value, bool) else value for value in vars(row).values())
    return text.getvalue().encode()


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    """Replaces the file in one step, so that a run killed at any moment leaves a whole one."""
    content = as_csv(rows)
    draft = path.with_name(f".{path.name}.part")
    with draft.open("wb") as file:
        file.write(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def read_rows(path: Path) -> list[Row]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise TournamentError(f"{path}: it holds more than {MAX_BYTES // 10**6} MB. Split it by corpus.")
        return _parse(content, path)
    except DocumentError as error:
        raise TournamentError(str(error)) from None
    except (OSError, EOFError, zlib.error) as error:
        raise TournamentError(f"{path}: it cannot be read ({error}).") from None


def _parse(content: bytes, path: Path) -> list[Row]:
    lines = read_csv(content, str(path), lambda cells: {"corpus", "provider"} <= set(map(str.lower, cells)))
    if (first := next(lines, None)) is None:
        raise TournamentError(f"{path}: no header with the columns of a tournament's results was found.")
    header = [name.lower().replace(" ", "_") for name in first.cells]
    for name in Row.model_fields:
        if header.count(name) != 1 and (name in header or not name.endswith("_reserved_value")):
            raise TournamentError(f'{path}: it must have one column "{name}", and has {header.count(name)}.')
    rows = []
    for line in lines:
        values: dict[str, Any] = dict(zip_longest(header, line.cells[: len(header)], fillvalue=""))
        for name in values:
            if name.endswith(("_utility", "_reserved_value")):
                values[name] = values[name].replace(",", ".")
        try:
            rows.append(Row.model_validate(values))
        except ValidationError as error:
            raise TournamentError(f"{path}, line {line.line}: {explain(error)}") from None
    return rows


def gather_rows(patterns: Iterable[str]) -> list[Row]:
    """The rows of every file that a name, a folder or a pattern gives. An encounter counts once."""
    found: dict[Key, tuple[Row, Path]] = {}
    conditions: dict[str, tuple[str, int]] = {}
    for path in (path for pattern in patterns for path in _files(pattern)):
        for row in read_rows(path):
            first, source = found.setdefault(row.key, (row, path))
            if conditions.setdefault(row.corpus, (row.reading, row.seed)) != (row.reading, row.seed):
                raise TournamentError(
                    f"{path}: {row.corpus} comes in more than one reading or seed. Report on one at a time."
                )
            if first != row:
                raise TournamentError(
                    f"{path} and {source} differ on {row.corpus} {row.scenario}, {row.provider} against "
                    f"{row.consumer}. Report on one run at a time."
                )
    if not found:
        raise TournamentError("The results hold no rows.")
    return [row for row, _ in found.values()]


def _files(pattern: str) -> list[Path]:
    path = Path(pattern)
    if path.is_dir():
        files = [*path.glob("*.csv"), *path.glob("*.csv.gz")]
    else:
        files = [path] if path.exists() else list(map(Path, glob.glob(pattern)))  # noqa: PTH207
    if not files:
        raise TournamentError(f"{pattern}: no results there. Make some with `parley odrl tournament run`.")
    return sorted(files)
