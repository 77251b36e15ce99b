"""Published instruments, whose questions a researcher can add to a step."""

from functools import cache
from importlib.resources import files
from typing import Any, Literal

from negotiation.specs import Spec
from parley.documents import parse, read_yaml
from studies.design.items import TO_BE_FILLED, ItemSpec


class Instrument(Spec):
    format_version: Literal[1]
    title: str
    citation: str
    note: str
    # What its items have in common.
    each: dict[str, Any]
    items: tuple[dict[str, Any], ...]

    def questions(self) -> list[ItemSpec]:
        """One that comes without its wording cannot be published until it has it."""
        return [
            ItemSpec(
                **{"text": f"{TO_BE_FILLED} item {number}]", "citation": self.citation} | self.each | item
            )
            for number, item in enumerate(self.items, 1)
        ]


@cache
def instruments() -> dict[str, Instrument]:
    found = sorted((files("studies.surveys") / "instruments").iterdir(), key=lambda file: file.name)
    return {
        file.name.removesuffix(".yaml"): parse(Instrument, read_yaml(file.read_bytes(), file.name), file.name)
        for file in found
    }
