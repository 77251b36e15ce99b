"""Participants who behave as the pages do, and remember all that they were told."""

import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any

import httpx
from websockets.sync.client import ClientConnection

from benchmarks.faults.line import Line

Json = dict[str, Any]


class Dismissed(Exception):
    """The run is over."""


@dataclass
class Told:
    """Moves are (session, number, kind, offer, message), and a room's lines are (id, text)."""

    moves_acknowledged: list[tuple[str, int, str, Json | None, str]] = field(default_factory=list)
    moves_shown: list[tuple[str, int, str, Json | None, str]] = field(default_factory=list)
    chats_acknowledged: list[str] = field(default_factory=list)
    lines_acknowledged: list[str] = field(default_factory=list)
    lines_shown: list[tuple[int, str]] = field(default_factory=list)
    # How each round and room ended, by its id.
    endings: dict[str, str] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    answer_saved: str | None = None
    completion_code: str | None = None
    # When each offer that an agent answered was acknowledged, and when the answer was shown.
    exchanges: list[tuple[float, float]] = field(default_factory=list)


class Bot:
    def __init__(self, name: str, line: Line, rng: Random, dismissed: threading.Event) -> None:
        self.name, self.line, self.rng, self.dismissed = name, line, rng, dismissed
        self.http = line.client()
        self.told = Told()
        self.socket: ClientConnection | None = None
        self.doing = "arriving"
        self.said = 0

    def ask(self, method: str, path: str, **options: Any) -> httpx.Response | None:
        """One try. None if it gave no answer, or failed."""
        headers = {"X-CSRFToken": self.http.cookies.get("csrftoken") or ""}
        with suppress(httpx.TransportError):
            url = self.line.any_url() + path
            response = self.http.request(method, url, headers=headers, follow_redirects=True, **options)
            return None if response.is_server_error else response
        return None

    def insist(self, method: str, path: str, **options: Any) -> httpx.Response:
        """A person presses the button again, or reloads."""
        while (response := self.ask(method, path, **options)) is None:
            self.pause(0.5)
        return response

    def write(self, path: str, acknowledged: list[str]) -> None:
        """A message to the assistant or a room, which keeps its key while it is sent again."""
        text = self.unique_text("writes")
        if self.insist("POST", path, json={"text": text, "key": text}).json()["ok"]:
            acknowledged.append(text)

    def pause(self, seconds: float) -> None:
        if self.dismissed.wait(seconds):
            raise Dismissed

    def unique_text(self, verb: str = "says") -> str:
        self.said += 1
        return f"{self.name} {verb} {self.said}"

    def lose_connection(self) -> None:
        if connection := self.socket:
            with suppress(OSError):
                connection.socket.shutdown(socket.SHUT_RDWR)
