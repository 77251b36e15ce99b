"""What agents say is part of a treatment, so it is translated only where a study has chosen a language.

It loads Django only then, since the simulations run without it.
"""

from contextvars import ContextVar

# `parley.languages.speaking` sets it.
language_in_force = ContextVar("language", default="")


def chosen() -> str:
    return language_in_force.get()


def spoken(text: str) -> str:
    if not chosen():
        return text
    from django.utils import translation

    # Another thread has this context, and not Django's.
    with translation.override(chosen()):
        return translation.gettext(text)
