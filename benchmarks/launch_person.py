"""One participant of the launch benchmark, who asks for all that a browser would."""

import asyncio
import json
import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import urljoin

from load_browser import Reply, found
from load_person import Event, Person, added

LINKED = re.compile(r'''(?:src=|href=|from |import )"(/static/[^"]+|/translations[^"]+|\.\.?/[^"]+\.js)"''')


@dataclass
class Launch:
    """How people behave, and what they met."""

    moves: int
    pause: float
    stops_at_first_answer: bool = False
    # Nobody joins the lobby before all have reached it.
    at_the_lobby: asyncio.Barrier | None = None
    milliseconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    endings: Counter[str] = field(default_factory=Counter)


class Participant(Person):
    def __init__(self, url: str, seed: int, launch: Launch) -> None:
        super().__init__(url, seed)
        self.launch = launch
        self.files: dict[str, Reply] = {}

    async def take_part(self, link: str) -> None:
        try:
            self.launch.endings[await self._go_through(link)] += 1
        except Exception as error:
            self.launch.endings[f"{type(error).__name__}: {str(error).split('url=')[0][:100]}"] += 1
        await self.browser.session.close()

    async def _go_through(self, link: str) -> str:
        page = await self._enter(link)
        home = page.url
        if not home.startswith("/take/"):
            return found("<h1>(.*?)</h1>", page.text)
        while 'name="turn"' in page.text or not page.url.startswith("/take/"):
            if page.url.startswith("/desk/"):
                await self._negotiate(page)
                if self.launch.stops_at_first_answer:
                    return "answered"
                page = await self._open("GET", home)
            elif page.url.startswith("/rooms/"):
                await self._talk(page)
                page = await self._open("GET", home)
            elif '<script id="page"' in page.text:
                page = await self._open("GET", await self._wait(page.data("page")))
            else:
                page = await self._hand_in(page)
        return "finished"

    async def _enter(self, link: str) -> Reply:
        started = time.perf_counter()
        while (page := await self.browser.ask("GET", link, bears=503)).status == 503:
            await self._load_files(page)
            await asyncio.sleep(int(page.headers["Refresh"]))
            link = page.url
        self._note("entry", started)
        await self._load_files(page)
        return page

    async def _hand_in(self, page: Reply) -> Reply:
        form = {"turn": found(r'name="turn" value="([^"]+)"', page.text), "consent": "yes", "q1": "Fine"}
        form["csrfmiddlewaretoken"] = self.browser.csrf_token
        if self.launch.at_the_lobby and ">Join</button>" in page.text:
            await self.launch.at_the_lobby.wait()
        await asyncio.sleep(self.rng.uniform(2, 8))
        if 'name="q1"' in page.text:
            await self.browser.ask("POST", f"{page.url}draft/", data=form)
        return await self._open("POST", page.url, data=form)

    async def _open(self, method: str, path: str, **options: Any) -> Reply:
        started = time.perf_counter()
        page = await self.browser.ask(method, path, **options)
        self._note("pages", started)
        await self._load_files(page)
        return page

    async def _load_files(self, page: Reply) -> None:
        """Scripts, their imports and styles. Those seen before are asked for as their headers say."""
        waiting, seen = LINKED.findall(page.text), set()
        while waiting:
            if (path := waiting.pop()) in seen:
                continue
            seen.add(path)
            if (known := self.files.get(path)) is None:
                self.files[path] = known = await self.browser.ask("GET", path)
            elif not re.search("max-age=[1-9]", known.headers.get("Cache-Control", "")):
                await self.browser.ask("GET", path, headers={"If-None-Match": known.headers.get("ETag", "")})
            waiting += _imports_of(path, known.text)

    async def _negotiate(self, page: Reply) -> None:
        await self.open_desk(page)
        for move in range(self.launch.moves):
            for _ in range(2):
                await asyncio.sleep(self.rng.uniform(0, self.launch.pause))
                self.edit()
                await self.save_draft()
            started = time.perf_counter()
            try:
                await self.send_offer()
            finally:
                # An answer that never came counts too, as long as it was waited for.
                self._note("answers", started)
            await self.load_tabs(moved=True)
            if self.has_assistant and move % 2 == 0:
                await self.ask_assistant()
        if not self.launch.stops_at_first_answer:
            await self.command("move", kind="end", seen=self.seen, offer=None, message="")
        await self.hang_up()

    async def _wait(self, page: dict[str, Any]) -> str:
        """In the lobby, or until the group is ready. Returns where to go."""
        started, state = time.perf_counter(), page["state"]
        async with await self.browser.connect(page) as socket:
            while not state["go"]:
                for event in (await socket.receive_json())["events"]:
                    state |= event["data"].get("set", {})
                    if event["kind"] == "begun":
                        state = json.loads((await self.browser.ask("GET", page["refresh"])).text)["state"]
        if "present" in state:
            self._note("lobby", started)
        return str(state["go"])

    async def _talk(self, room: Reply) -> None:
        page = room.data("room-page")
        await self.connect(page)
        for line in range(self.launch.moves):
            await asyncio.sleep(self.rng.uniform(0, 2 * self.launch.pause))
            text = f"Point {line} from {page['me']}."

            def is_own(event: Event, text: str = text) -> bool:
                return added(event, "messages").get("text") == text

            shown, started = self.expect(is_own), time.perf_counter()
            await self.browser.command(f"{room.url}say/", text=text, key=text)
            await shown
            self._note("answers", started)
        ended = self.expect(lambda event: event["data"].get("set", {}).get("result"))
        package = {topic["id"]: topic["options"][0]["id"] for topic in page["topics"]}
        await self.browser.command(f"{room.url}table/", package=package)
        await ended
        await self.hang_up()

    def _note(self, name: str, started: float) -> None:
        self.launch.milliseconds[name].append((time.perf_counter() - started) * 1000)


@cache
def _imports_of(path: str, text: str) -> list[str]:
    return [urljoin(path, other) for other in LINKED.findall(text)]
