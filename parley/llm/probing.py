"""A first test of a model: whether it answers, and how."""

from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from parley.jobs.work import Claim
from parley.llm.actions import LoggedCompletion
from parley.llm.core import Failure, LLMError, Reply, Request, object_schema
from parley.llm.models import Budget, LanguageModel
from parley.llm.spec import ModelSpec
from parley.people.models import Ownership

TEST_SCOPE = "model-tests"
TEST_TOKEN_CAP = 1_000_000
REASONING_ROOM = 8000
TOOL = {
    "name": "report_ready",
    "description": "Report that you are ready.",
    "parameters": object_schema({"ready": {"type": "boolean"}}),
}
PROBE = Request(
    messages=[{"role": "user", "content": "Call the tool report_ready, with ready set to true."}],
    tools=[{"type": "function", "function": TOOL}],
    max_tokens=500,
    temperature=0.3,
    seed=0,
)


@dataclass(frozen=True)
class Verdict:
    text: str
    answers: bool = False
    reasons_in_text: bool = False
    # Settings of the model that would suit it better.
    advice: dict[str, Any] = field(default_factory=dict)


def probe(model: ModelSpec, owner_id: int | None, claim: Claim | None = None) -> Verdict:
    Budget.objects.get_or_create(scope=TEST_SCOPE, defaults={"max_tokens": TEST_TOKEN_CAP})
    once = model.model_copy(update={"retries": 0})
    ownership = Ownership(owner_id, TEST_SCOPE)
    try:
        reply = LoggedCompletion(once, ownership, "model test", claim, listener=lambda words: None)(PROBE)
    except LLMError as error:
        advice: dict[Failure, dict[str, Any]] = {
            Failure.NO_TOOLS: {"calls_tools": False},
            Failure.CUT_OFF: {"reasoning_tokens": max(model.reasoning_tokens, REASONING_ROOM)},
        }
        return Verdict(f"It did not answer. {error}", advice=advice.get(error.failure, {}))
    return _verdict_on(reply, model)


def record(model_id: int, verdict: str) -> None:
    stamped = f"{verdict} ({timezone.localtime():%d %b %Y, %H:%M})"
    LanguageModel.objects.filter(pk=model_id).update(last_test=stamped)


def _verdict_on(reply: Reply, model: ModelSpec) -> Verdict:
    advice: dict[str, Any] = {}
    if reply.has_written_calls:
        # Such a server cannot make the model call a tool, and a small model then only talks of doing so.
        findings = ['It answers, but its server does not read its tool calls. Untick "calls tools" for it.']
        advice["calls_tools"] = False
    elif any(call["function"]["name"] == TOOL["name"] for call in reply.tool_calls):
        findings = [
            f"It answers, and it {'calls tools' if model.calls_tools else 'acts by structured reply'}."
        ]
    elif model.calls_tools:
        findings = ['It answers, but it did not call the tool. Untick "calls tools" to let it draft and act.']
        advice["calls_tools"] = False
    else:
        findings = ["It answers, but it did not call the tool. It can chat, but not draft or act."]
    if reply.reasoning and not model.reasoning_tokens:
        findings.append('It reasons before it answers, so give it "room for reasoning".')
        advice["reasoning_tokens"] = REASONING_ROOM
    if reply.dropped:
        findings.append(f"It does not take these settings, which have no effect: {', '.join(reply.dropped)}.")
    return Verdict(" ".join(findings), True, reply.has_unmarked_reasoning, advice)
