"""The study, the fake model, the fake Prolific, and the people on both sides of them."""

import json
import re
import threading
import time
import traceback
from collections import Counter
from contextlib import suppress
from itertools import count
from random import Random
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.db import DatabaseError, connection

from benchmarks.faults.bots import Bot, Dismissed
from benchmarks.faults.stack import Stack
from parley.commands import Refused
from parley.llm.models import LanguageModel
from studies.actions.copying import import_study
from studies.actions.publishing import publish
from studies.prolific.actions import batching, paying, recruiting
from studies.prolific.actions.access import recruitment_of
from studies.prolific.client import ProlificError
from studies.prolific.fake.market import Submission
from studies.prolific.fake.server import FakeProlific
from studies.prolific.models import Account, Batch
from tests.fake_provider import Answer, FakeProvider

TOKEN_VARIABLE = "PROLIFIC_FAKE_TOKEN"
PLACES = 2000
# Low enough that most who chat reach it.
TOKENS_EACH = 30_000
MODEL_TIMEOUT = 4


class World:
    def __init__(self, stack: Stack, provider: FakeProvider, prolific: FakeProlific, seed: int) -> None:
        self.stack, self.provider, self.prolific, self.seed = stack, provider, prolific, seed
        self.bots: list[Bot] = []
        self.submissions: dict[str, Submission] = {}
        self.crashes: list[str] = []
        # What the provider would charge for, by the bot that each prompt names.
        self.billed: Counter[str] = Counter()
        self.model_status, self.model_delay = 200, 0.2
        self.recruiting_ended, self.dismissed = threading.Event(), threading.Event()
        self.threads: list[threading.Thread] = []
        self._numbers, self._lock = count(1), threading.Lock()
        provider.respond = self._answer

    def open_study(self) -> None:
        self.researcher = User.objects.create(username="researcher", is_staff=True, is_superuser=True)
        model = LanguageModel.objects.create(
            name="Fake",
            model="gpt-4o-mini",
            api_base=self.provider.api_base(),
            timeout=MODEL_TIMEOUT,
            retries=1,
            input_price=1,
            output_price=2,
        )
        document = _study(model.name, self.seed)
        self.study = import_study(json.dumps(document).encode(), "faults.yaml", self.researcher)
        publish(self.study, self.researcher)
        self.study.refresh_from_db()
        market = self.prolific.market
        account = Account.objects.create(
            name="Fake",
            token_variable=TOKEN_VARIABLE,
            workspace_id=market.workspace_id,
            project_id=market.project_id,
            currency=market.currency,
            rehearsal_port=self.prolific.server_port,
        )
        listing = recruiting.Listing("Faults", "A study for bots.", PLACES, minutes=10, reward=150)
        url = self.stack.urls[0] + self.study.get_absolute_url()
        recruiting.create_draft(recruitment_of(self.study), self.researcher, account, listing, url)
        self.recruitment = recruitment_of(self.study)
        terms = recruiting.quote(self.recruitment, self.researcher).terms
        recruiting.spend(self.recruitment, self.researcher, terms)
        self.recruitment = recruitment_of(self.study)

    def send_bots(self, at_once: int) -> None:
        self.threads = [threading.Thread(target=self._one_after_another, daemon=True) for _ in range(at_once)]
        for thread in self.threads:
            thread.start()

    def exchanges_since(self, moment: float) -> int:
        return sum(sent >= moment for bot in list(self.bots) for sent, _ in list(bot.told.exchanges))

    def pay(self, at_most: int | None = None) -> bool:
        """As a researcher who double-clicks. Says whether a payment was confirmed."""
        try:
            quoted = self.recruitment.batches.filter(state=Batch.State.QUOTED)
            if not quoted.exists():
                unpaid = batching.bonuses_of(self.recruitment).filter(item=None, paid_at=None)
                payable = [bonus.pk for bonus in unpaid if not batching.obstacle_to(bonus, self.recruitment)]
                if not payable:
                    return False
                batching.prepare(self.recruitment, self.researcher, dict.fromkeys(payable[:at_most], 0))
            terms = paying.terms_of(list(quoted))
            paying.confirm(self.recruitment, self.researcher, terms)
            with suppress(Refused):
                paying.confirm(self.recruitment, self.researcher, terms)
        except (Refused, ProlificError, DatabaseError):
            time.sleep(1)
            return False
        finally:
            connection.close()
        return True

    def _one_after_another(self) -> None:
        market = self.prolific.market
        while not self.recruiting_ended.is_set():
            with self.prolific.lock:
                name, submission = (
                    f"bot{next(self._numbers):04}",
                    market.take_place(self.recruitment.remote_id),
                )
            link = urlsplit(market.link_for(submission))
            rng = Random(f"{self.seed}:{name}")
            bot = Bot(name, f"{link.path}?{link.query}", self.stack.urls, rng, self.dismissed)
            self.submissions[name] = submission
            self.bots.append(bot)
            try:
                bot.take_study()
            except Dismissed:
                return
            except Exception as error:
                self.crashes.append(f"{name} could not go on while {bot.doing}: {error!r}")
                traceback.print_exc()
                return
            finally:
                bot.http.close()
            with self.prolific.lock:
                market.complete(submission, bot.told.completion_code or "")

    def _answer(self, body: dict[str, Any]) -> Answer:
        if self.model_status != 200:
            return Answer("The model is down.", status=self.model_status)
        prompt = json.dumps(body["messages"])
        tokens = (len(prompt) + len(json.dumps(body.get("tools")))) * 3 // 4, 50
        with self._lock:
            self.billed[re.findall(r"bot\d{4}", prompt)[0]] += sum(tokens)
        text = "Hold firm."
        if "tools" not in body:
            asked = body["response_format"]["json_schema"]["schema"]["properties"]
            issues = asked.get("offer", {"properties": {}})["properties"]
            offer = {name: issue["enum"][0] for name, issue in issues.items()}
            text = json.dumps({"action": "offer", "offer": offer})
        return Answer(text, delay=self.model_delay, tokens=tokens)


def _study(model: str, seed: int) -> dict[str, Any]:
    remarks = {"name": "remarks", "kind": "text", "text": "Any remarks?"}
    return {
        "format_version": 1,
        "running": {"slug": "faults", "capacity": PLACES},
        "title": "Faults",
        "rules": {"seed": seed, "participant_max_tokens": TOKENS_EACH},
        # With no clock, nothing but Parley's recovery can end a round that is stuck.
        "defaults": {
            "scenario": "job-offer",
            "n_steps": 6,
            "time_limit": None,
            "assistant": "helper",
            "assistant_starts_on": True,
        },
        "factors": [
            {
                "name": "rival",
                "levels": [{"name": key, "changes": {"partner": key}} for key in ("firm", "model")],
            }
        ],
        "steps": [
            {"name": "consent", "kind": "consent", "title": "Consent", "text": "May we?"},
            {"name": "bonus", "kind": "bonus", "title": "Bonus", "options": {"floor_cents": 30}},
            {"name": "rounds", "kind": "rounds", "title": "Round", "options": {"rounds": 2}},
            {"name": "closing", "kind": "survey", "title": "Closing", "items": [remarks]},
        ],
        "materials": {
            "partner": {
                "firm": {"name": "Boulware", "strategy": "Boulware"},
                "model": {"name": "Model", "strategy": "LLM", "model": model, "prompt": "Negotiate."},
            },
            "assistant": {"helper": {"name": "Helper", "model": model, "warn_below_reserved": False}},
        },
    }
