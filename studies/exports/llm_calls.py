from collections.abc import Iterator

from parley.llm.models import LLMCall
from studies.exports.selection import Batch, Selection, calls_with, scope_part
from studies.exports.tables import Column, Row, Table

COLUMNS = [
    Column(
        "session", "text", "The negotiation that it was for.", lambda call: scope_part(call.scope, "session")
    ),
    Column(
        "group",
        "integer",
        "The group, for a shared call such as a mediator's. It counts as the first member's.",
        lambda call: scope_part(call.scope, "group"),
    ),
    Column("call", "integer", "Its number in the admin, which also shows what was sent.", "pk"),
    Column("at", "time", "When it was made.", "created_at"),
    Column("purpose", "text", "Who called, such as the partner or the assistant."),
    Column("model_name", "text", "The model's name on the site."),
    Column("litellm_model", "text", "The provider, and its name for the model."),
    Column("status", "text", f"One of: {', '.join(LLMCall.Status.values)}. A reserved call never returned."),
    Column("prompt_tokens", "integer", "Tokens sent. For a call that never returned, the most it could be."),
    Column("completion_tokens", "integer", "Tokens received, likewise."),
    Column("cost", "number", "US dollars. Empty if the model has no known price."),
    Column("latency_ms", "integer", "Milliseconds that it took."),
    Column("error", "text", "Why it failed."),
    Column("reply", "json", "The text and the tool calls that came back."),
    Column("first_word_ms", "integer", "Milliseconds until its first word, reasoning aside."),
    Column("is_fallback", "boolean", "1 if this model stood in for one that failed."),
    Column("dropped", "text", "Settings that the model did not take, such as temperature."),
]

# For a subject that has `calls`.
SPEND_COLUMNS = [
    Column("llm_calls", "integer", "Rows in llm_calls.csv.", lambda subject: len(subject.calls)),
    Column(
        "llm_calls_refused",
        "integer",
        "Those that were not sent, since a budget had run out.",
        lambda subject: sum(call.status == LLMCall.Status.OVER_BUDGET for call in subject.calls),
    ),
    Column(
        "llm_tokens",
        "integer",
        "Their tokens, sent and received.",
        lambda subject: sum(call.prompt_tokens + call.completion_tokens for call in subject.calls),
    ),
    Column(
        "llm_cost",
        "number",
        "Their known cost in US dollars.",
        lambda subject: sum(call.cost or 0 for call in subject.calls),
    ),
]


def _rows(batch: Batch) -> Iterator[Row]:
    for participant in batch.participants:
        for call in batch.calls[participant.pk]:
            yield Row(participant, call)


def _study_rows(selection: Selection) -> Iterator[Row]:
    return (Row(None, call) for call in calls_with(selection.call_ids[None]))


LLM_CALLS = Table("llm_calls", "One attempt to call a language model.", lambda _: COLUMNS, _rows, _study_rows)
