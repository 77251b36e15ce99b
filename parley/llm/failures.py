"""What a provider's error means, and how long it asks us to wait."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from parley.llm.calls import Failure, LLMError
from parley.text import storable

MAX_ERROR_LENGTH = 500

# Providers give these causes a status that means something else, so their words decide.
SIGNS = {
    Failure.KEY: r"insufficient_quota|credit balance is too low",
    Failure.NO_TOOLS: r"does not support tools|tools param requires --jinja|--enable-auto-tool-choice",
    Failure.TOO_LONG: r"ContextWindowExceeded|exceeds the (available )?context|longer than the context",
    Failure.TIMEOUT: r"timed out",
}
STATUSES = {
    401: Failure.KEY,
    402: Failure.KEY,
    403: Failure.KEY,
    408: Failure.TIMEOUT,
    429: Failure.RATE_LIMIT,
}
REMEDIES = {
    Failure.NO_TOOLS: 'This model has no tool calls. Untick "calls tools" for it in the admin. ',
    Failure.TOO_LONG: "The prompt does not fit the model's context. ",
}


def read_error(error: Exception, key: str | None, sent: dict[str, Any]) -> LLMError:
    detail = str(error).partition("\nTraceback")[0]
    detail = detail.replace(key, "[key]") if key else detail
    failure = _failure_of(error)
    read = LLMError(failure, storable(REMEDIES.get(failure, "") + detail[:MAX_ERROR_LENGTH]), sent)
    read.retry_after = _retry_after(error)
    return read


def _failure_of(error: Exception) -> Failure:
    """litellm rewords errors, and reports some 4xx as a lost connection, so the causes are read too."""
    chain: list[BaseException] = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    words = " ".join(f"{link} {getattr(link, 'code', '')}" for link in chain)
    for failure, sign in SIGNS.items():
        if re.search(sign, words, re.IGNORECASE):
            return failure
    statuses = (getattr(link, "status_code", None) or 0 for link in reversed(chain))
    status = next((status for status in statuses if 400 <= status < 500), None)
    return STATUSES.get(status, Failure.REFUSED) if status else Failure.UNAVAILABLE


def _retry_after(error: Exception) -> float:
    """The header holds seconds or a date. Gemini says it in the body."""
    wait = (getattr(error, "litellm_response_headers", None) or {}).get("retry-after", "")
    if in_body := re.search(r'retryDelay\W+([\d.]+)s"', str(error)):
        wait = wait or in_body[1]
    with suppress(ValueError):
        return float(wait)
    with suppress(ValueError):
        return parsedate_to_datetime(wait).timestamp() - time.time()
    return 0
