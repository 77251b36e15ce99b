"""The language that a study chose, for its pages, its jobs and its models.

With none chosen, pages are in the site's language, and talk, numbers and prompts stay as they are written.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils import formats, translation
from django.utils.module_loading import import_string

from parley.speech import chosen, language_in_force


def language_of(scope: str) -> str:
    return import_string(settings.PARLEY_SCOPE_LANGUAGE)(scope)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Also for none, since one job may run another that is somebody else's."""
    token = language_in_force.set(language)
    try:
        with translation.override(language or settings.LANGUAGE_CODE):
            yield
    finally:
        language_in_force.reset(token)


def separators() -> tuple[str, str]:
    """Between thousands, and before decimals."""
    if chosen() and formats.get_format("DECIMAL_SEPARATOR", chosen()) == ",":
        return formats.get_format("THOUSAND_SEPARATOR", chosen()) or ".", ","
    return ",", "."


def with_local_separators(digits: str) -> str:
    return digits.translate(dict(zip(map(ord, ",."), separators(), strict=True)))


def with_english_separators(text: str) -> str:
    """Where the language has a decimal comma, 1.250,5 becomes 1,250.5. A decimal point, as in 2.5, stays."""
    if separators()[1] == ".":
        return text
    return re.sub(
        r"(?<![\d.,])(?:[1-9]\d{0,2}(?:[. \u00a0\u202f]\d{3})+(?:,\d+)?|\d+,\d+)(?![.,]?\d)",
        lambda number: re.sub(r"\D", lambda mark: "." if mark[0] == "," else ",", number[0]),
        text,
    )
