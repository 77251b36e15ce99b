"""Daphne, which would take in a whole body of any size before the application could refuse it."""

from typing import Any

from daphne.http_protocol import WebRequest
from daphne.server import Server

from parley.guards import body_limit

# Daphne's five seconds run out in a rush of arrivals, and each socket that retries adds to the rush.
HANDSHAKE_SECONDS = 30


class BoundedRequest(WebRequest):
    """It keeps one byte more than the limit, so that `limit_bodies` refuses it, and drops the rest."""

    room: int | None = None
    kinds: Any = None

    def handleContentChunk(self, data: bytes) -> None:
        if self.room is None:
            self.room = body_limit(self.channel._path.decode("latin-1")) + 1
        super().handleContentChunk(data[: self.room])
        self.room = max(0, self.room - len(data))

    def requestReceived(self, command: bytes, path: bytes, version: bytes) -> None:
        # Otherwise Twisted parses a form, in many times its size, for nobody.
        self.kinds = self.requestHeaders.getRawHeaders(b"content-type")
        self.requestHeaders.removeHeader(b"content-type")
        super().requestReceived(command, path, version)

    def process(self) -> Any:
        if self.kinds:
            self.requestHeaders.setRawHeaders(b"content-type", self.kinds)
        return super().process()


def serve(application: Any, fileno: int) -> None:
    def use_bounded_requests() -> None:
        build = server.http_factory.buildProtocol

        def build_bounded(address: Any) -> Any:
            protocol = build(address)
            protocol.requestFactory = BoundedRequest
            return protocol

        server.http_factory.buildProtocol = build_bounded

    server = Server(
        application,
        [f"fd:fileno={fileno}"],
        websocket_handshake_timeout=HANDSHAKE_SECONDS,
        ready_callable=use_bounded_requests,
    )
    server.run()
