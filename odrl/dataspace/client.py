"""The one door to a partner. It calls only below the registered address, and follows no redirect."""

import os
import ssl
import time
from functools import cache
from typing import Any, NamedTuple

import httpx

from odrl.dataspace.models import Partner
from odrl.dataspace.protocol.addresses import is_under
from odrl.dataspace.protocol.messages import MAX_MESSAGE_BYTES, reason_in
from odrl.policies.model import Document
from parley.documents import DocumentError, read_json

TIMEOUT_SECONDS = 15


class Unreachable(Exception):
    """The call may or may not have arrived, and is worth another try."""


class Reply(NamedTuple):
    status: int
    body: Document
    """Empty unless it is a JSON object within the limit."""

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def __str__(self) -> str:
        hint = {3: "Parley follows no redirect."}.get(self.status // 100, "")
        if self.status in (401, 403, 404):
            hint = "Check the address and the token."
        return " ".join(filter(None, [f"The partner answered {self.status}.", reason_in(self.body), hint]))


def call(partner: Partner, base: str, path: str, body: Document | None = None) -> Reply:
    """GETs, or POSTs `body`. The parts of `path` must be escaped."""
    if not partner.is_active:
        raise Unreachable(f"{partner} is not active.")
    if not is_under(partner.url, base):
        raise Unreachable(f"{base} is not below the partner's registered address, {partner.url}.")
    # A compressed answer could grow past the limit before it is counted.
    headers = {"Accept": "application/json", "Accept-Encoding": "identity"}
    if partner.token_variable:
        headers["Authorization"] = f"Bearer {_token(partner.token_variable)}"
    deadline, content = time.monotonic() + TIMEOUT_SECONDS, b""
    try:
        with (
            httpx.Client(verify=_trusted(), timeout=TIMEOUT_SECONDS, trust_env=False) as client,
            client.stream(
                "POST" if body else "GET", f"{base}/{path}", json=body, headers=headers
            ) as response,
        ):
            for chunk in response.iter_raw():
                content += chunk
                if len(content) > MAX_MESSAGE_BYTES or time.monotonic() > deadline:
                    break
    except httpx.HTTPError as error:
        raise Unreachable(f"{base} could not be reached ({error or type(error).__name__}).") from None
    reply = Reply(response.status_code, _object_in(content))
    if reply.status >= 500 or reply.status in (408, 429):
        raise Unreachable(str(reply))
    return reply


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise Unreachable(f"{variable} holds no token. Set it where Parley runs, and restart Parley.")
    return token


@cache
def _trusted() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _object_in(content: bytes) -> Any:
    try:
        body = read_json(content, "The answer", max_bytes=MAX_MESSAGE_BYTES)
    except DocumentError:
        return {}
    return body if isinstance(body, dict) else {}
