"""The kinds of step in PARLEY_STEP_KINDS. `studies.step_kind` has their interface."""

from functools import cache
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string


def installed_kinds() -> dict[str, Any]:
    return _kinds_at(*settings.PARLEY_STEP_KINDS)


@cache
def _kinds_at(*paths: str) -> dict[str, Any]:
    return {kind.name: kind() for kind in map(import_string, paths)}
