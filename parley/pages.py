"""Serving Django's pages under ASGI with one change of thread for each request.

Django's own handler starts a thread and opens a database connection for each request, and changes
thread twice for each middleware. That costs several times what a move does.
"""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import IO, Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse

from parley.door import Door
from parley.events.waiting import awaited

REQUEST_THREADS = 16
# Threads share one interpreter, so each request under way slows all the others.
BUSY_REQUESTS = 2


class PooledHandler(ASGIHandler):
    """A request that has arrived in full is carried out, even if its browser leaves meanwhile."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.threads = ThreadPoolExecutor(REQUEST_THREADS, "request")
        self.under_way = 0
        self.door = Door(lambda: self.under_way >= BUSY_REQUESTS)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        response = await self.door.answer(scope, lambda: self.in_a_thread(scope, body), receive)
        if response is None:
            return
        response = await awaited(response, lambda: self.in_a_thread(scope, BytesIO()))
        await self.send_response(response, send)

    async def in_a_thread(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        self.under_way += 1
        try:
            return await asyncio.wrap_future(self.threads.submit(self.respond, scope, body))
        finally:
            self.under_way -= 1

    def respond(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        signals.request_started.send(type(self), scope=scope)
        with body:
            request, refusal = self.create_request(scope, body)
            response = self.get_response(request) if request else refusal
            assert response is not None
            try:
                # Daphne sends any body, and a client would take it for the start of the next answer.
                has_body = scope["method"] != "HEAD" and response.status_code not in (204, 304)
                if isinstance(response, StreamingHttpResponse):
                    response.streaming_content = _one_by_one(list(response) if has_body else [])
                elif not has_body and isinstance(response, HttpResponse):
                    response.content = b""
            finally:
                # This sends `request_finished`, which must happen in the thread that has the connection.
                response.close()
        return response


async def _one_by_one(parts: list[bytes]) -> AsyncIterator[bytes]:
    for part in parts:
        yield part
