"""Those who call Parley from other machines: an outside agent, and a dataspace partner."""

import os
import threading
from itertools import count

import httpx
from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, connection

from benchmarks.faults.bots import Json
from benchmarks.faults.line import Line
from negotiation.models import Agent
from odrl.dataspace.actions.beginning import request_dataset
from odrl.dataspace.actions.datasets import set_policies
from odrl.dataspace.actions.partners import give_new_token
from odrl.dataspace.models import Dataset, Decider, Partner
from odrl.policies.model import Rule
from odrl.scenarios import bundled_scenarios, load_scenario
from parley.commands import Refused

AGENT, IMAGE = "outsider", "urn:example:image"
PARTNER_TOKEN_VARIABLE = "FAULTS_PARTNER_TOKEN"
# In this one the consumer accepts, so that every kind of message is sent.
SCENARIO, ROUNDS = "court-rulings", 3
SECONDS_BETWEEN_CONTRACTS = 12


class OutsideAgent:
    """It never gives way, and keeps nothing but what it was told."""

    def __init__(self, line: Line, owner: User) -> None:
        self.line, self.acknowledged, self._numbers = line, list[str](), count(1)
        token = Agent(name=AGENT, owner=owner).renew_token()
        self.http = line.client(headers={"Authorization": f"Bearer {token}"})

    def play(self, dismissed: threading.Event) -> None:
        while not dismissed.is_set():
            api = f"{self.line.any_url()}/api/v1"
            try:
                for session in self.http.get(f"{api}/turns?wait=5").raise_for_status().json()["sessions"]:
                    move = self._move_in(session)
                    if self.http.post(f"{api}/sessions/{session['id']}/moves", json=move).is_success:
                        self.acknowledged.append(move["text"])
            except httpx.HTTPError:
                dismissed.wait(0.5)

    def _move_in(self, session: Json) -> Json:
        best = {
            issue["name"]: max(zip(issue["payoffs"], issue["options"], strict=True))[1]
            for issue in session["issues"]
        }
        text = f"{AGENT} says {next(self._numbers)}"
        return {"seen": session["seen"], "kind": "offer", "offer": best, "text": text}


def mirrored(text: str) -> str:
    """With Parley's name and its image's exchanged."""
    parts = text.split(settings.DATASPACE_ID)
    return IMAGE.join(part.replace(IMAGE, settings.DATASPACE_ID) for part in parts)


class Connector:
    """Parley trades with its own image, so that each fault hits both sides."""

    def __init__(self, line: Line) -> None:
        self.url, self.begun = line.open_relay(mirrored), list[str]()
        self.last_refusal = ""
        self.partner = Partner(uid=IMAGE, url=self.url, token_variable=PARTNER_TOKEN_VARIABLE)
        os.environ[PARTNER_TOKEN_VARIABLE] = give_new_token(self.partner)
        self._dataset("provider").save()

    def trade(self, ended: threading.Event) -> None:
        wanted = self._dataset("consumer")
        while not ended.wait(SECONDS_BETWEEN_CONTRACTS):
            try:
                self.begun.append(str(request_dataset(wanted, self.url).pk))
            except (Refused, DatabaseError) as error:
                self.last_refusal = str(error)
            connection.close()

    def _dataset(self, side: str) -> Dataset:
        scenario, provider = load_scenario(bundled_scenarios()[SCENARIO]), self.partner
        dataset = Dataset(
            uid="urn:example:data",
            provider=provider if side == "consumer" else None,
            decider=Decider.BAMBON,
            rounds=ROUNDS,
        )
        policies = (getattr(scenario, name) for name in (side, f"hard_{side}"))
        set_policies(dataset, *(policy._replace(shared=Rule("policy")) for policy in policies))
        return dataset
