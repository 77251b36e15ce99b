import os
import sys
from pathlib import Path
from typing import Annotated

from django.core.management import CommandError
from django.db import DatabaseError
from django.utils import timezone
from django_typer.management import TyperCommand
from typer import Argument

from parley.backups.manifest import BackupError, Manifest
from parley.backups.writing import write_backup


class Command(TyperCommand):
    help = "Write the whole database and the secret key to one file. The site may keep running."

    def handle(
        self,
        file: Annotated[
            Path | None, Argument(help="A new file, or - for standard output. By default, parley-TIME.zip.")
        ] = None,
    ) -> None:
        file = file or Path(f"parley-{timezone.localtime():%Y%m%d-%H%M%S}.zip")
        try:
            manifest = write_backup(sys.stdout.buffer) if str(file) == "-" else _write_file(file)
        except (BackupError, DatabaseError) as error:
            raise CommandError(f"No backup was written. {error}") from None
        except OSError as error:
            raise CommandError(f"No backup was written to {file}: {error.strerror}.") from None
        place = "standard output" if str(file) == "-" else file
        self.stderr.write(
            f"Wrote {manifest.rows:,} rows to {place}. Keep it safe: it holds the secret key.",
            style_func=str,
        )


def _write_file(path: Path) -> Manifest:
    if path.exists():
        raise BackupError(f"{path} exists. Name a new file.")
    unfinished = path.with_name(f"{path.name}.{os.getpid()}.unfinished")
    unfinished.touch(mode=0o600, exist_ok=False)
    try:
        with unfinished.open("wb") as file:
            manifest = write_backup(file)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    return manifest
