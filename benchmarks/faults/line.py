"""The network between Parley and its clients, which loses and doubles messages when it is told to."""

import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from typing import Any

import httpx

# As in live.js.
REQUEST_SECONDS = 10
# Making one for each client costs more than a bot's whole visit.
UNUSED_TLS = ssl.create_default_context()
LOST_REQUEST, LOST_ANSWER, DOUBLED = "lost", "unanswered", "doubled"


class Line:
    """Each request goes to either web process. While there is a `trouble`, half of them meet it."""

    def __init__(self, urls: list[str], seed: int) -> None:
        self.urls, self.rng = urls, Random(seed)
        self.trouble = ""
        self.troubled = 0

    def client(self, **options: Any) -> httpx.Client:
        return httpx.Client(transport=_Transport(self), timeout=REQUEST_SECONDS, trust_env=False, **options)

    def any_url(self) -> str:
        return self.rng.choice(self.urls)

    def next_trouble(self) -> str:
        trouble = self.trouble if self.rng.random() < 0.5 else ""
        self.troubled += bool(trouble)
        return trouble

    def open_relay(self, rewrite: Callable[[str], str]) -> str:
        """An address by which Parley's own calls to itself take this line, rewritten both ways."""
        line, client = self, self.client()

        class Handler(BaseHTTPRequestHandler):
            def relay(self) -> None:
                content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                kept = ("Authorization", "Content-Type")
                headers = {name: self.headers[name] for name in kept if name in self.headers}
                with suppress(httpx.TransportError, OSError):
                    url = line.any_url() + self.path
                    reply = client.request(
                        self.command, url, content=rewrite(content.decode()), headers=headers
                    )
                    self.send_response(reply.status_code)
                    self.end_headers()
                    self.wfile.write(rewrite(reply.text).encode())

            do_GET = do_POST = relay

            def log_message(self, *_: Any) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"


class _Transport(httpx.HTTPTransport):
    def __init__(self, line: Line) -> None:
        super().__init__(verify=UNUSED_TLS)
        self.line = line

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        trouble = self.line.next_trouble()
        if trouble in (LOST_ANSWER, DOUBLED):
            super().handle_request(request).read()
        if trouble in (LOST_REQUEST, LOST_ANSWER):
            raise httpx.ReadError("The line lost it.")
        return super().handle_request(request)
