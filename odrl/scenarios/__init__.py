"""A scenario: both sides' openings and hard policies. The bundled ones are model-written."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from odrl.bargaining.feasibility import Feasibility, find_lawful_deal
from odrl.checking import Reading, Role
from odrl.policies.files import load_json, load_policy
from odrl.policies.model import Policy, PolicyError

DOCUMENTS = ("provider", "consumer", "hard_provider", "hard_consumer")
_ROLE_NAMES = {"assigner": "Provider", "assignee": "Consumer"}
_BUNDLED = Path(__file__).parent / "bundled"


@dataclass(frozen=True)
class Scenario:
    provider: Policy
    consumer: Policy
    hard_provider: Policy
    hard_consumer: Policy
    meta: dict[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return str(self.meta.get("title", ""))

    @property
    def story(self) -> str:
        """What both sides may know."""
        return str(self.meta.get("story", ""))

    def role_name(self, role: Role) -> str:
        names = self.meta.get("roles")
        return str((isinstance(names, dict) and names.get(role)) or _ROLE_NAMES[role])

    def feasibility(self, reading: Reading = "strict") -> Feasibility:
        return find_lawful_deal(self.provider, self.consumer, self.hard_provider, self.hard_consumer, reading)


def load_scenario(folder: Path) -> Scenario:
    """Reads the four documents of a folder, and its `meta.json` if it has one."""
    provider, consumer, hard_provider, hard_consumer = (
        load_policy(folder / f"{name}.json") for name in DOCUMENTS
    )
    meta = load_json(folder / "meta.json") if (folder / "meta.json").exists() else {}
    if not isinstance(meta, dict):
        raise PolicyError(f"{folder / 'meta.json'}: it holds a list. Write one object.")
    return Scenario(provider, consumer, hard_provider, hard_consumer, meta)


def bundled_scenarios() -> dict[str, Path]:
    """The folder of each bundled scenario, by name."""
    return {folder.name: folder for folder in sorted(_BUNDLED.iterdir()) if folder.is_dir()}
