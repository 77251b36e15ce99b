"""A pilot's simulation, from a form's or a command's words."""

from typing import Any

from parley.documents import DocumentError, parse
from parley.llm.models import LanguageModel
from studies.design.simulation import Simulation


def simulation_from(model: str, personas: str, level: str, size: Any) -> Simulation:
    """`level` is "factor=level", and `personas` has one in each line. Any may be empty."""
    fields: dict[str, Any] = {}
    if model:
        if (row := LanguageModel.objects.filter(name=model).first()) is None:
            raise DocumentError(f'There is no model "{model[:80]}".')
        fields["model"] = row.freeze()
        if lines := [line.strip() for line in personas.splitlines() if line.strip()]:
            fields["personas"] = lines
    if level:
        fields["effect"] = {"factor": level.partition("=")[0], "level": level.partition("=")[2], "size": size}
    return parse(Simulation, fields, "The pilot")
