"""Corpora of certified scenarios, generated on demand or read from folders."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from odrl.checking import Reading
from odrl.policies.files import load_policy
from odrl.policies.writer import write_policy
from odrl.scenarios import DOCUMENTS, Scenario, load_scenario
from odrl.tournament import TournamentError
from odrl.tournament.generator import draw_scenario
from odrl.tournament.geometry import Geometry
from odrl.tournament.oracle import Certificate, certify, faults_of

MAX_SCENARIOS = 10_000
_MOST_DRAWS = 200

STANDARD: dict[str, dict[str, float]] = {
    "far_wide": {"gap": 0.8, "window": 0.39},
    "far_narrow": {"gap": 0.8, "window": 0.11},
    "close_narrow": {"gap": 0.2, "window": 0.11},
    "far_narrow_asym": {"gap": 0.8, "window": 0.11, "split": 0.2},
    "full_infeasible": {"gap": 0.8, "window": -0.11, "scenarios": 60},
}


@dataclass(frozen=True)
class Case:
    scenario: Scenario
    reading: Reading
    certificate: Certificate

    def documents(self) -> dict[str, Any]:
        return {name: write_policy(getattr(self.scenario, name)) for name in DOCUMENTS}

    def save(self, folder: Path) -> None:
        witness, clashes = self.certificate
        files = self.documents() | {
            "witness": witness or {"version": self.scenario.meta["version"], "clashes": clashes},
            "meta": self.scenario.meta | {"feasible": witness is not None},
        }
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / f"{name}.json").write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


class Corpus(BaseModel):
    """Written as a standard name, as a name with a geometry, or as a name with a `folder`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(pattern=r"^[A-Za-z0-9][\w.-]{0,59}$")
    scenarios: int = Field(120, ge=1, le=MAX_SCENARIOS)
    geometry: Geometry = Geometry()
    folder: Path | None = None

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, written: Any) -> Any:
        if isinstance(written, str):
            if written not in STANDARD:
                raise ValueError(f'"{written}" is not a corpus. Give one of: {", ".join(STANDARD)}')
            written = {"name": written}
        if not isinstance(written, dict) or "geometry" in written:
            return written
        if written.get("folder"):
            return {"scenarios": MAX_SCENARIOS} | written
        fields = STANDARD.get(str(written.get("name")), {}) | written
        return {"geometry": {key: fields.pop(key) for key in Geometry.model_fields if key in fields}} | fields

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        name = "".join(char if char.isascii() and char.isalnum() else "_" for char in folder.resolve().name)
        return cls.model_validate({"name": name.strip("_")[:60] or "folder", "folder": folder})

    def size(self, wanted: int | None = None) -> int:
        count = wanted or self.scenarios
        return min(count, len(self.folders)) if self.folder else count

    @cached_property
    def folders(self) -> list[Path]:
        assert self.folder is not None
        found = sorted(
            path.parent for pattern in ("", "*/") for path in self.folder.glob(f"{pattern}provider.json")
        )
        if not found:
            raise TournamentError(f"{self.folder}: no scenario here. Each is a folder with a provider.json.")
        return found

    def case(self, index: int, reading: Reading, seed: int) -> Case | None:
        """A scenario with its certificate. A folder that cannot be certified gives None."""
        if self.folder:
            return load_case(self.folders[index])
        rng = Random(f"{seed}/{self.name}/{index}")
        for _ in range(_MOST_DRAWS):
            scenario = draw_scenario(self.geometry, reading, rng)
            certificate = certify(scenario, reading)
            if certificate and (certificate.witness is not None) == self.geometry.is_feasible:
                scenario.meta.update(corpus=self.name, index=index, seed=seed)
                return Case(scenario, reading, certificate)
        raise TournamentError(
            f"{self.name}: none of {_MOST_DRAWS} draws could be certified. Widen the gap or the window."
        )


def load_case(folder: Path) -> Case | None:
    """Reads a folder in the reading that it records. One that records none is in the published reading."""
    scenario = load_scenario(folder)
    reading = scenario.meta.get("reading", "published")
    if reading not in ("strict", "published"):
        raise TournamentError(f'{folder / "meta.json"}: the reading must be "strict" or "published".')
    certificate = certify(scenario, reading)
    path = folder / "witness.json"
    # In place of a witness, an infeasible scenario has `null` or a note.
    is_infeasible = certificate is not None and certificate.witness is None
    is_claimed = scenario.meta.get("feasible", not is_infeasible)
    if is_claimed and path.exists() and (faults := faults_of(load_policy(path), scenario, reading)):
        raise TournamentError(f"{path}: the witness is not lawful for both sides. {faults[0]}")
    return certificate and Case(scenario, reading, certificate)
