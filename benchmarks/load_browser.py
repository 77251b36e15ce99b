"""One browser's requests. It shares the server's cores, and aiohttp takes far less of them than httpx."""

import json
import re
from dataclasses import dataclass
from typing import Any

import aiohttp

ANSWER_SECONDS = 60


@dataclass
class Reply:
    status: int
    url: str
    headers: Any
    text: str

    def data(self, script_id: str) -> Any:
        return json.loads(found(rf'<script id="{script_id}"[^>]*>(.*?)</script>', self.text))


class Browser:
    def __init__(self, url: str) -> None:
        self.url = url
        self.session = aiohttp.ClientSession(
            url,
            connector=aiohttp.TCPConnector(keepalive_timeout=50),
            # Otherwise it keeps no cookie from an IP address.
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            timeout=aiohttp.ClientTimeout(ANSWER_SECONDS),
        )

    @property
    def csrf_token(self) -> str:
        return next(cookie.value for cookie in self.session.cookie_jar if cookie.key == "csrftoken")

    async def ask(self, method: str, path: str, *, bears: int = 0, **options: Any) -> Reply:
        """It follows redirects, and raises at any error but the status that it `bears`."""
        async with self.session.request(method, path, **options) as response:
            reply = Reply(response.status, response.url.path_qs, response.headers, await response.text())
        if reply.status >= 400 and reply.status != bears:
            raise RuntimeError(f"{reply.status} from {reply.url.split('/')[1]}: {reply.text[:300]}")
        return reply

    async def command(self, path: str, **body: Any) -> None:
        await self.ask("POST", path, json=body, headers={"X-CSRFToken": self.csrf_token, "Origin": self.url})

    async def connect(self, page: dict[str, Any]) -> aiohttp.ClientWebSocketResponse:
        return await self.session.ws_connect(f"{page['socket']}?after={page['cursor']}", origin=self.url)


def found(pattern: str, page: str) -> str:
    if match := re.search(pattern, page, re.DOTALL):
        return match[1]
    raise RuntimeError(f"The page has nothing like {pattern}: {page[:300]}")
