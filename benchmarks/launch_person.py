"""One participant of the launch benchmark, who asks for all that a browser would."""

import asyncio
import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

import httpx
from load_person import Person, found

LINKED = re.compile(r'''(?:src=|href=|from |import )"(/static/[^"]+|\./[^"]+\.js)"''')


@dataclass
class Record:
    milliseconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    endings: Counter[str] = field(default_factory=Counter)


class Participant(Person):
    def __init__(self, url: str, seed: int, record: Record) -> None:
        super().__init__(url, seed)
        self.record = record
        self.files: dict[str, httpx.Response] = {}

    async def take_part(self, link: str, moves: int, pause: float) -> None:
        try:
            self.record.endings[await self._go_through(link, moves, pause)] += 1
        except Exception as error:
            self.record.endings[f"{type(error).__name__}: {str(error)[:100]}"] += 1
        await self.http.aclose()

    async def _go_through(self, link: str, moves: int, pause: float) -> str:
        page = await self._enter(link)
        home = page.url.path
        if not home.startswith("/take/"):
            return found("<h1>(.*?)</h1>", page.text)
        while 'name="turn"' in page.text or page.url.path.startswith("/desk/"):
            if page.url.path.startswith("/desk/"):
                await self._negotiate(page.text, moves, pause)
                page = await self._open("GET", home)
                continue
            form = {"turn": found(r'name="turn" value="([^"]+)"', page.text), "consent": "yes", "q1": "Fine"}
            form["csrfmiddlewaretoken"] = self.http.cookies["csrftoken"]
            await asyncio.sleep(self.rng.uniform(2, 8))
            if 'name="q1"' in page.text:
                (await self.http.post(f"{home}draft/", data=form)).raise_for_status()
            page = await self._open("POST", home, data=form)
        return "finished"

    async def _enter(self, link: str) -> httpx.Response:
        started = time.perf_counter()
        while (page := await self.http.get(link, follow_redirects=True)).status_code == 503:
            await self._load_files(page.text, link)
            await asyncio.sleep(int(page.headers["Refresh"]))
            link = str(page.url)
        self._note("entry", started)
        await self._load_files(page.text, link)
        return page

    async def _open(self, method: str, path: str, **options: Any) -> httpx.Response:
        started = time.perf_counter()
        page = (await self.http.request(method, path, follow_redirects=True, **options)).raise_for_status()
        self._note("pages", started)
        await self._load_files(page.text, path)
        return page

    async def _load_files(self, text: str, base: str) -> None:
        """Scripts, their imports and styles. Those seen before are asked for as their headers say."""
        waiting, seen = [urljoin(base, path) for path in LINKED.findall(text)], set()
        while waiting:
            if (path := httpx.URL(waiting.pop()).path) in seen:
                continue
            seen.add(path)
            if (known := self.files.get(path)) is None:
                self.files[path] = known = (await self.http.get(path)).raise_for_status()
            elif "max-age=0" in known.headers["Cache-Control"]:
                await self.http.get(path, headers={"If-None-Match": known.headers["ETag"]})
            waiting += [urljoin(path, other) for other in LINKED.findall(known.text)]

    async def _negotiate(self, html: str, moves: int, pause: float) -> None:
        await self.open_desk(html)
        for move in range(moves):
            for _ in range(2):
                await asyncio.sleep(self.rng.uniform(0, pause))
                self.edit()
                await self.save_draft()
            self.record.milliseconds["answers"].append(await self.send_offer())
            await self.load_tabs(moved=True)
            if self.has_assistant and move % 2 == 0:
                await self.ask_assistant()
        await self.command("move", kind="end", seen=self.seen, offer=None, message="")
        await self.socket.close()
        await self.listening

    def _note(self, name: str, started: float) -> None:
        self.record.milliseconds[name].append((time.perf_counter() - started) * 1000)
