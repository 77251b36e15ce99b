"""A backup is a zip file: `manifest.json`, and `tables/APP.MODEL.jsonl` with one array for each row."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class BackupError(Exception):
    """The text names the cause and the remedy."""


class TableEntry(BaseModel):
    columns: list[str]
    rows: int
    last_id: int | None


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: int
    created_at: datetime
    # Guests' cookies, keyed hashes and encrypted tokens are worthless without it.
    secret_key: str
    # A restore builds this very schema, loads the rows, and only then migrates to the present.
    migrations: list[tuple[str, str]]
    tables: dict[str, TableEntry]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def member_for(label: str) -> str:
    return f"tables/{label}.jsonl"
