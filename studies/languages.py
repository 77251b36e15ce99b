"""Which language a request or a job is in: that of the version whose participant it is for."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse

from mediation.rooms.api import Room
from negotiation.models import Session
from parley.languages import speaking
from parley.paths import section_of
from studies.lobby.models import Group
from studies.models import Participant, Study, Version

# These belong to no study, so the page that asks for them names its language.
FOR_ANY_PAGE = ("translations", "notices")
REMEMBERED_SECONDS = 3600


def language_in(scope: str) -> str:
    """For PARLEY_SCOPE_LANGUAGE. It never changes, so a move costs no query for it."""
    if (found := re.match(r"study:\d+/(participant|group):(\d+)", scope)) is None:
        return ""

    def read() -> str:
        if found[1] == "participant":
            return _of_version(Participant.objects.filter(pk=found[2]).values("version"))
        return _of_version(Group.objects.filter(pk=found[2]).values("lobby__version"))

    return _remembered(found[0], read)


def _of_version(ids: Any) -> str:
    version = Version.objects.filter(pk__in=ids).first()
    return version.design.rules.language if version else ""


def _remembered(key: str, read: Callable[[], str]) -> str:
    return cache.get_or_set(f"language:{key}", read, REMEMBERED_SECONDS) or ""


def _of_request(request: HttpRequest, arguments: dict[str, Any]) -> str:
    name = getattr(request.resolver_match, "url_name", None) or ""
    if name in FOR_ANY_PAGE:
        return asked if (asked := request.GET.get("language", "")) in dict(settings.LANGUAGES) else ""
    if section_of(request.path) == "admin":
        return ""
    if pk := arguments.get("session_id") or arguments.get("room_id"):
        scopes = (Session if "session_id" in arguments else Room).objects.values_list("scope", flat=True)
        return _remembered(pk, lambda: language_in(scopes.filter(pk=pk).first() or ""))
    if not name.startswith("study"):
        return ""
    if "slug" in arguments:
        return _of_version(Study.objects.filter(slug=arguments["slug"]).values("current_version"))
    if token := arguments.get("token"):
        return _remembered(
            token, lambda: _of_version(Participant.objects.filter(token=token).values("version"))
        )
    return ""


class LanguageMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Any) -> HttpResponse:
        with ExitStack() as request.language_stack:
            return self.get_response(request)

    def process_view(self, request: Any, view: Any, args: Any, kwargs: dict[str, Any]) -> None:
        if language := _of_request(request, kwargs):
            request.language_stack.enter_context(speaking(language))
