"""A stand-in for a model that answers every mediation prompt validly, and alike for alike requests."""

import json
import re
import threading
from random import Random

from mediation.llm import Client
from mediation.prompts import bundled_prompts
from parley.llm.core import Reply
from tests.fake_provider import Answer

DIMENSIONS = (
    "shared_goals",
    "common_understanding",
    "agreement_on_terms",
    "tone_and_willingness",
    "shared_decision_making",
    "overall",
)


def task_of(messages):
    return re.search(r"^# Task: (.+)$", messages[0]["content"], re.MULTILINE)[1]


def reply_to(messages, seed):
    prompt = messages[0]["content"]
    rng = Random(f"{prompt}{seed}")
    options = {}
    listing = prompt.partition("Topics (id: name)")[2].partition("\n\n")[0]
    for block in listing.split("\n- ")[1:]:
        options[block.partition(":")[0]] = re.findall(r"^    ([\w-]+):", block, re.MULTILINE)
    two_topics = rng.sample(list(options), min(2, len(options)))

    def rating():
        return round(rng.uniform(1, 5), 1)

    def scores(topics):
        return {t: {d: round(rng.uniform(0.2, 1), 2) for d in DIMENSIONS} for t in topics}

    match task_of(messages):
        case "think":
            # Like a real model's, the thoughts give the brief away.
            brief = prompt.partition("# Your private brief\n")[2].partition("\n")[0]
            return {"thoughts": [f"Remember: {brief[:80]}", f"Idea {rng.randrange(1000)}."]}
        case "think and rate":
            thoughts = reply_to([{"content": prompt.replace("think and rate", "think")}], seed)
            return thoughts | {"ratings": [rating(), rating()]}
        case "agreement of each pair":
            pairs = re.findall(r"^Pair (\d+):.*\n((?:- .*\n)+)", prompt, re.MULTILINE)
            topics = {number: re.findall(r"^- ([\w-]+),", lines, re.MULTILINE) for number, lines in pairs}
            return {"pairs": {number: scores(topics[number]) for number in topics}}
        case "rate the urge to speak":
            return {"ratings": [rating() for _ in range(int(re.search(r"these (\d+) unspoken", prompt)[1]))]}
        case "speak" | "intervene":
            positions = {topic: rng.choice(options[topic]) for topic in two_topics}
            return {"text": f"Remark {rng.randrange(1000)}.", "topics": two_topics, "positions": positions}
        case "vote":
            return {"accept": True}
        case "decide whether to speak":
            return {"reason": "A summary may help.", "speak": rng.random() < 0.2}
        case "diagnose":
            return {"diagnosis": "They are anchored.", "rating": 4.5 if rng.random() < 0.2 else 2}
        case "plan":
            strategies = ("facilitative", "evaluative", "problem-solving")
            return {"candidates": [{"strategy": name, "plan": f"Be {name}."} for name in strategies]}
        case "rate a plan":
            return {"rating": rating()}
        case "opening stances":
            return {"stances": {topic: f"Wants {rng.randrange(1000)}." for topic in options}}
        case "stances":
            return {"stances": {topic: f"Now wants {rng.randrange(1000)}." for topic in two_topics}}
        case "agreement":
            topics = re.search(r"^Topics to score: (.+)$", prompt, re.MULTILINE)[1].split(", ")
            return {"scores": scores(topics)}
        case "rate the intervention":
            ratings = {"perception": 4, "emotion": None, "cognition": 3, "communication": -1}
            return {"targets": two_topics, **ratings}


def answer(body, **options):
    """For the fake provider's `respond`."""
    return Answer(json.dumps(reply_to(body["messages"], body.get("seed"))), **options)


class FakeModel:
    """The same replies with no HTTP. `override(task, request)` may give another reply, or raise."""

    def __init__(self, override=lambda task, request: None, name="fake", few_calls=False):
        self.override = override
        self.requests = []
        self.lock = threading.Lock()
        self.client = Client(name, self, bundled_prompts(few_calls=few_calls))

    def __call__(self, request):
        with self.lock:
            self.requests.append(request)
        reply = self.override(task_of(request.messages), request)
        if reply is None:
            reply = reply_to(request.messages, request.seed)
        return Reply(reply if isinstance(reply, str) else json.dumps(reply))

    @property
    def tasks(self):
        return [task_of(request.messages) for request in self.requests]
