"""Participants who behave as the pages do, and remember all that they were told."""

import json
import re
import socket
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any

import httpx
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

# As in live.js.
REQUEST_SECONDS, SILENCE_SECONDS = 10, 25
OFFERS_A_ROUND = 3
# Making one for each client costs more than a bot's whole visit.
UNUSED_TLS = ssl.create_default_context()

Json = dict[str, Any]


class Dismissed(Exception):
    """The run is over."""


@dataclass
class Told:
    """Moves are (session, number, kind, offer, message)."""

    moves_acknowledged: list[tuple[str, int, str, Json | None, str]] = field(default_factory=list)
    moves_shown: list[tuple[str, int, str, Json | None, str]] = field(default_factory=list)
    chats_acknowledged: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    answer_saved: str | None = None
    completion_code: str | None = None
    # When each offer that the partner answered was acknowledged, and when the answer was shown.
    exchanges: list[tuple[float, float]] = field(default_factory=list)


class Bot:
    def __init__(
        self, name: str, link: str, urls: list[str], rng: Random, dismissed: threading.Event
    ) -> None:
        self.name, self.link, self.urls, self.rng, self.dismissed = name, link, urls, rng, dismissed
        self.http = httpx.Client(timeout=REQUEST_SECONDS, trust_env=False, verify=UNUSED_TLS)
        self.told = Told()
        self.socket: ClientConnection | None = None
        self.doing = "arriving"
        self.said = 0

    def take_study(self) -> None:
        page = self.insist("GET", self.link)
        home = page.url.path
        while not (code := re.search(r'id="completion-code">(\w+)<', page.text)):
            if session := re.match(r"/desk/([\w-]+)/", page.url.path):
                Desk(self, session[1]).negotiate()
                page = self.insist("GET", home)
                continue
            turn = re.search(r'name="turn" value="([^"]+)"', page.text)
            if turn is None:
                raise RuntimeError(
                    f"{page.url.path} leads nowhere: {re.findall('<h1>(.*?)</h1>', page.text)}"
                )
            self.doing = f"at the step {turn[1]}"
            self.pause(self.rng.uniform(0.1, 0.5))
            answer = f"{self.name} was here"
            has_question = 'name="q1"' in page.text
            page = self.insist("POST", home, data={"turn": turn[1], "consent": "yes", "q1": answer})
            if has_question:
                self.told.answer_saved = answer
        self.told.completion_code = code[1]

    def ask(self, method: str, path: str, **options: Any) -> httpx.Response | None:
        """One try, at either web process. None if it gave no answer, or failed."""
        headers = {"X-CSRFToken": self.http.cookies.get("csrftoken") or ""}
        with suppress(httpx.TransportError):
            url = self.rng.choice(self.urls) + path
            response = self.http.request(method, url, headers=headers, follow_redirects=True, **options)
            return None if response.is_server_error else response
        return None

    def insist(self, method: str, path: str, **options: Any) -> httpx.Response:
        """A person presses the button again, or reloads."""
        while (response := self.ask(method, path, **options)) is None:
            self.pause(0.5)
        return response

    def pause(self, seconds: float) -> None:
        if self.dismissed.wait(seconds):
            raise Dismissed

    def unique_text(self) -> str:
        self.said += 1
        return f"{self.name} says {self.said}"

    def lose_connection(self) -> None:
        if connection := self.socket:
            with suppress(OSError):
                connection.socket.shutdown(socket.SHUT_RDWR)


class Desk:
    """Like the page, it reads the state on loading and reconnecting, and otherwise trusts the socket."""

    def __init__(self, bot: Bot, session: str) -> None:
        self.bot, self.session, self.path = bot, session, f"/desk/{session}/"
        self.cursor, self.socket_path = 0, ""
        self.heard_at = 0.0
        self.state: Json = {}

    def negotiate(self) -> None:
        bot = self.bot
        self.reconnect()
        move: Json | None = None
        while self.state["round"]["status"] == "running":
            if move and bot.rng.random() < 0.3:
                # The last request arrives once more, as after a retry by a proxy.
                self.send(move)
            if bot.rng.random() < 0.6:
                self.chat()
            bot.pause(bot.rng.uniform(0.1, 0.6))
            made = self.state["round"]["moves_made"]
            move = {"seen": made, "kind": "accept", "message": bot.unique_text()}
            if made < 2 * OFFERS_A_ROUND:
                move |= {"kind": "offer", "offer": self.state["draft"]["offer"]}
            bot.doing = f"making move {made + 1} of {self.session}"
            self.send(move)
            sent_at = time.monotonic()
            bot.doing = f"waiting after move {made + 1} of {self.session}"
            while self.state["round"]["status"] == "running" and self.state["round"]["moves_made"] < made + 2:
                self.listen()
            if self.state["round"]["moves_made"] >= made + 2:
                bot.told.exchanges.append((sent_at, time.monotonic()))
        self.hang_up()

    def send(self, move: Json) -> None:
        answer = self.bot.insist("POST", f"{self.path}move/", json=move).json()
        if answer["ok"]:
            acknowledged = (self.session, answer["number"], move["kind"], move.get("offer"), move["message"])
            self.bot.told.moves_acknowledged.append(acknowledged)

    def chat(self) -> None:
        text = self.bot.unique_text()
        response = self.bot.ask("POST", f"{self.path}assistant/chat/", json={"text": text})
        if response is not None and response.json()["ok"]:
            self.bot.told.chats_acknowledged.append(text)

    def listen(self) -> None:
        self.bot.pause(0)
        if self.bot.socket is None or time.monotonic() - self.heard_at > SILENCE_SECONDS:
            self.bot.pause(0.5)
            self.reconnect()
            return
        try:
            frame = json.loads(self.bot.socket.recv(1))
        except TimeoutError:
            return
        except WebSocketException:
            self.hang_up()
            return
        self.heard_at = time.monotonic()
        for event in frame["events"]:
            if event["number"] > self.cursor:
                self.state.update(event["data"].get("set", {}))
                if move := event["data"].get("add", {}).get("moves"):
                    if move["id"] > len(self.state["moves"]) + 1:
                        self.bot.told.gaps.append(f"move {move['id']} of {self.session}")
                    if move["id"] > len(self.state["moves"]):
                        self.state["moves"].append(move)
                    self.note_shown(move)
        self.cursor = max(self.cursor, frame["cursor"])

    def reconnect(self) -> None:
        self.hang_up()
        page = self.bot.insist("GET", f"{self.path}state/").raise_for_status().json()
        self.state, self.cursor = page["state"], page["cursor"]
        for move in self.state["moves"]:
            self.note_shown(move)
        origin = self.bot.rng.choice(self.bot.urls)
        cookies = "; ".join(f"{name}={value}" for name, value in self.bot.http.cookies.items())
        with suppress(OSError, WebSocketException):
            self.bot.socket = connect(
                f"{origin.replace('http', 'ws')}{page['socket']}?after={self.cursor}",
                additional_headers={"Cookie": cookies, "Origin": origin},
                proxy=None,
                ping_interval=None,
                close_timeout=0.2,
            )
        self.heard_at = time.monotonic()

    def hang_up(self) -> None:
        if connection := self.bot.socket:
            self.bot.socket = None
            connection.close()

    def note_shown(self, move: Json) -> None:
        self.bot.told.moves_shown.append(
            (self.session, move["id"], move["kind"], move["offer"], move["message"])
        )
