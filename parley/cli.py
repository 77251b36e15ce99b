"""The `parley` command."""

import io
import os
import sys

import django
from django.conf import settings
from django.core.management import call_command, execute_from_command_line
from filelock import FileLock

from parley.collector import collect_rarely

# These either manage the schema themselves or never read the database.
WITHOUT_PREPARATION = {
    "backup",
    "check",
    "compilemessages",
    "doctor",
    "help",
    "makemessages",
    "makemigrations",
    "mediation",
    "migrate",
    "odrl",
    "restore",
    "showmigrations",
    "sqlmigrate",
    "version",
}


def main() -> None:
    collect_rarely()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parley.settings")
    # JSON and YAML are UTF-8, whatever the locale of the shell that redirects them.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    command = sys.argv[1] if len(sys.argv) > 1 and "--help" not in sys.argv else "help"
    is_spared = command in WITHOUT_PREPARATION or sys.argv[1:3] in (["dataspace", "demo"], ["agent", "run"])
    if settings.EMBEDDED and not is_spared and not command.startswith("-"):
        django.setup()
        prepare_database(always=command == "serve")
    execute_from_command_line(sys.argv)


def prepare_database(*, always: bool) -> None:
    """Migrate if need be. Apps load their bundled data after each run of `migrate`."""
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    unfinished = settings.DATA_DIR / "migrating"
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if always or unfinished.exists() or executor.migration_plan(executor.loader.graph.leaf_nodes()):
            unfinished.touch()
            call_command("migrate", interactive=False, verbosity=0, stdout=sys.stderr)
            unfinished.unlink()
