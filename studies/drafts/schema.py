"""The JSON Schema of a study file, for editors and for the manual."""

from typing import Any

from pydantic.json_schema import models_json_schema

from studies.design.document import Design
from studies.design.fields import choices_of
from studies.design.treatment import Treatment
from studies.drafts.files import Running
from studies.models import Factor, Item, Step, Study
from studies.step_kind import step_kinds

# The admin's help for a column describes the field of the same name.
COLUMNS = {
    "Design": Study,
    "Rules": Study,
    "Running": Study,
    "StepSpec": Step,
    "FactorSpec": Factor,
    "ItemSpec": Item,
}
LINES_IN_THE_ADMIN = ("options", "correct", "only_for")


def study_schema() -> dict[str, Any]:
    options = {name: kind.Options for name, kind in step_kinds().items()}
    models: dict[Any, None] = dict.fromkeys([Design, Running, *options.values()])
    references, whole = models_json_schema([(model, "validation") for model in models])
    parts = whole["$defs"]
    for name, part in parts.items():
        # Docstrings are written for those who change Parley.
        part.pop("description", None)
        for column in COLUMNS[name]._meta.fields if name in COLUMNS else ():
            if (
                column.help_text
                and column.name in part["properties"]
                and column.name not in LINES_IN_THE_ADMIN
            ):
                part["properties"][column.name]["description"] = str(column.help_text)
    for name in ("capabilities", "proactive"):
        allowed = list(filter(None, choices_of(Treatment.model_fields[name])))
        parts["Treatment"]["properties"][name]["anyOf"][0]["items"]["enum"] = allowed
    for name in ("StepSpec", "LevelSpec"):
        parts[name]["properties"]["changes"] = {"$ref": "#/$defs/Treatment"}
    parts["ModelSpec"] = {"type": "string", "description": "The name of a language model on the site."}
    room = parts["RoomSetup"]["properties"]
    room["scenario"] = {"anyOf": [{"type": "string"}, room["scenario"]]}
    for name in ("group_factors", "seat_factors"):
        parts["LobbyOptions"]["properties"][name]["type"] = ["string", "array"]
    parts["StepSpec"]["properties"]["kind"]["enum"] = list(options)
    parts["StepSpec"]["allOf"] = [
        {
            "if": {"properties": {"kind": {"const": kind}}},
            "then": {"properties": {"options": references[model, "validation"]}},
        }
        for kind, model in options.items()
    ]
    top = parts.pop("Design")
    top["properties"]["running"] = references[Running, "validation"]
    top["required"].append("format_version")
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **top,
        "title": "A Parley study",
        "$defs": parts,
    }
