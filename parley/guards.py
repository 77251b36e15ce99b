"""What is refused before Django sees it: sockets from other sites, and bodies that are too large."""

from asgiref.typing import ASGI3Application, ASGIReceiveCallable, ASGIReceiveEvent, ASGISendCallable, Scope
from channels.security.websocket import WebsocketDenier
from django.conf import settings

MAX_BODY_BYTES = 2_500_000
MAX_UPLOAD_BYTES = 25_000_000


def same_origin_only(sockets: ASGI3Application) -> ASGI3Application:
    """A page on another port of an allowed host gets our cookies too, so the host alone is not enough."""

    async def guard(scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        origin, host = _header(scope, b"origin"), _header(scope, b"host")
        is_ours = origin == settings.BASE_URL or not host or origin.partition("://")[2] == host
        await (sockets if is_ours else WebsocketDenier())(scope, receive, send)

    return guard


def limit_bodies(pages: ASGI3Application) -> ASGI3Application:
    """Django would copy any upload to disk before it asks who sent it."""

    async def guard(scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        assert scope["type"] == "http"
        limit = MAX_UPLOAD_BYTES if scope["path"].startswith("/admin/") else MAX_BODY_BYTES
        size = 0

        async def receive_within_limit() -> ASGIReceiveEvent:
            nonlocal size
            event = await receive()
            size += len(event.get("body", b""))  # type: ignore[arg-type]
            if size <= limit:
                return event
            text = f"This is larger than the limit of {limit:,} bytes. Go back, and send less."
            headers = [(b"content-type", b"text/plain")]
            await send({"type": "http.response.start", "status": 413, "headers": headers, "trailers": False})
            await send({"type": "http.response.body", "body": text.encode(), "more_body": False})
            return {"type": "http.disconnect"}

        await pages(scope, receive_within_limit, send)

    return guard


def _header(scope: Scope, name: bytes) -> str:
    assert scope["type"] != "lifespan"
    return next((value for key, value in scope["headers"] if key == name), b"").decode("latin-1").lower()
