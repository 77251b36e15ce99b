"""CSV as spreadsheets save and open it."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from parley.documents import DocumentError

SEPARATORS = ",;\t|"
ROWS_ABOVE_THE_HEADER = 100
# The apostrophe is among them so that removing one from the front always gives the text back.
FORMULA_STARTS = tuple("=+-@'＝＋－＠")


class Row(NamedTuple):
    """`number` is the one that a spreadsheet shows, and `line` is where a text editor shows it to begin."""

    number: int
    line: int
    cells: list[str]


def as_text(value: object) -> str:
    """A cell that no spreadsheet runs as a formula."""
    text = str(value)
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(FORMULA_STARTS) else text


def read_csv(content: bytes, name: str, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """The header, and then the rows below it that are not empty or the header again. Nothing, without one.

    The separator is the one under which some row is the header. `csv.Sniffer` is misled by a title above it.
    """
    try:
        text = content.decode("utf-8-sig")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise DocumentError(f'{name}: this is not UTF-8 text. Save it as "CSV UTF-8".')
    lines = io.StringIO(text, newline=None)
    for separator in SEPARATORS:
        lines.seek(0)
        top = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            rows = enumerate(islice(top, ROWS_ABOVE_THE_HEADER), 1)
            stripped = (Row(number, top.line_num, [*map(str.strip, cells)]) for number, cells in rows)
            header = next((row for row in stripped if is_header(row.cells)), None)
        except csv.Error:
            continue
        if header:
            yield header
            yield from _rows_below(header, lines, separator, name)
            return


def _rows_below(header: Row, lines: Iterator[str], separator: str, name: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for number, written in enumerate(reader, header.number + 1):
            cells = [cell.strip() for cell in written]
            if any(cells) and cells != header.cells:
                yield Row(number, line, cells)
            line = header.line + reader.line_num + 1
    except csv.Error:
        raise DocumentError(
            f"{name}, line {line}: its quotes do not pair up. "
            "Put the whole text in quotes, and double those inside it."
        ) from None
