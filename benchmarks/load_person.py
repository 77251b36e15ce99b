"""One person at the default playground desk, sending what their browser would."""

import asyncio
import time
from collections.abc import Callable
from random import Random
from typing import Any

from load_browser import ANSWER_SECONDS, Browser, Reply, found

# Enough for the longest run, during which Boulware concedes too little to accept.
PLAYGROUND_CHOICES = {"n_steps": "500", "minutes": "240"}

Event = dict[str, Any]


class Person:
    def __init__(self, url: str, seed: int) -> None:
        self.browser, self.rng = Browser(url), Random(seed)
        self.awaited: dict[asyncio.Future[Event], Callable[[Event], bool]] = {}
        self.seen = 0

    async def sit_down(self) -> None:
        """Start a negotiation with Boulware, load the desk and its open tabs, and connect its socket."""
        form = await self.browser.ask("GET", "/play/")
        choices = {
            "partner": found(r'<option value="(\d+)"[^>]*>Boulware<', form.text),
            "csrfmiddlewaretoken": self.browser.csrf_token,
            **PLAYGROUND_CHOICES,
        }
        await self.open_desk(await self.browser.ask("POST", "/play/", data=choices))

    async def open_desk(self, desk: Reply) -> None:
        page = desk.data("page")
        self.seen, self.has_assistant = 0, "assistant" in page["state"]
        self.tabs = [tool for tool in page["state"]["layout"]["tools"] if tool["visible"]]
        self.desk, self.offer = page["desk"], page["state"]["draft"]["offer"]
        self.best_offer = self.offer
        await self.load_tabs()
        await self.connect(page)

    async def connect(self, page: dict[str, Any]) -> None:
        self.socket = await self.browser.connect(page)
        await self.socket.receive()
        self.listening = asyncio.create_task(self.listen())

    async def load_tabs(self, *, moved: bool = False) -> None:
        """A page loads the front tab of each pane, and again after a move if it follows the moves."""
        for tab in {tab["pane"]: tab for tab in reversed(self.tabs)}.values():
            if tab["follows_moves"] or not moved:
                await self.browser.ask("GET", f"{self.desk['url']}tools/{tab['name']}/")

    async def hang_up(self) -> None:
        await self.socket.close()
        await self.listening

    async def leave(self) -> None:
        await self.hang_up()
        await self.browser.session.close()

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
        await self.browser.command(f"{self.desk['url']}{name}/", **body)

    def expect(self, matches: Callable[[Event], bool]) -> asyncio.Future[Event]:
        future: asyncio.Future[Event] = asyncio.get_running_loop().create_future()
        self.awaited[future] = matches
        future.add_done_callback(self.awaited.pop)
        return future

    async def listen(self) -> None:
        async for frame in self.socket:
            for event in frame.json()["events"]:
                for future, matches in self.awaited.items():
                    if not future.done() and matches(event):
                        future.set_result(event)


def added(event: Event, name: str) -> dict[str, Any]:
    return event["data"].get("add", {}).get(name, {})
