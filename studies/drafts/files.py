"""A study as one YAML file, with its scenarios and profiles.

A model says where a key is sent, so a file names models and never defines them.
"""

from decimal import Decimal
from typing import Any

import yaml
from pydantic import Field

from negotiation.specs import Spec
from parley.documents import DocumentError, parse, read_yaml
from parley.llm.models import LanguageModel
from studies.design.document import Design, is_model
from studies.drafts.freezing import freeze
from studies.models import Study

FORMAT_VERSION = 1


class Running(Spec):
    """What a file holds besides the design. `Study` has a column of the same name for each field."""

    slug: str = Field(default="study", pattern=r"^[-a-zA-Z0-9_]{1,60}$")
    capacity: int = Field(default=100, ge=0, lt=2**31)
    needs_personal_link: bool = False
    max_cost: Decimal = Field(default=Decimal(20), ge=0, max_digits=10, decimal_places=2)
    max_tokens: int | None = Field(default=None, ge=0, lt=2**63)


def running_of(study: Study) -> Running:
    return parse(Running, {name: getattr(study, name) for name in Running.model_fields}, study.title)


def write_study(study: Study) -> str:
    """The draft, without anything about participants."""
    design = freeze(study)
    materials = design.materials.model_dump(mode="json", exclude={"assistant": {"__all__": {"source"}}})
    document = {
        "format_version": FORMAT_VERSION,
        "running": running_of(study).model_dump(mode="json"),
        **design.model_dump(mode="json", exclude_defaults=True, exclude={"materials"}),
        "materials": {name: rows for name, rows in materials.items() if rows},
    }
    return yaml.dump(_naming_models(document), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def read_study(content: bytes, name: str) -> tuple[Design, Running]:
    document = read_yaml(content, name, keeps_labels=True)
    if not isinstance(document, dict) or "steps" not in document:
        raise DocumentError(f'{name}: this is not a study, since it has no "steps".')
    if str(document.pop("format_version", None)) != str(FORMAT_VERSION):
        raise DocumentError(
            f'{name}: this Parley reads studies with "format_version: {FORMAT_VERSION}". '
            "Add that line, or upgrade Parley if the file's is higher."
        )
    running = parse(Running, document.pop("running", {}), f"{name}: running")
    for part in _parts_with_models(document):
        _look_up_models(part, name)
    return parse(Design, document, name), running


def _naming_models(value: Any) -> Any:
    if is_model(value):
        return value["name"]
    if isinstance(value, dict):
        return {key: _naming_models(child) for key, child in value.items()}
    return [_naming_models(child) for child in value] if isinstance(value, list) else value


def _parts_with_models(document: dict[str, Any]) -> list[Any]:
    """Partners, profiles and steps' options. Elsewhere "model" could be a researcher's own word."""
    materials, steps = document.get("materials"), document["steps"]
    groups = (
        [rows for kind, rows in materials.items() if kind != "scenario"]
        if isinstance(materials, dict)
        else []
    )
    parts = [row for rows in groups if isinstance(rows, dict) for row in rows.values()]
    return parts + [
        step.get("options") for step in (steps if isinstance(steps, list) else []) if isinstance(step, dict)
    ]


def _look_up_models(value: Any, file_name: str) -> None:
    if isinstance(value, list):
        for child in value:
            _look_up_models(child, file_name)
    elif isinstance(value, dict):
        if "provider" in value:
            raise _defines_a_model(file_name)
        for key, child in value.items():
            if child is not None and (key == "model" or str(key).endswith("_model")):
                value[key] = _model_named(child, file_name)
            else:
                _look_up_models(child, file_name)


def _model_named(name: Any, file_name: str) -> dict[str, Any]:
    if not isinstance(name, str):
        raise _defines_a_model(file_name)
    model = LanguageModel.objects.filter(name=name).first()
    if model is None:
        known = ", ".join(LanguageModel.objects.values_list("name", flat=True)) or "none"
        raise DocumentError(
            f'{file_name}: this site has no model named "{name}" (it has: {known}). '
            "Change the name in the file, or ask a superuser to add the model."
        )
    return model.freeze().model_dump(mode="json")


def _defines_a_model(file_name: str) -> DocumentError:
    return DocumentError(
        f'{file_name}: a file cannot define a model. Write "model:" and the name of one on this site.'
    )


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # YAML would fold a next-line character into a space, unless it is escaped in double quotes.
        style = '"' if "\x85" in data else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)


_Dumper.add_representer(str, _Dumper.represent_str)
