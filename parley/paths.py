"""Paths and addresses of a site that may be served under a sub-path."""

from django.conf import settings


def section_of(path: str) -> str:
    """The first part of a path below the site's root, such as "admin"."""
    return path.removeprefix(settings.SUB_PATH).lstrip("/").partition("/")[0]


def public_origin() -> str:
    return settings.BASE_URL.removesuffix(settings.SUB_PATH)
