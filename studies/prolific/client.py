"""Prolific's API, on httpx. Nothing here knows Django, and no error that leaves it holds the token."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from parley.commands import Refused
from parley.text import storable
from studies.pay.money import in_major_units
from studies.prolific import replies

PAGE_SIZE = 100
MAX_PAGES = 1000
MAX_APPROVALS = 1000
MAX_BONUSES = 200
MAX_WAIT_SECONDS = 30
TIMEOUT_SECONDS = 30.0
STATUS_EVENT = "submission.status.change"
# After any other failure, Prolific may have done what it was asked.
REFUSALS = (400, 401, 402, 403, 404, 405, 422, 429)

Reply = TypeVar("Reply", bound=BaseModel)

_trusted_certificates = cache(httpx.create_ssl_context)


class ProlificError(Refused):
    def __init__(self, message: str, *, status: int | None = None, had_no_effect: bool = False) -> None:
        super().__init__("prolific", message)
        self.status = status
        self.had_no_effect = had_no_effect or status in REFUSALS

    @property
    def is_not_ours(self) -> bool:
        return self.status in (400, 403, 404)


@dataclass(frozen=True)
class Client:
    origin: str
    token_variable: str
    # For a participant who is waiting: a short time-out, and no second try.
    is_hurried: bool = False

    def check_token(self) -> None:
        _read(replies.RemoteUser, self._call("GET", "users/me/"))

    def create_study(self, fields: Mapping[str, Any]) -> replies.RemoteStudy:
        return _read(replies.RemoteStudy, self._call("POST", "studies/", json=fields))

    def study(self, study_id: str) -> replies.RemoteStudy:
        return _read(replies.RemoteStudy, self._call("GET", f"studies/{study_id}/"))

    def delete_draft(self, study_id: str) -> None:
        self._call("DELETE", f"studies/{study_id}/")

    def transition(self, study_id: str, action: str) -> None:
        self._call("POST", f"studies/{study_id}/transition/", json={"action": action})

    def set_places(self, study_id: str, places: int) -> None:
        self._call("PATCH", f"studies/{study_id}/", json={"total_available_places": places})

    def submission(self, submission_id: str) -> replies.RemoteSubmission:
        return _read(replies.RemoteSubmission, self._call("GET", f"submissions/{submission_id}/"))

    def submissions(self, study_id: str) -> list[replies.RemoteSubmission]:
        """Oldest first, so that a newcomer shifts nobody from one page to another."""
        return list(
            self._pages(replies.RemoteSubmission, "submissions/", study=study_id, ordering="started_at")
        )

    def approve(self, submission_ids: Sequence[str]) -> None:
        for start in range(0, len(submission_ids), MAX_APPROVALS):
            some = submission_ids[start : start + MAX_APPROVALS]
            self._call("POST", "submissions/bulk-approve/", json={"submission_ids": some})

    def quote_bonuses(self, study_id: str, cents_by_id: Mapping[str, int]) -> replies.RemoteBatch:
        """Set up a batch of at most `MAX_BONUSES`. No money moves until `pay_once`."""
        fields = {"study_id": study_id, "csv_bonuses": bonus_lines(cents_by_id)}
        return _read(replies.RemoteBatch, self._call("POST", "submissions/bonus-payments/", json=fields))

    def pay_once(self, batch_id: str) -> None:
        """Prolific pays again at each repeat, so this is not repeated even after a 429."""
        self._call("POST", f"bulk-bonus-payments/{batch_id}/pay/", tries=1, json={})

    def webhook_secret(self, workspace_id: str) -> str:
        """Making a secret deletes the workspace's old one, which another program may rely on."""
        listed = _read(
            replies.Page, self._call("GET", "hooks/secrets/", params={"workspace_id": workspace_id})
        )
        if listed.results:
            return _read(replies.RemoteSecret, listed.results[0]).value
        made = self._call("POST", "hooks/secrets/", json={"workspace_id": workspace_id})
        return _read(replies.RemoteSecret, made).value

    def subscriptions(self, workspace_id: str) -> list[replies.RemoteSubscription]:
        return list(
            self._pages(replies.RemoteSubscription, "hooks/subscriptions/", workspace_id=workspace_id)
        )

    def subscribe(self, workspace_id: str, target_url: str) -> None:
        for known in self.subscriptions(workspace_id):
            if (known.event_type, known.target_url) == (STATUS_EVENT, target_url):
                if known.is_enabled:
                    return
                self._call("DELETE", f"hooks/subscriptions/{known.id}/")
        fields = {"workspace_id": workspace_id, "event_type": STATUS_EVENT, "target_url": target_url}
        response = self._call("POST", "hooks/subscriptions/", json=fields)
        made = _read(replies.RemoteSubscription, response)
        confirmation = {"secret": response.headers.get("X-Hook-Secret", "")}
        self._call("POST", f"hooks/subscriptions/{made.id}/", json=confirmation)

    def signing_keys(self) -> list[dict[str, Any]]:
        return _read(replies.KeySet, self._send("GET", "/.well-known/study/jwks.json", tries=1)).keys

    def _pages(self, shape: type[Reply], path: str, **query: str) -> Iterator[Reply]:
        """By number, since following `next` would send the token wherever an answer points."""
        for number in range(1, MAX_PAGES + 1):
            params = {**query, "page": number, "page_size": PAGE_SIZE}
            page = _read(replies.Page, self._call("GET", path, params=params))
            yield from (_read(shape, row) for row in page.results)
            if not page.next_href:
                return
        raise ProlificError(f"Prolific's list did not end after {MAX_PAGES:,} pages.")

    def _call(self, method: str, path: str, *, tries: int = 6, **options: Any) -> httpx.Response:
        tries = 1 if self.is_hurried else tries
        return self._send(method, f"/api/v1/{path}", tries=tries, auth=self._authorise, **options)

    def _send(self, method: str, path: str, *, tries: int, **options: Any) -> httpx.Response:
        for attempt in count(1):
            try:
                response = httpx.request(
                    method,
                    self.origin + path,
                    timeout=min(TIMEOUT_SECONDS, 5) if self.is_hurried else TIMEOUT_SECONDS,
                    verify=_trusted_certificates(),
                    # A proxy is for the real Prolific, not for a stand-in on this machine.
                    trust_env=self.origin.startswith("https://"),
                    **options,
                )
            except (httpx.ConnectError, httpx.ConnectTimeout):
                raise ProlificError("Prolific could not be reached.", had_no_effect=True) from None
            except httpx.HTTPError as error:
                raise ProlificError(f"Prolific's answer did not arrive ({type(error).__name__}).") from None
            asked = response.headers.get("Retry-After", "")
            wait = int(asked) if asked.isdecimal() else 2 ** (attempt - 1)
            if response.status_code != 429 or attempt == tries or wait > MAX_WAIT_SECONDS:
                break
            time.sleep(wait)
        if not response.is_success:
            message = f"Prolific answered {response.status_code}: {self._complaint(response)}"
            raise ProlificError(message, status=response.status_code)
        return response

    def _token(self) -> str:
        return os.environ.get(self.token_variable, "").strip()

    def _authorise(self, request: httpx.Request) -> httpx.Request:
        if not (self._token() and self._token().isascii() and self._token().isprintable()):
            raise ProlificError(
                f"{self.token_variable} holds no token. Set it for the web server and the workers.",
                had_no_effect=True,
            )
        request.headers["Authorization"] = f"Token {self._token()}"
        return request

    def _complaint(self, response: httpx.Response) -> str:
        try:
            error = response.json()
            error = error["error"] if isinstance(error.get("error"), dict) else error
            text = " ".join(
                _in_words(error[name]) for name in ("title", "message", "detail") if error.get(name)
            )
        except (ValueError, AttributeError):
            text = ""
        text = text.replace(self._token(), "[token]") if self._token() else text
        return storable(text[:500]) or response.reason_phrase


def bonus_lines(cents_by_id: Mapping[str, int]) -> str:
    return "\n".join(f"{whose},{in_major_units(cents)}" for whose, cents in cents_by_id.items())


def _in_words(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{name}: {_in_words(value)}" for name, value in detail.items())
    return " ".join(map(_in_words, detail)) if isinstance(detail, list) else str(detail)


def _read(shape: type[Reply], answer: httpx.Response | dict[str, Any]) -> Reply:
    try:
        if isinstance(answer, dict):
            return shape.model_validate(answer)
        return shape.model_validate_json(answer.content)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "it is no JSON object"
        raise ProlificError(f"Prolific's answer was not in the form that Parley knows ({place}).") from None
