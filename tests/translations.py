"""The texts marked for translation. `python -m tests.translations` adds new ones to each language."""

import ast
import os
import re
from pathlib import Path

import django
import yaml
from babel.messages.catalog import Catalog
from babel.messages.extract import extract
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

from parley.catalogues import BUNDLED, FOR_SCRIPTS

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("parley", "negotiation", "support_agent", "mediation", "odrl", "studies", "templates")
KEYWORDS = dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop", "spoken"]) | {"ngettext": (1, 2)}
STRING = r"""u?'(?:[^'\\]|\\.)*'|u?"(?:[^"\\]|\\.)*" """.strip()


def texts_in(path):
    if path.name == "talk.yaml":
        return [line for lines in yaml.safe_load(path.read_bytes()).values() if lines != 1 for line in lines]
    if path.suffix == ".html":
        calls = re.findall(
            rf"(?:gettext|\b_)\(((?:(?:{STRING})(?:, )?)+)", templatize(path.read_text("utf-8"))
        )
        return [ast.literal_eval(call.removesuffix(", ")) for call in calls]
    if path.suffix == ".py":
        calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
        ours = (call for call in calls if getattr(call.func, "id", "") in KEYWORDS)
        texts = (tuple(arg.value for arg in call.args if isinstance(arg, ast.Constant)) for call in ours)
        return [text if len(text) > 1 else text[0] for text in texts if text]
    if path.suffix == ".js":
        with path.open("rb") as file:
            return [
                found[1]
                for found in extract("javascript", file, KEYWORDS, options={"parse_template_string": True})
            ]
    return []


def marked():
    catalogue = Catalog()
    for path in sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.*")):
        for text in texts_in(path):
            catalogue.add(text, auto_comments=[FOR_SCRIPTS] * (path.suffix == ".js"))
    return [message for message in catalogue if message.id]


def read(path):
    with path.open("rb") as file:
        return read_po(file, ignore_obsolete=True)


def update(path, messages):
    catalogue = read(path)
    old = {message.id: message.string for message in catalogue if message.id}
    for text in old:
        catalogue.delete(text[0] if isinstance(text, tuple) else text)
    for message in messages:
        blank = ("",) * catalogue.num_plurals if message.pluralizable else ""
        catalogue.add(message.id, old.get(message.id, blank), auto_comments=message.auto_comments)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, sort_output=True)


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    found = marked()
    for each in BUNDLED.glob("*.po"):
        update(each, found)
