"""Getting a file's bytes, and the document in them."""

from pathlib import Path
from typing import Any

from mediation.errors import InputError
from parley.documents import read_json, read_yaml

MAX_FILE_BYTES = 100_000_000


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path.name}: it is larger than the limit of {MAX_FILE_BYTES:,} bytes. Split it.")
    return content


def read_document(content: bytes | str, name: str) -> Any:
    """YAML if the name says so, and otherwise JSON."""
    if name.lower().endswith((".yaml", ".yml")):
        return read_yaml(content, name, keeps_labels=True)
    return read_json(content, name, max_bytes=MAX_FILE_BYTES)
