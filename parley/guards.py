"""What is refused before Django sees it: sockets from other sites, and bodies that are too large."""

import json

from asgiref.typing import ASGI3Application, ASGIReceiveCallable, ASGIReceiveEvent, ASGISendCallable, Scope
from channels.security.websocket import WebsocketDenier

from parley.commands import MAX_COMMAND_BYTES
from parley.paths import public_origin, section_of

MAX_BODY_BYTES = 2_500_000
MAX_UPLOAD_BYTES = 25_000_000


def same_origin_only(sockets: ASGI3Application) -> ASGI3Application:
    """A page on another port of an allowed host gets our cookies too, so the host alone is not enough."""

    async def guard(scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        origin, host = _header(scope, b"origin"), _header(scope, b"host")
        is_ours = origin == public_origin() or not host or origin.partition("://")[2] == host
        await (sockets if is_ours else WebsocketDenier())(scope, receive, send)

    return guard


def body_limit(path: str) -> int:
    return {"admin": MAX_UPLOAD_BYTES, "api": MAX_COMMAND_BYTES}.get(section_of(path), MAX_BODY_BYTES)


def too_large(path: str) -> tuple[str, str]:
    """The content type and the text of the refusal."""
    text = f"This is larger than the limit of {body_limit(path):,} bytes. Go back, and send less."
    if section_of(path) == "api":
        return "application/json", json.dumps({"code": "too_large", "error": text})
    return "text/plain", text


def limit_bodies(pages: ASGI3Application) -> ASGI3Application:
    """Django would copy any upload to disk before it asks who sent it."""

    async def guard(scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        assert scope["type"] == "http"
        limit = body_limit(scope["path"])
        size = 0

        async def receive_within_limit() -> ASGIReceiveEvent:
            nonlocal size
            event = await receive()
            size += len(event.get("body", b""))  # type: ignore[arg-type]
            if size <= limit:
                return event
            kind, text = too_large(scope["path"])
            headers = [(b"content-type", kind.encode())]
            await send({"type": "http.response.start", "status": 413, "headers": headers, "trailers": False})
            await send({"type": "http.response.body", "body": text.encode(), "more_body": False})
            return {"type": "http.disconnect"}

        await pages(scope, receive_within_limit, send)

    return guard


def _header(scope: Scope, name: bytes) -> str:
    assert scope["type"] != "lifespan"
    return next((value for key, value in scope["headers"] if key == name), b"").decode("latin-1").lower()
