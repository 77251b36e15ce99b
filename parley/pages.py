"""Serving Django's pages under ASGI with one change of thread for each request.

Django's own handler starts a thread and opens a database connection for each request, and changes
thread twice for each middleware. That costs several times what a move does.
"""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpResponseBase, StreamingHttpResponse

REQUEST_THREADS = 16


class PooledHandler(ASGIHandler):
    """A request that has arrived in full is carried out, even if its browser leaves meanwhile."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.threads = ThreadPoolExecutor(REQUEST_THREADS, "request")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        response = await asyncio.wrap_future(self.threads.submit(self.respond, scope, body))
        await self.send_response(response, send)

    def respond(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        signals.request_started.send(type(self), scope=scope)
        with body:
            request, refusal = self.create_request(scope, body)
            response = self.get_response(request) if request else refusal
            assert response is not None
            try:
                if isinstance(response, StreamingHttpResponse):
                    response.streaming_content = _one_by_one(list(response))
            finally:
                # This sends `request_finished`, which must happen in the thread that has the connection.
                response.close()
        return response


async def _one_by_one(parts: list[bytes]) -> AsyncIterator[bytes]:
    for part in parts:
        yield part
