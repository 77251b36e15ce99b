"""A table of text, which the terminal and the admin both show."""

from typing import NamedTuple

NONE = "–"


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
