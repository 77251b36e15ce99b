"""What the fake Prolific knows, and what participants do on it."""

import base64
import hmac
import json
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import httpx
import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

KEY_ID = "fake-1"
FREED = ("RETURNED", "TIMED-OUT")


class Rejected(Exception):
    def __init__(self, status: int, detail: Any) -> None:
        self.status, self.detail = status, detail


def new_id() -> str:
    return secrets.token_hex(12)


@cache
def signing_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(65537, 2048)


@dataclass
class Submission:
    study_id: str
    participant: str = field(default_factory=new_id)
    id: str = field(default_factory=new_id)
    status: str = "ACTIVE"
    code: str | None = None
    started: float = field(default_factory=time.time)
    time_taken: int | None = None
    bonus_payments: list[int] = field(default_factory=list)


@dataclass
class Market:
    token: str = field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)
    workspace_id: str = field(default_factory=new_id)
    project_id: str = field(default_factory=new_id)
    currency: str = "GBP"
    balance: int = 10_000_000
    studies: dict[str, dict[str, Any]] = field(default_factory=dict)
    submissions: dict[str, Submission] = field(default_factory=dict)
    # The cents for each submission, and the total with fees.
    batches: dict[str, tuple[dict[str, int], int]] = field(default_factory=dict)
    secret: str = ""
    subscriptions: dict[str, dict[str, Any]] = field(default_factory=dict)
    outbox: list[tuple[str, bytes]] = field(default_factory=list)

    def take_place(self, study_id: str, participant: str = "") -> Submission:
        study = self.studies[study_id]
        taken = sum(each.status not in FREED for each in self.submissions_to(study_id))
        if study["status"] != "ACTIVE" or taken >= study["total_available_places"]:
            raise Rejected(400, "The study has no place to give.")
        submission = Submission(study_id, participant or new_id())
        self.submissions[submission.id] = submission
        return submission

    def submissions_to(self, study_id: str) -> list[Submission]:
        return [each for each in self.submissions.values() if each.study_id == study_id]

    def link_for(self, submission: Submission, **changed_claims: Any) -> str:
        study = self.studies[submission.study_id]
        values = {
            "PROLIFIC_PID": submission.participant,
            "STUDY_ID": study["id"],
            "SESSION_ID": submission.id,
        }
        url = study["external_study_url"]
        for name, value in values.items():
            url = url.replace(f"{{{{%{name}%}}}}", value)
        if not study.get("is_external_study_url_secure"):
            return url
        claims = {
            "iss": "https://www.prolific.com",
            "aud": url,
            "sub": submission.id,
            "exp": int(time.time()) + 120,
            "prolific": {**values, "workspace_id": self.workspace_id},
        }
        token = jwt.encode(claims | changed_claims, signing_key(), "RS256", {"kid": KEY_ID})
        return f"{url}&prolific_token={token}"

    def complete(self, submission: Submission, code: str) -> bool:
        """Says whether the code asks them to return the study."""
        known = self.studies[submission.study_id]["completion_codes"]
        actions = [step["action"] for each in known if each["code"] == code for step in each["actions"]]
        if submission.status in ("ACTIVE", "TIMED-OUT"):
            submission.code, submission.time_taken = code, round(time.time() - submission.started)
            self.set_status(
                submission, "APPROVED" if "AUTOMATICALLY_APPROVE" in actions else "AWAITING REVIEW"
            )
        return "REQUEST_RETURN" in actions

    def set_status(self, submission: Submission, status: str) -> None:
        submission.status = status
        event = {"resource_id": submission.id, "participant_id": submission.participant, "status": status}
        body = json.dumps({"event_type": "submission.status.change", **event}).encode()
        self.outbox += [
            (each["target_url"], body) for each in self.subscriptions.values() if each["is_enabled"]
        ]

    def event_headers(self, body: bytes) -> dict[str, str]:
        timestamp = str(int(time.time()))
        digest = hmac.digest(self.secret.encode(), timestamp.encode() + body, "sha256")
        return {
            "X-Prolific-Request-Timestamp": timestamp,
            "X-Prolific-Request-Signature": base64.b64encode(digest).decode(),
            "X-Event-ID": hmac.new(b"", body, "sha256").hexdigest(),
        }

    def deliver_events(self) -> None:
        """The newest first and each twice, as Prolific may."""
        events, self.outbox = self.outbox, []
        for url, body in events[::-1] * 2:
            with suppress(httpx.HTTPError):
                headers = self.event_headers(body)
                httpx.post(url, content=body, headers=headers, trust_env=False, verify=False)

    def charge(self, cents: int) -> None:
        if cents > self.balance:
            raise Rejected(400, "The workspace has insufficient funds.")
        self.balance -= cents
