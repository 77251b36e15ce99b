"""A scenario's files, from a folder or a zip, within limits."""

import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from io import BytesIO, FileIO
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from parley.documents import DocumentError

MAX_ZIP_BYTES = 5_000_000
MAX_FILES = 200
MAX_UNPACKED_BYTES = 20_000_000
SUFFIXES = (".xml", ".json", ".yml", ".yaml")


class Folder(NamedTuple):
    name: str
    files: dict[str, bytes]


def read_path(path: Path) -> Folder:
    if path.is_dir():
        files = [file for file in path.iterdir() if file.is_file() and _is_wanted(PurePosixPath(file.name))]
        return _read(path.resolve().name, {file.name: partial(FileIO, file) for file in files})
    with path.open("rb") as file:
        return read_zip(file, path.name)


def read_zip(file: IO[bytes], name: str) -> Folder:
    content = file.read(MAX_ZIP_BYTES + 1)
    if len(content) > MAX_ZIP_BYTES:
        raise DocumentError(f"{name}: it is larger than the limit of {MAX_ZIP_BYTES:,} bytes.")
    try:
        archive = zipfile.ZipFile(BytesIO(content))
        entries = {PurePosixPath(entry.filename.replace("\\", "/")): entry for entry in archive.infolist()}
        wanted = {path: entry for path, entry in entries.items() if _is_wanted(path) and not entry.is_dir()}
        folders = sorted({path.parent for path in wanted})
        if len(folders) > 1:
            listed = ", ".join(map(str, folders[:5]))
            raise DocumentError(f"{name}: it has files in several folders ({listed}). Zip one scenario.")
        # The other methods unpack without bound, however little is read.
        if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in wanted.values()):
            raise DocumentError(f"{name}: its compression is unusual. Zip it again with the default method.")
        title = (folders[0].name if folders else "") or PurePosixPath(name).stem
        return _read(title, {path.name: partial(archive.open, entry) for path, entry in wanted.items()})
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, UnicodeError) as error:
        raise DocumentError(f"{name}: this is not a readable zip file ({error}).") from None


def _is_wanted(path: PurePosixPath) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and "__MACOSX" not in path.parts


def _read(name: str, openers: dict[str, Callable[[], IO[bytes]]]) -> Folder:
    if len(openers) > MAX_FILES:
        raise DocumentError(f"{name}: it holds more than the limit of {MAX_FILES} files.")
    files, room = {}, MAX_UNPACKED_BYTES
    for filename, opener in openers.items():
        with opener() as file:
            files[filename] = file.read(room + 1)
        room -= len(files[filename])
        if room < 0:
            raise DocumentError(f"{name}: its files pass the limit of {MAX_UNPACKED_BYTES:,} bytes in all.")
    return Folder(name, files)
