"""Reading JSON and YAML from outside, within limits, with errors that name the place."""

import json
import math
import re
from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from yaml.composer import Composer

from parley.text import storable

MAX_BYTES = 5_000_000
MAX_YAML_BYTES = 1_000_000
MAX_DEPTH = 40
MAX_VALUES = 500_000
# YAML takes a hundred times longer to read than JSON.
MAX_YAML_VALUES = 100_000
MAX_JSON_MARKS = 2_000_000
MAX_PROBLEMS = 10_000
LABEL = re.compile(r"yes|no|on|off|0\d+|\d+(:\d+)+", re.IGNORECASE)
# What stands directly under these is text. A number there, such as a step's option, is read by its field.
TEXT_KEYS = {
    *(
        "name",
        "id",
        "slug",
        "title",
        "label",
        "text",
        "options",
        "correct",
        "scale",
        "only_for",
        "description",
    ),
    *("story", "brief", "background", "contact", "completion_text", "design_name", "prompt", "system_prompt"),
    *("assistant_brief", "messages", "partner_lines", "unit", "role", "image_alt", "citation", "provenance"),
    *("scenario", "partner", "generator", "assistant", "autopilot", "model"),
}
YAML_ADVICE = [
    ("cannot start any token", "Indent with spaces and not tabs, remove any ``` line, and quote odd text."),
    ("mapping values are not allowed", "Put a plain space after each key's colon, and quote text with one."),
]

Model = TypeVar("Model", bound=BaseModel)


class DocumentError(ValueError):
    """The text names the file, the cause and, where there is one, the remedy."""


def read_json(content: bytes | str, name: str, *, max_bytes: int = MAX_BYTES) -> Any:
    _check_size(content, name, max_bytes)
    check_json_density(content, name)
    try:
        document = json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise DocumentError(f"{name}, line {error.lineno}: this is not JSON ({error.msg}).") from None
    except UnicodeError:
        raise _not_unicode(name) from None
    except RecursionError:
        raise _too_deep(name) from None
    except ValueError as error:
        raise DocumentError(f"{name}: {error}") from None
    return _checked(document, name, max(max_bytes, MAX_BYTES))


def check_json_density(content: bytes | str, name: str) -> None:
    """Parsed, each `[],` takes thirty times its size, so they are counted first."""
    counts = map(content.count, ",[{") if isinstance(content, str) else map(content.count, b",[{")
    if sum(counts) > MAX_JSON_MARKS:
        raise DocumentError(
            f"{name}: it holds too many values: the limit is {MAX_JSON_MARKS:,} commas and brackets."
        )


def read_yaml(
    content: bytes | str, name: str, *, max_bytes: int = MAX_YAML_BYTES, keeps_labels: bool = False
) -> Any:
    """With `keeps_labels`, keys and labels stay as typed, where YAML makes a number of 1.50 or 7:30."""
    _check_size(content, name, max_bytes)
    try:
        document = yaml.load(content, _LabelLoader if keeps_labels else _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        remedy = next((f" {advice}" for words, advice in YAML_ADVICE if words in str(error.problem)), "")
        raise DocumentError(f"{name}{line}: this is not plain YAML ({error.problem}).{remedy}") from None
    except yaml.YAMLError:
        raise _not_unicode(name) from None
    except RecursionError:
        raise _too_deep(name) from None
    except ValueError as error:
        raise DocumentError(f"{name}: {error}") from None
    return _checked(document, name, max(max_bytes, MAX_BYTES))


def parse(model: type[Model], document: Any, name: str) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise DocumentError(f"{name}: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    """The first few problems of a document, on one line."""
    if error.error_count() > MAX_PROBLEMS:
        return f"{error.error_count():,} values are missing or wrong. Check that it is the right file."
    problems = []
    for problem in error.errors()[:5]:
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"])
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
        problems.append(f"{place}: {cause}." if place else f"{cause}.")
    return " ".join(problems)


class _Loader(Composer, yaml.CSafeLoader):
    """The parser in C, for speed, under the composer in Python, whose stack cannot overflow."""

    def __init__(self, content: bytes | str) -> None:
        yaml.CSafeLoader.__init__(self, content)
        Composer.__init__(self)
        self.values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.values += 1
        if self.values > MAX_YAML_VALUES:
            raise ValueError(f"it holds more than the limit of {MAX_YAML_VALUES:,} values.")
        return super().compose_node(parent, index)

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if not hasattr(node, "is_flat"):
            _without_repeats((key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        super().flatten_mapping(node)
        node.is_flat = True  # type: ignore[attr-defined]
        # Merge keys that refer to each other double the pairs at each level.
        if len(node.value) > MAX_VALUES // 50:
            raise ValueError("a mapping has too many entries.")


class _LabelLoader(_Loader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and LABEL.fullmatch(value):
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        for key, value in node.value:
            self.keep_text(key)
            if isinstance(key, yaml.ScalarNode) and key.value in TEXT_KEYS:
                for part in (
                    [part for _, part in value.value] if isinstance(value, yaml.MappingNode) else [value]
                ):
                    self.keep_text(part)

    def keep_text(self, node: yaml.Node) -> None:
        for each in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            if isinstance(each, yaml.ScalarNode) and (each is not node or not each.tag.endswith(":null")):
                each.tag = self.DEFAULT_SCALAR_TAG


def _without_repeats(pairs: Iterable[tuple[Hashable, Any]]) -> dict[Any, Any]:
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f'the key "{key}" appears twice. Keep one.')
        mapping[key] = value
    return mapping


def _check_size(content: bytes | str, name: str, max_bytes: int) -> None:
    if len(content) > max_bytes:
        raise DocumentError(f"{name}: it is larger than the limit of {max_bytes:,} bytes.")


def _checked(document: Any, name: str, max_letters: int) -> Any:
    """Walk the document as its users will, so that YAML aliases count each time they are used."""
    waiting = [(document, 0)]
    count = letters = 0
    while waiting:
        value, depth = waiting.pop()
        if (letters := letters + (len(value) if isinstance(value, str) else 0)) > max_letters:
            raise DocumentError(
                f"{name}: its texts come to more than the limit of {max_letters:,} characters."
            )
        if depth > MAX_DEPTH:
            raise _too_deep(name)
        if isinstance(value, str) and storable(value) != value:
            raise DocumentError(f"{name}: a text holds a NUL or half a character. Remove it.")
        if isinstance(value, float) and math.isnan(value):
            raise DocumentError(f"{name}: NaN is not a number. Write a number in its place.")
        if isinstance(value, dict | list | tuple):
            children = [*value, *value.values()] if isinstance(value, dict) else value
            count += len(children)
            if count > MAX_VALUES:
                raise DocumentError(f"{name}: it holds more than the limit of {MAX_VALUES:,} values.")
            waiting.extend((child, depth + 1) for child in children)
    return document


def _too_deep(name: str) -> DocumentError:
    return DocumentError(f"{name}: it is nested deeper than the limit of {MAX_DEPTH} levels.")


def _not_unicode(name: str) -> DocumentError:
    return DocumentError(f"{name}: this is not UTF-8 text. Save it as UTF-8.")
