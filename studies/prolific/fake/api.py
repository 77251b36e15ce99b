"""The fake's API. It is strict about units, paging and limits, and pays again at each repeat."""

import re
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode, urlsplit

from studies.prolific.fake.market import Market, Rejected, Submission, new_id

Json = dict[str, Any]

MAX_PAGE_SIZE = 100
CODE_TYPES = ("COMPLETED", "NO_CONSENT", "FAILED_ATTENTION_CHECK", "INCOMPATIBLE_DEVICE", "OTHER")
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "AWAITING REVIEW",
    ("PAUSED", "STOP"): "AWAITING REVIEW",
}
ROUTES = {
    "GET users/me/": "me",
    "POST studies/": "create_study",
    r"GET studies/(\w+)/": "read_study",
    r"PATCH studies/(\w+)/": "change_study",
    r"DELETE studies/(\w+)/": "delete_study",
    r"POST studies/(\w+)/transition/": "transition",
    "GET submissions/": "list_submissions",
    r"GET submissions/(\w+)/": "read_submission",
    "POST submissions/bulk-approve/": "approve",
    "POST submissions/bonus-payments/": "set_up_bonuses",
    r"POST bulk-bonus-payments/(\w+)/pay/": "pay",
    "GET hooks/secrets/": "list_secrets",
    "POST hooks/secrets/": "make_secret",
    "GET hooks/subscriptions/": "list_subscriptions",
    "POST hooks/subscriptions/": "subscribe",
    r"POST hooks/subscriptions/(\w+)/": "confirm_subscription",
    r"DELETE hooks/subscriptions/(\w+)/": "unsubscribe",
}


@dataclass
class Answer:
    status: int
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    cookies: list[str] = field(default_factory=list)


def require(condition: Any, field_name: str, complaint: str) -> None:
    if not condition:
        raise Rejected(400, {field_name: [complaint]})


def with_fees(cents: int) -> int:
    """A third in fees, and a fifth of that in tax. The fake's own figures."""
    return cents + cents // 3 + cents // 15


