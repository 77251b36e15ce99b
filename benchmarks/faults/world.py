"""The study, the fake model, the fake Prolific, and the people on both sides of them."""

import json
import re
import threading
import time
import traceback
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.db import DatabaseError, connection
from django.utils import timezone

from benchmarks.faults.bots import Bot, Dismissed
from benchmarks.faults.line import Line
from benchmarks.faults.outsiders import Connector, OutsideAgent
from benchmarks.faults.pages import take_study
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
STUDY = Path(__file__).with_name("study.yaml")
MODEL_TIMEOUT = 4


class World:
    def __init__(self, stack: Stack, provider: FakeProvider, prolific: FakeProlific, seed: int) -> None:
        self.stack, self.provider, self.prolific, self.seed = stack, provider, prolific, seed
        self.line = Line(stack.urls, seed)
        self.bots: list[Bot] = []
        self.submissions: dict[str, Submission] = {}
        self.crashes: list[str] = []
        self.ended_at = timezone.now()
        # What the provider would charge for, by the bot that asked, or else that the prompt names.
        self.billed: Counter[str] = Counter()
        self.model_status, self.model_delay = 200, 0.2
        self.recruiting_ended, self.dismissed = threading.Event(), threading.Event()
        self.threads: list[threading.Thread] = []
        self._numbers, self._lock = count(1), threading.Lock()
        provider.respond = self._answer

    def open_study(self) -> None:
        self.researcher = User.objects.create(username="researcher", is_staff=True, is_superuser=True)
        self.agent, self.connector = OutsideAgent(self.line, self.researcher), Connector(self.line)
        LanguageModel.objects.create(
            name="Fake",
            model="gpt-4o-mini",
            api_base=self.provider.api_base(),
            timeout=MODEL_TIMEOUT,
            retries=1,
            input_price=1,
            output_price=2,
        )
        self.study = import_study(STUDY.read_bytes(), STUDY.name, self.researcher)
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
        listing = recruiting.Listing(
            "Faults", "A study for bots.", self.study.capacity, minutes=10, reward=150
        )
        url = self.stack.urls[0] + self.study.get_absolute_url()
        recruiting.create_draft(recruitment_of(self.study), self.researcher, account, listing, url)
        self.recruitment = recruitment_of(self.study)
        terms = recruiting.quote(self.recruitment, self.researcher).terms
        recruiting.spend(self.recruitment, self.researcher, terms)
        self.recruitment = recruitment_of(self.study)

    def send_bots(self, at_once: int) -> None:
        self.threads = [threading.Thread(target=self._one_after_another, daemon=True) for _ in range(at_once)]
        self.threads.append(
            threading.Thread(target=self.connector.trade, args=[self.recruiting_ended], daemon=True)
        )
        threading.Thread(target=self.agent.play, args=[self.dismissed], daemon=True).start()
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
            bot = Bot(name, self.line, rng, self.dismissed)
            self.submissions[name] = submission
            self.bots.append(bot)
            try:
                take_study(bot, f"{link.path}?{link.query}")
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
        names = re.findall(r"(bot\d+) writes", prompt) or re.findall(r"bot\d+", prompt)
        with self._lock:
            self.billed[names[0]] += sum(tokens)
        text = "Hold firm."
        if "tools" not in body:
            asked = body["response_format"]["json_schema"]["schema"]["properties"]
            issues = asked.get("offer", {"properties": {}})["properties"]
            offer = {name: issue["enum"][0] for name, issue in issues.items()}
            text = json.dumps({"action": "offer", "offer": offer})
        return Answer(text, delay=self.model_delay, tokens=tokens)
