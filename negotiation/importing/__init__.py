"""Reading scenarios in other tools' formats. No file is ever run, and no type name is ever imported."""

from collections.abc import Callable

from negotiation.importing.folders import Folder
from negotiation.importing.found import Found
from negotiation.importing.genius import read_genius
from negotiation.importing.geniusweb import read_geniusweb
from negotiation.importing.info import with_info
from negotiation.importing.negmas_yaml import read_negmas
from parley.documents import DocumentError

READERS: dict[tuple[str, ...], Callable[[dict[str, bytes]], Found]] = {
    (".xml",): read_genius,
    (".yml", ".yaml"): read_negmas,
    (".json",): read_geniusweb,
}
# Genius ships precomputed points under an XML name, in a file that is not XML.
NOT_SCENARIO_FILES = ("pareto.xml",)
# For the domain and all profiles together. YAML is much the slowest to read.
MAX_BYTES = {".xml": 2_000_000, ".json": 2_000_000, ".yml": 500_000}


def read_scenario(folder: Folder) -> Found:
    """Raises `DocumentError`, with the folder's name first."""
    try:
        for suffixes, reader in READERS.items():
            files = {
                name: content
                for name, content in sorted(folder.files.items())
                if name.lower().endswith(suffixes)
                and name[0] != "_"
                and name.lower() not in NOT_SCENARIO_FILES
            }
            limit = MAX_BYTES[suffixes[0]]
            if sum(map(len, files.values())) > limit:
                raise DocumentError(
                    f"its {suffixes[0]} files pass the limit of {limit:,} bytes in all. "
                    "Keep the domain and two profiles."
                )
            if files:
                found = reader(files)
                found.title = folder.name
                return with_info(found, folder.files)
        raise DocumentError("it holds no Genius XML, GeniusWeb JSON or NegMAS YAML files.")
    except DocumentError as error:
        raise DocumentError(f"{folder.name}: {error}") from None
