"""Drawing a scenario's numbers, from the rows of a CSV table or from a generator. For desks and rooms."""

import csv
import functools
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from parley.analysis.spreadsheets import as_text, read_csv
from parley.documents import DocumentError
from parley.numbers import read_number

MAX_ROWS = 20_000
MAX_TABLE_LENGTH = 800_000
GENERATED_SAMPLES = 20
PLACEHOLDER = re.compile(r"\{([^{}\n]+)\}")

Path = tuple[str | int, ...]
Values = dict[str, float | str]


class Cell(NamedTuple):
    """Where a number stands in a scenario's document. A table gives it times `factor`."""

    path: Path
    factor: float = 1


class Draw(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # From 1. A generator has no rows.
    row: int | None = None
    values: Values


@dataclass(frozen=True)
class Pool:
    document: dict[str, Any]
    cells: Mapping[str, Cell]
    # In these, "{column}" becomes the drawn value.
    texts: Sequence[Path]
    table: str
    generator: Callable[[Random], Values] | None

    def draw(self, key: str, turn: int = 0) -> Draw:
        """Under one key, no row comes twice until all have come."""
        if self.generator:
            return Draw(values=self.generator(Random(f"{key}:{turn}")))
        rows = self._rows
        laps, place = divmod(turn, len(rows))
        index = Random(f"{key}:{laps}").sample(range(len(rows)), len(rows))[place]
        return Draw(row=index + 1, values=rows[index])

    def filled(self, draw: Draw) -> dict[str, Any]:
        document, values = deepcopy(self.document), self.present_values | draw.values
        for name, value in draw.values.items():
            if cell := self.cells.get(name):
                _at(document, cell.path[:-1])[cell.path[-1]] = float(value) / cell.factor

        def spelled(found: re.Match[str]) -> str:
            value = values.get(found[1], found[0])
            return value if isinstance(value, str) else f"{value:,.15g}"

        for path in self.texts:
            _at(document, path[:-1])[path[-1]] = PLACEHOLDER.sub(spelled, _at(document, path))
        return document

    def check(self, read: Callable[[dict[str, Any]], object]) -> None:
        """Have `read` take every row, so that no participant is the first to meet a bad one."""
        if self.generator and self.table:
            raise DocumentError("The pool has both a table and a generator. Keep one.")
        for draw in self._trials():
            try:
                read(self.filled(draw))
            except DocumentError as error:
                place = f"Draw {draw.row} of the pool's table" if draw.row else "The pool's generator"
                raise DocumentError(f"{place}: {error}") from None

    @functools.cached_property
    def present_values(self) -> Values:
        return {name: round(_at(self.document, path) * by, 9) for name, (path, by) in self.cells.items()}

    def example_table(self) -> str:
        """Every column that a table can have, with the scenario's own numbers as a first row."""
        written = io.StringIO()
        numbers = (f"{value:.15g}" for value in self.present_values.values())
        csv.writer(written, lineterminator="\n").writerows([map(as_text, self.cells), numbers])
        return written.getvalue()

    def _trials(self) -> Iterator[Draw]:
        if self.generator:
            return (self.draw("trial", turn) for turn in range(GENERATED_SAMPLES))
        return (Draw(row=row, values=values) for row, values in enumerate(self._rows, 1))

    @property
    def _rows(self) -> list[Values]:
        words = {name for path in self.texts for name in PLACEHOLDER.findall(_at(self.document, path))}
        return _read_table(self.table, tuple(self.cells), tuple(sorted(words)))


def _at(document: Any, path: Path) -> Any:
    return functools.reduce(lambda part, key: part[key], path, document)


def _plain(name: str) -> str:
    return "".join(name.casefold().removeprefix("'").split())


@functools.lru_cache(maxsize=8)
def _read_table(table: str, numbers: tuple[str, ...], words: tuple[str, ...]) -> list[Values]:
    known = {_plain(name): name for name in (*words, *numbers)}
    rows = read_csv(table.encode(), "The pool's table", lambda cells: any(_plain(c) in known for c in cells))
    hint = f"Its columns can be: {', '.join(numbers[:12])}{', …' if len(numbers) > 12 else ''}."
    if (header := next(rows, None)) is None:
        raise DocumentError(f"The pool's table has no row that names its columns. {hint}")
    columns = [known.get(_plain(title)) for title in header.cells]
    for title, column in zip(header.cells, columns, strict=True):
        if title and column is None:
            raise DocumentError(
                f'The pool\'s column "{title[:80]}" is no number of the scenario, and no text has it '
                f"in braces. {hint}"
            )
        if column and columns.count(column) > 1:
            raise DocumentError(f'The pool\'s table has the column "{column}" twice. Keep one.')
    if unfilled := [word for word in words if word not in (*columns, *numbers)]:
        raise DocumentError(f"A text has {{{unfilled[0][:80]}}}, but the pool's table has no such column.")
    found: list[Values] = []
    for row in rows:
        if len(found) == MAX_ROWS:
            raise DocumentError(f"The pool's table has more than the limit of {MAX_ROWS:,} rows.")
        if any(row.cells[len(columns) :]):
            raise DocumentError(f"The pool's table, row {row.number}: it has more cells than columns.")
        cells = dict(zip(columns, row.cells, strict=False))
        found.append({c: _value(cells.get(c, ""), c in numbers, row.number, c) for c in columns if c})
    if not found:
        raise DocumentError("The pool's table has no rows below its columns' names. Add some.")
    return found


def _value(cell: str, is_number: bool, row: int, column: str) -> float | str:
    try:
        return read_number(cell) if is_number else cell
    except ValueError as error:
        raise DocumentError(f'The pool\'s table, row {row}, "{column}": {error}') from None
