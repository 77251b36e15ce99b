"""A participant's page as a model reads it: its words, and what its form asks."""

from dataclasses import dataclass
from typing import Any

import lxml.html

from parley.llm.core import object_schema

BLOCKS = ("p", "li", "h1", "h2", "h3", "tr", "legend", "label", "button")


@dataclass(frozen=True)
class Asked:
    question: str
    # The form's value for each label. A question without any takes a text or a number.
    options: dict[str, str]
    takes_several: bool = False
    takes_number: bool = False

    @property
    def schema(self) -> dict[str, Any]:
        if not self.options:
            return {"type": "number" if self.takes_number else "string"}
        one = {"type": "string", "enum": list(self.options)}
        return {"type": "array", "items": one} if self.takes_several else one

    def as_posted(self, answer: Any) -> list[str]:
        answers = [
            str(each) for each in (answer if isinstance(answer, list) else [answer]) if each is not None
        ]
        return (
            [self.options[label] for label in answers if label in self.options] if self.options else answers
        )


@dataclass(frozen=True)
class Page:
    text: str
    fields: dict[str, Asked]

    @property
    def schema(self) -> dict[str, Any]:
        return object_schema({name: asked.schema for name, asked in self.fields.items()})


def read_page(html: str) -> Page:
    main = lxml.html.fromstring(html).find(".//main")
    for unseen in main.xpath(".//*[@hidden or @aria-hidden='true' or self::script]"):
        unseen.drop_tree()
    fields: dict[str, Asked] = {}
    for control in main.xpath(".//form[@id='step']//*[@name and not(@type='hidden')]"):
        kind, question = control.get("type"), _words(*control.xpath("ancestor::fieldset/legend"))
        asked = Asked(question, {}, kind == "checkbox", "typed-number" in control.classes)
        asked = fields.setdefault(control.get("name"), asked)
        if kind in ("radio", "checkbox") or control.tag == "button":
            asked.options[_words(*control.xpath("ancestor-or-self::label | self::button"))] = control.get(
                "value", "on"
            )
    for image in main.iter("img"):
        image.text = f"[Picture: {image.get('alt', '')}]"
    for block in main.iter(*BLOCKS):
        block.tail = f"\n{block.tail or ''}"
    lines = (" ".join(line.split()) for line in " ".join(main.itertext()).splitlines())
    return Page("\n".join(filter(None, lines)), fields)


def _words(*elements: Any) -> str:
    return " ".join(word for element in elements for text in element.itertext() for word in text.split())
