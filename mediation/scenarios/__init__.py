"""Scenarios: the bundled ones, and a researcher's own in JSON or YAML."""

import functools
from pathlib import Path

from mediation.errors import InputError
from mediation.reading import read_document, read_file
from mediation.scenarios.schema import Agenda, Scenario
from parley.documents import parse

__all__ = ["Agenda", "Scenario", "bundled_scenarios", "load_scenario"]

BUNDLED_FOLDER = Path(__file__).parent / "data"


@functools.cache
def bundled_scenarios() -> dict[str, Scenario]:
    return {path.stem: _read(path) for path in sorted(BUNDLED_FOLDER.glob("*.yaml"))}


def load_scenario(name: str | Path) -> Scenario:
    """A bundled scenario by its slug, or a JSON or YAML file by its path."""
    if str(name) in bundled_scenarios():
        return bundled_scenarios()[str(name)]
    if not Path(name).is_file():
        raise InputError(
            f'"{name}" is neither a file nor a bundled scenario. Use one of {", ".join(bundled_scenarios())}.'
        )
    return _read(Path(name))


def _read(path: Path) -> Scenario:
    return parse(Scenario, read_document(read_file(path), path.name), path.name)
