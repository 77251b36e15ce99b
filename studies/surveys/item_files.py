"""Questions from a CSV file, as a spreadsheet saves it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from parley.analysis.spreadsheets import Row, read_csv
from parley.documents import DocumentError, parse
from parley.numbers import read_number
from studies.design.document import MAX_ITEMS
from studies.design.items import AGREEMENT, NAME_PATTERN, NAME_RULE, WITH_RANGE, ItemKind, ItemSpec, OnlyFor

MAX_BYTES = 1_000_000
MAX_HEADINGS = 200
COLUMNS = tuple(name for name in ItemSpec.model_fields if not name.startswith("image"))
RESEMBLANCE = 0.7
NEEDED = ("name", "kind", "text")
ALIASES = {
    "type": "kind",
    "question": "text",
    "choices": "options",
    "min": "minimum",
    "max": "maximum",
    "correct_answer": "correct",
}
KINDS = {spelling.casefold(): kind for kind in ItemKind for spelling in (kind.value, str(kind.label))}
TRUTHS = {"yes": True, "y": True, "true": True, "1": True, "x": True}
TRUTHS |= {"no": False, "n": False, "false": False, "0": False}
# What Excel writes in German, French, Spanish, Italian, Portuguese and Dutch.
TRUTHS |= dict.fromkeys(["wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar"], True)
TRUTHS |= dict.fromkeys(["falsch", "faux", "falso", "onwaar"], False)


class ItemFile(NamedTuple):
    items: list[ItemSpec]
    # Such as a column of sources. The researcher must be told of them.
    ignored_columns: list[str]


def read_items(content: bytes, file_name: str) -> ItemFile:
    """Raises `DocumentError`, which names the row."""
    header, rows = _table(content, file_name)
    items: dict[str, ItemSpec] = {}
    for number, _, row in rows:
        place = f"{file_name}, row {number}"
        if any(cell for index, cell in enumerate(row) if index >= len(header) or not header[index]):
            raise DocumentError(
                f"{place}: a cell has no heading. If a text holds the separator, put it in quotes."
            )
        cells = {
            column: cell for column, cell in zip(header, row, strict=False) if cell and column in COLUMNS
        }
        if missing := [column for column in NEEDED if column not in cells]:
            raise DocumentError(
                f"{place}: it has no {' and no '.join(missing)}. Fill that in, or delete the row."
            )
        item = _item(cells, place)
        if item.name in items:
            raise DocumentError(f'{place}: the name "{item.name}" is used twice. Rename one.')
        items[item.name] = item
        if len(items) > MAX_ITEMS:
            raise DocumentError(
                f"{file_name}: a step can have at most {MAX_ITEMS} questions. Split the file."
            )
    if not items:
        raise DocumentError(f"{file_name}: there are no questions below the headings.")
    return ItemFile(list(items.values()), [column for column in header if column and column not in COLUMNS])


def _table(content: bytes, file_name: str) -> tuple[list[str], Iterator[Row]]:
    if len(content) > MAX_BYTES:
        raise DocumentError(f"{file_name}: it is larger than the limit of {MAX_BYTES:,} bytes.")
    rows = read_csv(content, file_name, lambda cells: set(NEEDED) <= set(map(_column, cells)))
    if (top := next(rows, None)) is None:
        raise DocumentError(
            f"{file_name}: no row has the headings {', '.join(NEEDED)}. Add them above the questions."
        )
    return _checked_header(top.cells, file_name), rows


def _column(heading: str) -> str:
    name = re.sub(r"[\s-]+", "_", heading.casefold())
    return ALIASES.get(name, name)


def _checked_header(row: list[str], file_name: str) -> list[str]:
    header = [_column(heading) for heading in row]
    if sum(map(bool, header)) > MAX_HEADINGS:
        raise DocumentError(f"{file_name}: it has more than the limit of {MAX_HEADINGS} headings.")
    for heading, column in zip(row, header, strict=True):
        if column and column not in COLUMNS and (meant := _resembled(column, set(COLUMNS) - set(header))):
            raise DocumentError(
                f'{file_name}: "{heading}" is not a heading. Rename it "{meant}", or delete the column.'
            )
        if column in COLUMNS and header.count(column) > 1:
            raise DocumentError(f'{file_name}: the heading "{heading}" appears twice. Keep one.')
    return header


def _resembled(column: str, unused: set[str]) -> str | None:
    """Ignoring a misspelt "reverse" would change every score."""
    for part in [column, *column.split("_")[:10]]:
        if close := get_close_matches(part, unused, 1, RESEMBLANCE):
            return close[0]
    return None


def _item(cells: dict[str, str], place: str) -> ItemSpec:
    fields: dict[str, Any] = dict(cells)
    for column, cell in cells.items():
        try:
            fields[column] = _value(column, cell)
        except ValueError as error:
            raise DocumentError(f'{place}, {column}: "{cell[:60]}" cannot be read. {error}') from None
    if fields.get("kind") in (ItemKind.LIKERT, ItemKind.ATTENTION):
        fields.setdefault("options", AGREEMENT)
    if fields["kind"] in WITH_RANGE and "correct" in cells:
        try:
            fields["correct"] = [f"{read_number(answer):.15g}" for answer in fields["correct"]]
        except ValueError as error:
            raise DocumentError(
                f'{place}, correct: "{cells["correct"][:60]}" cannot be read. {error}'
            ) from None
    return parse(ItemSpec, fields, place)


def _value(column: str, cell: str) -> Any:
    match column:
        case "name" | "scale":
            if not re.match(NAME_PATTERN, cell.lower()):
                raise ValueError(NAME_RULE)
            return cell.lower()
        case "kind":
            return _one_of(KINDS, cell, ", ".join(ItemKind.values))
        case "role":
            return _one_of(
                {"first": "first", "second": "second", "both": None}, cell, "first, second or both"
            )
        case "required" | "reverse" | "summed" | "shuffle_options":
            return _one_of(TRUTHS, cell, "yes or no")
        case "options" if len(_parts(cell)) < 2:
            raise ValueError("Give at least two, with | between them.")
        case "options" | "correct":
            return _parts(cell)
        case "minimum" | "maximum":
            return read_number(cell)
        case "only_for":
            return _only_for(cell)
    return cell


def _one_of(meanings: dict[str, Any], cell: str, advice: str) -> Any:
    if cell.casefold() not in meanings:
        raise ValueError(f"Write {advice}.")
    return meanings[cell.casefold()]


def _parts(cell: str) -> list[str]:
    return [part.strip() for part in re.split(r"[|\n]", cell) if part.strip()]


def _only_for(cell: str) -> OnlyFor:
    levels: OnlyFor = defaultdict(tuple)
    for part in _parts(cell.lower()):
        factor, equals, level = part.partition("=")
        if not equals:
            raise ValueError("Write factor=level, with | between several.")
        levels[factor.strip()] += (level.strip(),)
    return levels
