"""One person at the default playground desk, sending what their browser would."""

import asyncio
import json
import re
import time
from collections.abc import Callable
from random import Random
from typing import Any

import httpx
import websockets

ANSWER_SECONDS = 60
# Enough for the longest run, during which Boulware concedes too little to accept.
PLAYGROUND_CHOICES = {"n_steps": "500", "minutes": "240"}

Event = dict[str, Any]


class Person:
    def __init__(self, url: str, seed: int) -> None:
        self.url = url
        self.rng = Random(seed)
        limits = httpx.Limits(keepalive_expiry=50)
        # Plain HTTP on loopback: loading the certificates for each person would take seconds.
        self.http = httpx.AsyncClient(
            base_url=url, timeout=ANSWER_SECONDS, limits=limits, trust_env=False, verify=False
        )
        self.awaited: dict[asyncio.Future[Event], Callable[[Event], bool]] = {}
        self.seen = 0

    async def sit_down(self) -> None:
        """Start a negotiation with Boulware, load the desk and its open tabs, and connect its socket."""
        form = (await self.http.get("/play/")).raise_for_status().text
        choices = {
            "partner": found(r'<option value="(\d+)"[^>]*>Boulware<', form),
            "csrfmiddlewaretoken": self.http.cookies["csrftoken"],
            **PLAYGROUND_CHOICES,
        }
        desk = (await self.http.post("/play/", data=choices, follow_redirects=True)).raise_for_status()
        await self.open_desk(desk.text)

    async def open_desk(self, html: str) -> None:
        page = json.loads(found(r'<script id="page"[^>]*>(.*?)</script>', html))
        self.seen, self.has_assistant = 0, "assistant" in page["state"]
        self.tabs = [tool for tool in page["state"]["layout"]["tools"] if tool["visible"]]
        self.desk, self.offer = page["desk"], page["state"]["draft"]["offer"]
        self.best_offer = self.offer
        await self.load_tabs()
        cookies = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        self.socket = await websockets.connect(
            f"{self.url.replace('http', 'ws')}{page['socket']}?after={page['cursor']}",
            origin=websockets.Origin(self.url),
            additional_headers={"Cookie": cookies},
            open_timeout=ANSWER_SECONDS,
            ping_interval=None,
            proxy=None,
        )
        await self.socket.recv()
        self.listening = asyncio.create_task(self.listen())

    async def load_tabs(self, *, moved: bool = False) -> None:
        """After a move, a page loads the front tab of each pane again, if it follows the moves."""
        in_front = {tab["pane"]: tab for tab in reversed(self.tabs)}.values()
        for tab in [tab for tab in in_front if tab["follows_moves"]] if moved else self.tabs:
            (await self.http.get(f"{self.desk['url']}tools/{tab['name']}/")).raise_for_status()

    async def leave(self) -> None:
        await self.socket.close()
        await self.listening
        await self.http.aclose()

    def edit(self) -> None:
        """Give way a little on one issue, which keeps the offer well above the reserved value."""
        offers = [
            {**self.best_offer, issue["name"]: value}
            for issue in self.desk["issues"]
            for value, gain in zip(issue["values"], issue["gains"], strict=True)
            if max(issue["gains"]) - gain < 0.15
        ]
        self.offer = self.rng.choice([offer for offer in offers if offer != self.offer])

    async def save_draft(self) -> None:
        await self.command("draft", seen=self.seen, values=self.offer, message=None)

    async def send_offer(self) -> float:
        """The milliseconds from pressing Send until the partner's counter-offer is on the socket."""
        number = self.seen + 2
        answer = self.expect(lambda event: added(event, "moves").get("id") == number)
        started = time.perf_counter()
        await self.command("move", kind="offer", seen=self.seen, offer=self.offer, message="")
        move = added(await asyncio.wait_for(answer, ANSWER_SECONDS), "moves")
        if move["kind"] != "offer":
            raise RuntimeError(f"Move {number} is no counter-offer: {move}")
        self.seen = number
        return (time.perf_counter() - started) * 1000

    async def ask_assistant(self) -> None:
        reply = self.expect(lambda event: added(event, "chat").get("author") in ("agent", "system"))
        await self.command("assistant/chat", text="What should I offer next?")
        message = added(await asyncio.wait_for(reply, ANSWER_SECONDS), "chat")
        if message["author"] != "agent":
            raise RuntimeError(f"The assistant did not answer: {message}")

    async def command(self, name: str, **body: Any) -> None:
        headers = {"X-CSRFToken": self.http.cookies["csrftoken"], "Origin": self.url}
        reply = await self.http.post(f"{self.desk['url']}{name}/", json=body, headers=headers)
        if not reply.is_success:
            raise RuntimeError(f"{name} was refused with {reply.status_code}: {reply.text[:300]}")

    def expect(self, matches: Callable[[Event], bool]) -> asyncio.Future[Event]:
        future: asyncio.Future[Event] = asyncio.get_running_loop().create_future()
        self.awaited[future] = matches
        future.add_done_callback(self.awaited.pop)
        return future

    async def listen(self) -> None:
        async for frame in self.socket:
            for event in json.loads(frame)["events"]:
                for future, matches in self.awaited.items():
                    if not future.done() and matches(event):
                        future.set_result(event)


def added(event: Event, name: str) -> dict[str, Any]:
    return event["data"].get("add", {}).get(name, {})


def found(pattern: str, page: str) -> str:
    if match := re.search(pattern, page, re.DOTALL):
        return match[1]
    raise RuntimeError(f"The page has nothing like {pattern}: {page[:300]}")
