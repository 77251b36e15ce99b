"""From a study's rows to its design."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Model
from django.utils.text import slugify

from parley.commands import Refused
from parley.documents import DocumentError, parse
from studies.design.document import Design, Materials, Rules
from studies.design.items import OnlyFor
from studies.design.treatment import Treatment
from studies.models import Level, RoundSettings, Step, Study
from studies.step_kind import step_kinds


def freeze(study: Study) -> Design:
    """Raises `DocumentError` for a draft that is past a limit or has a broken part."""
    try:
        return parse(Design, _Freezer().document(study), study.title)
    except Refused as refusal:
        raise DocumentError(str(refusal)) from None


def materials_of(study: Study) -> list[Any]:
    """The scenarios, partners and profiles that the draft uses."""
    levels = Level.objects.filter(factor__study=study).select_related("factor")
    users: list[tuple[RoundSettings, Iterable[str]]] = [(study, Materials.model_fields)]
    users += [(level, level.factor.changes) for level in levels]
    users += [(step, step.changes) for step in study.steps.all()]
    rows = (getattr(row, name) for row, names in users for name in names if name in Materials.model_fields)
    return list(dict.fromkeys(filter(None, rows)))


class _Freezer:
    def __init__(self) -> None:
        self.keys: dict[Model, str] = {}
        self.materials: dict[str, dict[str, Any]] = defaultdict(dict)

    def document(self, study: Study) -> dict[str, Any]:
        steps = study.steps.prefetch_related("only_for__factor", "items__only_for__factor")
        return {
            "title": study.title,
            "rules": {name: getattr(study, name) for name in Rules.model_fields},
            "defaults": self.settings(study, Treatment.model_fields),
            "factors": [
                {
                    "name": factor.name,
                    "within": factor.within,
                    "levels": [
                        {"name": level.name, "changes": self.settings(level, factor.changes)}
                        for level in factor.levels.all()
                    ],
                }
                for factor in study.factors.prefetch_related("levels")
            ],
            "steps": [self.step(step) for step in steps],
            "materials": self.materials,
        }

    def step(self, step: Step) -> dict[str, Any]:
        kind = step_kinds()[step.kind]
        return {
            **{name: getattr(step, name) for name in ("name", "kind", "title", "text", "timing", "show_if")},
            "only_for": _only_for(step.only_for.all()),
            "options": parse(kind.Options, kind.freeze_options(step.options), step.name).model_dump(
                mode="json"
            ),
            "changes": self.settings(step, step.changes),
            "items": [item.freeze(_only_for(item.only_for.all())) for item in step.items.all()],
        }

    def settings(self, row: RoundSettings, names: Iterable[str]) -> dict[str, Any]:
        values = {name: getattr(row, name) for name in Treatment.model_fields if name in names}
        return {
            name: self.key_of(name, value) if isinstance(value, Model) else None if value == "" else value
            for name, value in values.items()
        }

    def key_of(self, setting: str, row: Any) -> str:
        """A key made from the row's name, so that the same design has the same hash on any site."""
        if row not in self.keys:
            stem = key = slugify(str(row), allow_unicode=True)[:90] or setting
            while key in self.materials[setting]:
                key = f"{stem}-{len(self.materials[setting]) + 1}" if key == stem else f"{key}-"
            self.keys[row] = key
            self.materials[setting][key] = row.freeze()
        return self.keys[row]


def _only_for(levels: Iterable[Level]) -> OnlyFor:
    by_factor: OnlyFor = {}
    for level in levels:
        by_factor[level.factor.name] = (*by_factor.get(level.factor.name, ()), level.name)
    return by_factor
