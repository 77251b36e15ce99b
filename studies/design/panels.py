"""What a study takes from the link by which people come, and where it sends them afterwards."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

MAX_LINK_LENGTH = 2000
MAX_PARAMETERS = 20
MAX_PARAMETER_LENGTH = 1000
# Besides the ways out: the study was full, paused or closed.
TURNED_AWAY = "turned_away"
# These name a person, and so are exported only when asked for.
OUTSIDE_IDS = ("id", "prolific_pid", "session_id", "prolific_token")


def names_in(text: str) -> list[str]:
    return text.replace(",", " ").split()


def as_one_line(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list) else value


def _checked_parameters(text: str) -> str:
    names = names_in(text)
    if len(names) > MAX_PARAMETERS:
        raise ValueError(f"A study can keep at most {MAX_PARAMETERS} URL parameters")
    for name in names:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", name):
            raise ValueError(f'"{name[:60]}" cannot be a parameter. Use letters, digits and _')
        if name.lower() in OUTSIDE_IDS:
            raise ValueError(
                f'"{name}" identifies a person. Remove it: their id is kept anyway, as {{{{id}}}}'
            )
    if len({name.lower() for name in names}) < len(names):
        raise ValueError("A URL parameter is listed twice. Remove one")
    return ", ".join(names)


def checked_link(link: str) -> str:
    parts = urlsplit(link.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f'"{link[:60]}" is no web address. Begin it with https://')
    if "{" in parts.netloc:
        raise ValueError("A variable cannot be part of a link's host. Put it after the first /")
    return link.strip()


# One line of text, as in the admin's form. A file may give a list.
ParameterNames = Annotated[str, BeforeValidator(as_one_line), AfterValidator(_checked_parameters)]
Link = Annotated[str, Field(max_length=MAX_LINK_LENGTH, pattern=r"^[^\r\n]*$"), AfterValidator(checked_link)]
