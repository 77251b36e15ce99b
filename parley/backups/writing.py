"""Backing up a site while it runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from parley.backups.manifest import FORMAT_VERSION, MANIFEST, BackupError, Manifest, TableEntry, member_for
from parley.backups.rows import Table, columns_of, last_id, read_rows, tables_after

# These say what is running, and nothing runs after a restore.
LEFT_EMPTY = {"health.heartbeat", "people.presence"}


def write_backup(file: IO[bytes]) -> Manifest:
    with _snapshot():
        migrations = _applied_migrations()
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            manifest = Manifest(
                format_version=FORMAT_VERSION,
                created_at=timezone.now(),
                secret_key=settings.SECRET_KEY,
                migrations=migrations,
                tables={t._meta.label_lower: _write_table(archive, t) for t in tables_after(migrations)},
            )
            # Last, so that a backup that was interrupted cannot pass for a whole one.
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment of the whole database, which keeps no writer waiting."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


def _applied_migrations() -> list[tuple[str, str]]:
    loader = MigrationLoader(connection, replace_migrations=False)
    applied = sorted(loader.applied_migrations)
    if not applied:
        raise BackupError("This database is empty. Check DATABASE_URL and PARLEY_DATA_DIR.")
    if unknown := [".".join(key) for key in applied if key not in loader.disk_migrations]:
        raise BackupError(
            f"The database has the migration {unknown[0]}, which this Parley lacks, so a backup would "
            "miss data. Use the release that last migrated it."
        )
    return applied


def _write_table(archive: ZipFile, table: Table) -> TableEntry:
    label, count = table._meta.label_lower, 0
    with archive.open(member_for(label), "w", force_zip64=True) as member:
        for line in () if label in LEFT_EMPTY else read_rows(table):
            member.write(f"{line}\n".encode())
            count += 1
    return TableEntry(columns=columns_of(table), rows=count, last_id=last_id(table))
