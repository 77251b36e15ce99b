"""What no restore may undo. It is kept in the data folder, outside the database and its backups."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.dispatch import Signal
from django.utils import timezone

FORMAT_VERSION = 1

# Sent once a restored database is migrated, outside a transaction. A receiver returns what it did, in words.
restored = Signal()


def note(kind: str, keys: Iterable[object]) -> None:
    """One small file for each fact, so that no two processes write to one."""
    for key in keys:
        _folder(kind).mkdir(parents=True, exist_ok=True)
        with (_folder(kind) / str(key)).open("w") as file:
            json.dump({"format_version": FORMAT_VERSION, "at": timezone.now().isoformat()}, file)
            file.flush()
            os.fsync(file.fileno())


def noted(kind: str) -> set[str]:
    """The names alone count, so a file that a crash left empty does too."""
    return {path.name for path in _folder(kind).glob("*")}


def is_noted(kind: str, key: object) -> bool:
    return (_folder(kind) / str(key)).exists()


def _folder(kind: str) -> Path:
    return Path(settings.DATA_DIR, "journal", kind)
