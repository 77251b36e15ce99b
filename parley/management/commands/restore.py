import shutil
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

from django.core.management import CommandError
from django.utils import timezone
from django_typer.management import TyperCommand
from typer import Argument, Option

from parley.backups.journal import restored
from parley.backups.manifest import BackupError
from parley.backups.restoring import restore_backup


class Command(TyperCommand):
    help = "Replace the database and the secret key with a backup, from SQLite or PostgreSQL."

    def handle(
        self,
        file: Annotated[Path, Argument(help="A file from `parley backup`, or - for standard input.")],
        replace: Annotated[bool, Option("--replace", help="Erase a database that is in use.")] = False,
    ) -> None:
        is_piped = str(file) == "-"
        try:
            with TemporaryFile() if is_piped else file.open("rb") as source:
                if is_piped:
                    shutil.copyfileobj(sys.stdin.buffer, source)
                manifest = restore_backup(source, "The input" if is_piped else str(file), replace=replace)
        except BackupError as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"{error.filename or file}: {error.strerror}.") from None
        moment = timezone.localtime(manifest.created_at)
        self.stdout.write(
            f"Restored {manifest.rows:,} rows and the secret key, as of {moment:%d %b %Y, %H:%M}."
        )
        for _, report in restored.send(None):
            if report:
                self.stdout.write(report)
