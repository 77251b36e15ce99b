"""Writes the study file's JSON Schema and its page of the manual: `python docs/generate.py`."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import django

SECTIONS = {
    "Running": "`running`",
    "Rules": "`rules`",
    "Treatment": "`defaults`, and the `changes` of a level or a step",
    "FactorSpec": "Each of `factors`",
    "LevelSpec": "Each of a factor's `levels`",
    "StepSpec": "Each of `steps`",
    "ItemSpec": "Each of a step's `items`",
    "Materials": "`materials`, each under a key that the settings use",
    "ScenarioSpec": "A scenario",
    "RoleSpec": "A scenario's role",
    "PartnerSpec": "A partner",
    "GeneratorSpec": "An offer generator",
    "AssistantSpec": "An assistant",
    "AutopilotSpec": "An autopilot",
}
INTRODUCTION = """# The study file

A study can be written as one YAML file, and loaded with `parley study load`. This page lists its fields.
It is generated from the [JSON Schema](study.schema.json), which `parley study schema` prints too.
To have an editor check and complete a file, save the schema beside it, and begin the file with:

```yaml
# yaml-language-server: $schema=study.schema.json
```
"""


def values_of(field: dict[str, Any], parts: dict[str, Any]) -> str:
    if name := field.get("$ref", "").rpartition("/")[2]:
        return "a model's name" if name == "ModelSpec" else values_of(parts[name], parts)
    if "anyOf" in field:
        return " or ".join(dict.fromkeys(values_of(each, parts) for each in field["anyOf"]))
    if "enum" in field or "const" in field:
        return ", ".join(f"`{value}`" for value in field.get("enum") or [field["const"]])
    if field.get("type") == "array":
        return f"a list of {values_of(field['items'], parts)}" if "items" in field else "a list"
    kinds = {"string": "text", "integer": "whole number", "boolean": "true or false", "object": "mapping"}
    low = f" from {field['minimum']:,.0f}" if "minimum" in field else ""
    high = f" to {field['maximum']:,}" if "maximum" in field else ""
    return (
        kinds.get(
            str(field.get("type")),
            "text" if isinstance(field.get("type"), list) else field.get("type", "any"),
        )
        + low
        + high
    )


def table(heading: str, part: dict[str, Any], parts: dict[str, Any]) -> Iterator[str]:
    yield f"\n## {heading}\n\n| Field | Values | Default | Note |\n|---|---|---|---|"
    for name, field in part["properties"].items():
        default = json.dumps(field["default"], ensure_ascii=False) if "default" in field else ""
        shown = (
            "Required"
            if name in part.get("required", ())
            else f"`{default}`"
            if 0 < len(default) < 40
            else ""
        )
        yield f"| `{name}` | {values_of(field, parts)} | {shown} | {field.get('description', '')} |"


def generated() -> dict[Path, str]:
    from studies.drafts.schema import study_schema

    schema = study_schema()
    parts = schema["$defs"]
    lines = [INTRODUCTION.rstrip(), *table("The top level", schema, parts)]
    for name, heading in SECTIONS.items():
        lines += table(heading, parts[name], parts)
    for rule in parts["StepSpec"]["allOf"]:
        options = parts[rule["then"]["properties"]["options"]["$ref"].rpartition("/")[2]]
        if options["properties"]:
            lines += table(
                f"`options` of a `{rule['if']['properties']['kind']['const']}` step", options, parts
            )
    folder = Path(__file__).parent / "studies"
    return {
        folder / "study.schema.json": json.dumps(schema, ensure_ascii=False, separators=(",", ":")) + "\n",
        folder / "study-file.md": "\n".join(lines) + "\n",
    }


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parley.settings")
    django.setup()
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
