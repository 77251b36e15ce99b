"""A table's definition, which both writes it and describes it in the codebook."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from django.conf import settings
from django.utils.module_loading import import_string

from studies.exports.selection import Batch, Selection
from studies.models import Participant, Version, Visit

__all__ = ["Column", "Row", "Table"]

ColumnType = Literal["text", "integer", "number", "boolean", "time", "json"]


class Row(NamedTuple):
    """Whose row it is, and what its columns read."""

    participant: Participant | None
    subject: Any
    visit: Visit | None = None
    # For a row that belongs to no participant.
    version: Version | None = None


class Column:
    def __init__(
        self,
        name: str,
        type: ColumnType,
        description: str,
        read: Callable[[Any], Any] | str = "",
        labels: Mapping[int, str] | None = None,
    ) -> None:
        """`read` is a function of the row's subject, or a dotted path into it, by default the name.

        `labels` says what the numbers of a coded column stand for.
        """
        self.labels = labels or {}
        self.name, self.type, self.description = name, type, description
        self.read = read if callable(read) else attrgetter(read or name)

    def value(self, row: Row) -> Any:
        return self.read(row.subject)


class RowColumn(Column):
    """Reads the `Row` itself."""

    def value(self, row: Row) -> Any:
        return self.read(row)


@dataclass(frozen=True)
class Table:
    name: str
    # What one row is.
    description: str
    own_columns: Callable[[Selection], Iterable[Column]]
    rows: Callable[[Batch], Iterable[Row]]
    # Rows that belong to no participant.
    study_rows: Callable[[Selection], Iterable[Row]] = lambda selection: ()

    def columns(self, selection: Selection) -> list[Column]:
        return [*SHARED_COLUMNS, *self.own_columns(selection), SIMULATED]


def _of_version(field: str) -> Callable[[Row], Any]:
    return lambda row: getattr(row.participant.version if row.participant else row.version, field, None)


SHARED_COLUMNS = [
    RowColumn(
        "participant",
        "text",
        "The participant's number in this study: P0001, or T0001 for a test.",
        lambda row: row.participant and row.participant.code,
    ),
    RowColumn(
        "is_test",
        "boolean",
        "Whether the row comes from a preview or a pilot.",
        lambda row: bool(row.participant and row.participant.is_test),
    ),
    RowColumn(
        "version",
        "integer",
        "The study's version. Empty for a draft that was only tested.",
        _of_version("number"),
    ),
    RowColumn(
        "version_hash", "text", "The SHA-256 of that version's file in this export.", _of_version("hash")
    ),
]

SIMULATED = RowColumn(
    "simulated",
    "text",
    "What played the participant in a pilot: rules or model. Empty for a person.",
    lambda row: row.participant and {"pilot": "rules", "simulated": "model"}.get(row.participant.source),
)
ROUND = RowColumn(
    "round",
    "integer",
    "The participant's counted round, from 1. Empty in practice and outside rounds.",
    lambda row: row.visit and row.visit.round_number,
)
SESSION = RowColumn(
    "session",
    "text",
    "The negotiation's id, as in sessions.csv.",
    lambda row: row.visit and row.visit.session_id,
)


def factor_columns(selection: Selection, *, with_within: bool) -> list[Column]:
    """One for each factor of any version. A visit knows its levels, and a participant only their cell."""

    def level(factor: str) -> Callable[[Row], Any]:
        return lambda row: (
            row.visit.levels if row.visit else row.participant.cell if row.participant else {}
        ).get(factor)

    factors = {
        factor.name: factor
        for version in selection.versions.values()
        for factor in version.design.factors
        if with_within or not factor.within
    }
    return [
        RowColumn(
            f"factor_{name}",
            "text",
            f"The level of the {'within' if factor.within else 'between'}-participant factor {name}: "
            f"{', '.join(each.name for each in factor.levels)}.",
            level(name),
        )
        for name, factor in factors.items()
    ]


def installed_tables() -> list[Table]:
    return [import_string(path) for path in settings.PARLEY_EXPORT_TABLES]
