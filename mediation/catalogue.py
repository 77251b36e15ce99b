"""The mediators that a command or a form may name: ours, and those in the setting `PARLEY_MEDIATORS`."""

from django.conf import settings
from django.utils.module_loading import import_string

from mediation.errors import InputError
from mediation.mediators import KINDS, Mediator


def mediator_names() -> list[str]:
    return list(dict.fromkeys([*KINDS, *settings.PARLEY_MEDIATORS]))


def mediator_named(name: str) -> str | type[Mediator]:
    if name not in mediator_names():
        raise InputError(f'"{name}" is not a mediator. Use one of {", ".join(mediator_names())}.')
    return name if name in KINDS else import_string(settings.PARLEY_MEDIATORS[name])
