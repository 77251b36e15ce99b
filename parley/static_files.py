"""Scripts and styles. Their addresses name their edition, so a browser asks for each only once.

The edition is a folder in the address, since ES modules import each other by relative name.
"""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from asgiref.typing import ASGI3Application
from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware

FOR_EVER = "public, max-age=31536000, immutable"


@cache
def edition() -> str:
    digest = hashlib.sha256()
    files = {name: storage.path(name) for finder in get_finders() for name, storage in finder.list([])}
    for name in sorted(files):
        digest.update(name.encode() + Path(files[name]).read_bytes())
    return f"v-{digest.hexdigest()[:12]}"


class EditionStorage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        return super().url(name if settings.DEBUG else f"{edition()}/{name}")


class StaticFilesMiddleware(WhiteNoiseMiddleware):
    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        """A page from before an upgrade gets today's files, and may not keep them."""
        found = re.fullmatch(rf"{re.escape(self.static_prefix)}(v-\w+)/(.+)", request.path_info)
        if found:
            request.path_info = self.static_prefix + found[2]
        # Compression marks a file's tag as weak, and WhiteNoise would then never know it again.
        if tag := request.META.get("HTTP_IF_NONE_MATCH"):
            request.META["HTTP_IF_NONE_MATCH"] = tag.removeprefix("W/")
        response: HttpResponseBase = super().__call__(request)
        if found and found[1] == edition() and response.status_code == 200:
            response["Cache-Control"] = FOR_EVER
        return response


def remember_files(pages: ASGI3Application) -> ASGI3Application:
    """What never changes is read and compressed once, and then sent with no change of thread."""
    answers: dict[tuple[str, bool], tuple[Any, bytes]] = {}

    async def serve(scope: Any, receive: Any, send: Any) -> None:
        if scope["method"] != "GET" or not scope["path"].startswith(str(settings.STATIC_URL)):
            return await pages(scope, receive, send)
        key = scope["path"], b"gzip" in dict(scope["headers"]).get(b"accept-encoding", b"")
        if (answer := answers.get(key)) is None:
            messages: list[Any] = []

            async def keep(message: Any) -> None:
                messages.append(message)

            await pages(scope, receive, keep)
            if not messages:
                return None
            answer = messages[0], b"".join(message.get("body", b"") for message in messages)
            if (b"Cache-Control", FOR_EVER.encode()) in messages[0]["headers"]:
                answers[key] = answer
        await send(answer[0])
        return await send({"type": "http.response.body", "body": answer[1]})

    return serve
