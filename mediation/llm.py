"""Ask a model for a JSON reply, check it, and have it repaired once."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from string import Template
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, ValidationError

from mediation.prompts import bundled_prompts
from parley.documents import explain, read_json
from parley.llm.core import Completion, Endpoint, Failure, LLMError, Message, Request, completion_for

RULE_BASED = "rule-based"
MAX_REPLY_TOKENS = 1500
SEEDS = 2**31

Answer = TypeVar("Answer", bound=BaseModel)
Rating = Annotated[float, Field(ge=1, le=5)]


class CallFailed(Exception):
    """One call gave nothing usable. The run records it and goes on."""


@dataclass(frozen=True)
class Client:
    """A model in one role. `name` goes into the run's record."""

    name: str
    completion: Completion
    prompts: Mapping[str, str] = field(default_factory=bundled_prompts, repr=False)

    def fill(self, prompt: str, values: Mapping[str, object]) -> str:
        return Template(self.prompts[prompt]).substitute(values)

    def ask(
        self,
        prompt: str,
        values: Mapping[str, object],
        schema: type[Answer],
        seed: int,
        check: Callable[[Answer], None] = lambda answer: None,
    ) -> Answer:
        """`check` raises ValueError to refuse an answer.

        A bad key or a spent budget would fail every later call too, so that `LLMError` is passed on.
        """
        messages: list[Message] = [{"role": "user", "content": self.fill(prompt, values)}]
        for _ in ("first try", "repair"):
            content = self._call(prompt, messages, seed)
            try:
                answer = schema.model_validate(_json_object_in(content))
                check(answer)
            except ValueError as error:
                problem = explain(error) if isinstance(error, ValidationError) else f"{error}."
            else:
                return answer
            messages = [
                *messages,
                {"role": "assistant", "content": content.strip() or "(nothing)"},
                {"role": "user", "content": self.fill("repair", {"problem": problem})},
            ]
        raise CallFailed(f"{prompt}: the reply was still invalid after one repair. {problem}")

    def _call(self, prompt: str, messages: list[Message], seed: int) -> str:
        request = Request(messages, MAX_REPLY_TOKENS, response_format={"type": "json_object"}, seed=seed)
        try:
            return self.completion(request).content
        except LLMError as error:
            if error.failure in (Failure.KEY, Failure.BUDGET):
                raise
            raise CallFailed(f"{prompt}: {error.failure}. {error}") from error


def build_client(model: str | Endpoint | None = None) -> Client | None:
    """A client for a litellm model string or an endpoint. No model, or "rule-based", gives None."""
    endpoint = model if isinstance(model, Endpoint) else Endpoint(model or RULE_BASED)
    return None if endpoint.model in ("", RULE_BASED) else Client(endpoint.model, completion_for(endpoint))


def name_of(client: Client | None) -> str:
    return client.name if client else RULE_BASED


def _json_object_in(content: str) -> object:
    """Models wrap JSON in a code fence or a sentence, whatever they are told."""
    try:
        found = json.JSONDecoder(strict=False).raw_decode(content, content.index("{"))[0]
        # Escapes can spell a NUL or half a character, which reading a run's file would refuse.
        return read_json(json.dumps(found), "The reply")
    except (ValueError, RecursionError):
        raise ValueError("It holds no complete, readable JSON object") from None
