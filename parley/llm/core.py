"""The one door to litellm. Needs no Django set-up; `parley.llm.actions` adds budgets and the call log."""

import functools
import random
import time
from collections.abc import Callable
from dataclasses import replace

from parley.llm.calls import (
    Completion,
    Endpoint,
    Failure,
    Listener,
    LLMError,
    Message,
    Reply,
    Request,
    json_format,
    object_schema,
)
from parley.llm.wire import call_once, load_litellm, require_fit

__all__ = [
    "Completion",
    "Endpoint",
    "Failure",
    "LLMError",
    "Listener",
    "Message",
    "Reply",
    "Request",
    "call_once",
    "complete",
    "completion_for",
    "json_format",
    "load_litellm",
    "object_schema",
]

FIRST_RETRY_SECONDS = 0.5
# Limits by the minute ask for a wait of up to a minute. A longer one means a limit by the day.
LONGEST_WAIT_SECONDS = 90

Attempt = Callable[[Endpoint, Request], Reply]


def complete(
    endpoint: Endpoint,
    request: Request,
    attempt: Attempt | None = None,
    longest_wait: float = LONGEST_WAIT_SECONDS,
) -> Reply:
    """Call the model, and again up to `endpoint.retries` times after a transient failure."""
    require_fit(endpoint, request)
    attempt = functools.partial(_constrained_if_possible, attempt or call_once)
    for retry in range(endpoint.retries):
        try:
            return attempt(endpoint, request)
        except LLMError as error:
            if not error.is_transient or error.retry_after > longest_wait:
                raise
            asked_for = max(0, error.retry_after)
        # The global generator belongs to seeded negotiators.
        time.sleep(asked_for + FIRST_RETRY_SECONDS * 2**retry * random.SystemRandom().uniform(1, 1.5))
    return attempt(endpoint, request)


def completion_for(endpoint: Endpoint | str) -> Completion:
    """A completion function for an endpoint or a bare litellm model string."""
    return functools.partial(complete, Endpoint(endpoint) if isinstance(endpoint, str) else endpoint)


def _constrained_if_possible(attempt: Attempt, endpoint: Endpoint, request: Request) -> Reply:
    """A server that refuses a JSON schema is asked for JSON of any shape. The call log shows both."""
    try:
        return attempt(endpoint, request)
    except LLMError as error:
        has_schema = "json_schema" in (request.response_format or {})
        is_structured = request.tools and not endpoint.calls_tools and not request.response_format
        if error.failure != Failure.REFUSED or not (has_schema or is_structured):
            raise
    return attempt(endpoint, replace(request, response_format={"type": "json_object"}))
