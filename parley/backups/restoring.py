"""Putting a backup in the place of the database, wholly or not at all."""

import os
import time
import zlib
from typing import IO
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from parley.backups.manifest import FORMAT_VERSION, MANIFEST, BackupError, Manifest, member_for
from parley.backups.rows import set_last_id, tables_after, write_rows
from parley.documents import MAX_BYTES, DocumentError, parse, read_json
from parley.environment import store_secret_key
from parley.health.heartbeats import BEAT_SECONDS, living
from parley.health.models import Heartbeat
from parley.people.models import Guest

DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, ValidationError)


def restore_backup(file: IO[bytes], name: str, *, replace: bool) -> Manifest:
    try:
        with ZipFile(file) as archive:
            manifest = _read_manifest(archive, name)
            _check_secret_key(manifest)
            _check_target(replace)
            # SQLite alters tables in a transaction only if foreign keys were switched off before it.
            with connection.constraint_checks_disabled(), transaction.atomic():
                _drop_tables()
                _load(archive, manifest)
    except DocumentError as error:
        raise BackupError(str(error)) from None
    except DAMAGE as error:
        raise BackupError(
            f"{name} is damaged, or is not a file from `parley backup` ({error}). Nothing was changed."
        ) from None
    except DatabaseError as error:
        raise BackupError(f"{name} was not restored, and nothing was changed: {error}") from None
    store_secret_key(settings.DATA_DIR, manifest.secret_key)
    # Later migrations may sign or encrypt.
    settings.SECRET_KEY = manifest.secret_key
    call_command("migrate", interactive=False, verbosity=0)
    return manifest


def _read_manifest(archive: ZipFile, name: str) -> Manifest:
    with archive.open(MANIFEST) as member:
        document = read_json(member.read(MAX_BYTES + 1), name)
    if document["format_version"] > FORMAT_VERSION:
        raise BackupError(f"{name} has the format version {document['format_version']}. Upgrade Parley.")
    manifest = parse(Manifest, document, name)
    known = MigrationLoader(None).disk_migrations
    if unknown := [".".join(key) for key in manifest.migrations if key not in known]:
        raise BackupError(f"{name} is from a later Parley, with the migration {unknown[0]}. Upgrade Parley.")
    return manifest


def _check_secret_key(manifest: Manifest) -> None:
    if os.environ.get("PARLEY_SECRET_KEY", "") not in ("", manifest.secret_key):
        raise BackupError(
            "PARLEY_SECRET_KEY differs from the backup's key, so participants would lose their places. "
            f"Unset it, or set it to the secret_key in the backup's {MANIFEST}."
        )


def _check_target(replace: bool) -> None:
    tables = set(connection.introspection.table_names())
    if Heartbeat._meta.db_table in tables and _is_running():
        raise BackupError("Parley is running on this database. Stop the server and the workers first.")
    foreign = tables - {"django_migrations", *connection.introspection.django_table_names()}
    has_people = any(model._meta.db_table in tables and model.objects.exists() for model in (User, Guest))
    if (foreign or has_people) and not replace:
        raise BackupError(
            "This database is in use, and a restore erases every table in it. "
            "Back it up first, then restore with --replace."
        )


def _is_running() -> bool:
    """A process that was stopped a moment ago still looks alive, so wait for one more beat."""
    before = set(living().values_list("name", "seen_at"))
    for _ in range(BEAT_SECONDS + 2 if before else 0):
        time.sleep(1)
        if set(living().values_list("name", "seen_at")) - before:
            return True
    return False


def _drop_tables() -> None:
    cascade = "" if connection.vendor == "sqlite" else " CASCADE"
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _load(archive: ZipFile, manifest: Manifest) -> None:
    # The executor, unlike `migrate`, loads no bundled rows, whose ids would clash with the backup's.
    executor = MigrationExecutor(connection)
    executor.loader.replace_migrations = False  # type: ignore[attr-defined]
    executor.loader.build_graph()
    graph = executor.loader.graph
    in_order = dict.fromkeys(key for target in manifest.migrations for key in graph.forwards_plan(target))
    executor.migrate(manifest.migrations, plan=[(graph.nodes[key], False) for key in in_order])
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # Adding a column leaves its foreign key checked at once, and tables come in any order.
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
    for table in tables_after(manifest.migrations):
        label = table._meta.label_lower
        entry = manifest.tables[label]
        with connection.cursor() as cursor:
            # A data migration may have added rows that the backup has too.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table._meta.db_table)}")
        with archive.open(member_for(label)) as lines:
            if write_rows(table, entry.columns, lines) != entry.rows:
                raise ValueError(f"{label} should have {entry.rows} rows")
        if entry.last_id:
            set_last_id(table, entry.last_id)
    connection.check_constraints()
