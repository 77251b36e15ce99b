"""A fake Prolific on loopback, for rehearsals and tests. It was written from Prolific's documentation."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from jwt.algorithms import RSAAlgorithm

from studies.prolific.fake.api import Answer, Api, Json
from studies.prolific.fake.market import KEY_ID, Market, Rejected, signing_key
from studies.prolific.fake.site import visit

API = "/api/v1/"
KEYS = "/.well-known/study/jwks.json"


@dataclass(frozen=True)
class Request:
    method: str
    # Without /api/v1/.
    path: str
    data: Json


# Gets a request and the function that carries it out. Returning None drops the connection.
Interference = Callable[[Request, Callable[[], Answer]], Answer | None]


class FakeProlific(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.market, self.lock = Market(), threading.Lock()
        self.requests: list[Request] = []
        self.interfere: Interference = lambda request, carry_out: carry_out()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def carry_out(self, request: Request, authorization: str) -> Answer:
        with self.lock:
            try:
                if request.path == KEYS:
                    key = RSAAlgorithm.to_jwk(signing_key().public_key(), as_dict=True)
                    return Answer(200, {"keys": [{**key, "kid": KEY_ID, "alg": "RS256"}]})
                if authorization != f"Token {self.market.token}":
                    raise Rejected(401, "Invalid token.")
                return Api(self.market, request.data).answer(request.method, request.path)
            except Rejected as error:
                inner = {
                    "status": error.status,
                    "error_code": 140000,
                    "title": "Error",
                    "detail": error.detail,
                }
                forms = [{"error": inner}, inner, {"message": "Error", "detail": error.detail}]
                return Answer(error.status, forms[len(self.requests) % 3])


class Handler(BaseHTTPRequestHandler):
    server: FakeProlific

    def respond(self) -> None:
        fake, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if url.path.startswith(API) or url.path == KEYS:
            data = json.loads(body) if body else dict(parse_qsl(url.query))
            request = Request(self.command, url.path.removeprefix(API), data)
            fake.requests.append(request)
            answer = fake.interfere(request, lambda: fake.carry_out(request, self.headers["Authorization"]))
        else:
            with fake.lock:
                data = dict(parse_qsl(body or url.query))
                answer = visit(fake.market, self.command, url.path, data, self.headers.get("Cookie", ""))
        if answer:
            with suppress(ConnectionError):
                self.send(answer)
        fake.market.deliver_events()

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def send(self, answer: Answer) -> None:
        content = (answer.body if "Content-Type" in answer.headers else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(content)), **answer.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        for cookie in answer.cookies:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are kept in `FakeProlific.requests` instead."""
