"""HANI's `_info.yaml`. Its `hints` tell each role the other's secrets, so they are never read."""

from pydantic import BaseModel

from negotiation.importing.found import Found
from parley.documents import parse, read_yaml

INFO_NAMES = ("_info.yaml", "_info.yml")


class Info(BaseModel, coerce_numbers_to_str=True):
    title: str | None = None
    short_description: str | None = None
    long_description: str | None = None
    issue_description: dict[str, str] | None = None


def with_info(found: Found, files: dict[str, bytes]) -> Found:
    for name, content in files.items():
        if name.lower() in INFO_NAMES:
            info = parse(Info, read_yaml(content, name) or {}, name)
            found.title = info.title or found.title
            found.story = "\n\n".join(filter(None, (info.short_description, info.long_description)))
            found.descriptions = info.issue_description or {}
    return found