@dataclass
class Api:
    """One request. `data` is its query or its JSON."""

    market: Market
    data: Json

    def answer(self, method: str, path: str) -> Answer:
        for pattern, name in ROUTES.items():
            if match := re.fullmatch(pattern, f"{method} {path}"):
                return getattr(self, name)(*match.groups())
        raise Rejected(404, "Not found.")

    def me(self) -> Answer:
        return Answer(200, {"id": new_id(), "currency_code": self.market.currency})

    def create_study(self) -> Answer:
        data = self.data
        for name in ("name", "description", "external_study_url", "completion_codes"):
            require(data.get(name), name, "This field is required.")
        for name in ("total_available_places", "estimated_completion_time", "reward"):
            require(type(data.get(name)) is int and data[name] > 0, name, "A whole number is required.")
        require(
            data["reward"] >= 10 * data["estimated_completion_time"], "reward", "It is below 6.00 an hour."
        )
        require(data.get("prolific_id_option") == "url_parameters", "prolific_id_option", "Not a choice.")
        require(data.get("project") == self.market.project_id, "project", "No such project.")
        codes = data["completion_codes"]
        require(len({code["code"] for code in codes}) == len(codes), "completion_codes", "Codes must differ.")
        for code in codes:
            actions = {step["action"] for step in code["actions"]}
            require(code["code_type"] in CODE_TYPES, "code_type", "Not a choice.")
            require(not actions >= {"AUTOMATICALLY_APPROVE", "MANUALLY_REVIEW"}, "actions", "Choose one.")
        study_id = new_id()
        self.market.studies[study_id] = {**data, "id": study_id, "status": "UNPUBLISHED"}
        return Answer(201, self.read_study(study_id).body)

    def read_study(self, study_id: str) -> Answer:
        study = _found(self.market.studies, study_id)
        cost = with_fees(study["reward"]) * study["total_available_places"]
        return Answer(200, {**study, "total_cost": float(cost), "currency_code": self.market.currency})

    def change_study(self, study_id: str) -> Answer:
        study = _found(self.market.studies, study_id)
        if study["status"] != "UNPUBLISHED":
            require(self.data.keys() == {"total_available_places"}, "study", "It is published, and frozen.")
            added = self.data["total_available_places"] - study["total_available_places"]
            require(added >= 0, "total_available_places", "Places can only rise.")
            self.market.charge(with_fees(study["reward"]) * added)
            if added and study["status"] in ("AWAITING REVIEW", "COMPLETED"):
                study["status"] = "ACTIVE"
        study.update(self.data)
        return self.read_study(study_id)

    def delete_study(self, study_id: str) -> Answer:
        require(_found(self.market.studies, study_id)["status"] == "UNPUBLISHED", "study", "It is published.")
        del self.market.studies[study_id]
        return Answer(200, {})

    def transition(self, study_id: str) -> Answer:
        study = _found(self.market.studies, study_id)
        step = (study["status"], self.data.get("action", ""))
        require(step in TRANSITIONS, "action", f"Not possible while the study is {study['status']}.")
        if step[1] == "PUBLISH":
            self.market.charge(with_fees(study["reward"]) * study["total_available_places"])
        study["status"] = TRANSITIONS[step]
        return self.read_study(study_id)

    def list_submissions(self) -> Answer:
        study = _found(self.market.studies, self.data.get("study", ""))
        rows = [_listed(each) for each in self.market.submissions_to(study["id"])]
        # No order is promised unless one is asked for.
        return self._page(rows if self.data.get("ordering") == "started_at" else rows[::-1])

    def read_submission(self, submission_id: str) -> Answer:
        each = _found(self.market.submissions, submission_id)
        shared = {name: getattr(each, name) for name in ("id", "participant", "study_id", "status")}
        return Answer(
            200, {**shared, **_times(each), "entered_code": each.code, "bonus_payments": each.bonus_payments}
        )

    def approve(self) -> Answer:
        ids = self.data.get("submission_ids", [])
        require(0 < len(ids) <= 1000, "submission_ids", "Give from 1 to 1,000.")
        chosen = [_found(self.market.submissions, each) for each in ids]
        is_ready = all(each.status in ("AWAITING REVIEW", "APPROVED") for each in chosen)
        require(is_ready, "submission_ids", "Some do not await review.")
        for each in chosen:
            self.market.set_status(each, "APPROVED")
        return Answer(200, "The request to bulk approve has been made successfully.")

    def set_up_bonuses(self) -> Answer:
        study = _found(self.market.studies, self.data.get("study_id", ""))
        lines = self.data.get("csv_bonuses", "").split("\n")
        require(len(lines) <= 200, "csv_bonuses", "Give at most 200 lines.")
        people = {
            name: s.id for s in self.market.submissions_to(study["id"]) for name in (s.id, s.participant)
        }
        amounts: dict[str, int] = {}
        for line in lines:
            require(re.fullmatch(r"\w+,\d+(\.\d\d?)?", line), "csv_bonuses", "A line is <id>,<amount>.")
            whose, amount = line.split(",")
            require(whose in people, "csv_bonuses", f"{whose} did not take part.")
            amounts[people[whose]] = amounts.get(people[whose], 0) + int(Decimal(amount) * 100)
        cents, batch_id = sum(amounts.values()), new_id()
        self.market.batches[batch_id] = (amounts, with_fees(cents))
        costs = {"amount": cents, "fees": cents // 3, "vat": cents // 15, "total_amount": with_fees(cents)}
        return Answer(201, {"id": batch_id, "study": study["id"], **costs})

    def pay(self, batch_id: str) -> Answer:
        amounts, total = _found(self.market.batches, batch_id)
        self.market.charge(total)
        for submission_id, cents in amounts.items():
            self.market.submissions[submission_id].bonus_payments.append(cents)
        return Answer(202, "Bonus payments have been accepted.")

    def list_secrets(self) -> Answer:
        self._check_workspace()
        return Answer(200, {"results": [{"value": self.market.secret}] if self.market.secret else []})

    def make_secret(self) -> Answer:
        self._check_workspace()
        self.market.secret = secrets.token_urlsafe(24)
        return Answer(201, {"id": new_id(), "value": self.market.secret})

    def list_subscriptions(self) -> Answer:
        self._check_workspace()
        return self._page(list(self.market.subscriptions.values()))

    def subscribe(self) -> Answer:
        self._check_workspace()
        require(self.market.secret, "workspace_id", "The workspace has no secret.")
        host = urlsplit(self.data.get("target_url", "")).hostname
        require(host in ("127.0.0.1", "localhost"), "target_url", "The fake calls this machine only.")
        made = {**self.data, "id": new_id(), "is_enabled": False}
        self.market.subscriptions[made["id"]] = made
        return Answer(201, made, {"X-Hook-Secret": made["id"][::-1]})

    def confirm_subscription(self, subscription_id: str) -> Answer:
        subscription = _found(self.market.subscriptions, subscription_id)
        require(self.data.get("secret") == subscription_id[::-1], "secret", "It is not the one sent.")
        subscription["is_enabled"] = True
        return Answer(200, subscription)

    def unsubscribe(self, subscription_id: str) -> Answer:
        del self.market.subscriptions[_found(self.market.subscriptions, subscription_id)["id"]]
        return Answer(200, {})

    def _check_workspace(self) -> None:
        require(
            self.data.get("workspace_id") == self.market.workspace_id, "workspace_id", "No such workspace."
        )

    def _page(self, rows: list[Json]) -> Answer:
        number, size = int(self.data.get("page", 1)), min(int(self.data.get("page_size", 20)), MAX_PAGE_SIZE)
        if number < 1 or (number - 1) * size >= max(len(rows), 1):
            raise Rejected(404, "Invalid page.")
        following = f"?{urlencode({**self.data, 'page': number + 1})}" if number * size < len(rows) else None
        results = rows[(number - 1) * size : number * size]
        return Answer(200, {"results": results, "_links": {"next": {"href": following}}})


def _found(things: dict[str, Any], its_id: str) -> Any:
    if its_id not in things:
        raise Rejected(404, "Not found.")
    return things[its_id]


def _listed(submission: Submission) -> Json:
    return {
        "id": submission.id,
        "participant_id": submission.participant,
        "status": submission.status,
        "study_code": submission.code,
        "has_siblings": False,
        **_times(submission),
        "ip": "203.0.113.7",
        "strata": {"sex": "Female"},
    }


def _times(submission: Submission) -> Json:
    start = datetime.fromtimestamp(submission.started, UTC)
    end = None if submission.time_taken is None else start + timedelta(seconds=submission.time_taken)
    return {"started_at": start.isoformat(), "completed_at": end and end.isoformat()}
