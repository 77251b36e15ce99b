"""Ask a model for a JSON reply, check it, and have it repaired once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from string import Template
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from mediation.prompts import bundled_prompts, has_few_calls
from parley.documents import explain
from parley.llm.core import (
    Completion,
    Endpoint,
    Failure,
    LLMError,
    Message,
    Request,
    completion_for,
    json_format,
)
from parley.llm.reply_text import json_object_in

__all__ = ["build_client"]

RULE_BASED = "rule-based"
MAX_REPLY_TOKENS = 1500
SEEDS = 2**31

Answer = TypeVar("Answer", bound=BaseModel)
Rating = Annotated[float, Field(ge=1, le=5)]


class CallFailed(Exception):
    """One call gave nothing usable. The run records it and goes on."""


@dataclass(frozen=True)
class Client:
    """A model in one role. `name` goes into the run's record.

    With `constrained`, a server that can is made to keep each reply to its schema. A conversation that is too
    long for the model is shortened only if there is an `on_shortened` to flag it.
    """

    name: str
    completion: Completion
    prompts: Mapping[str, str] = field(default_factory=bundled_prompts, repr=False)
    constrained: bool = False
    on_shortened: Callable[[], None] | None = field(default=None, repr=False)

    @property
    def makes_few_calls(self) -> bool:
        return has_few_calls(self.prompts)

    def fill(self, prompt: str, values: Mapping[str, object]) -> str:
        return Template(self.prompts[prompt]).substitute(values)

    def ask(
        self,
        prompt: str,
        values: Mapping[str, object],
        schema: type[Answer],
        seed: int,
        check: Callable[[Answer], None] = lambda answer: None,
        shape: dict[str, Any] | None = None,
    ) -> Answer:
        """`check` raises ValueError to refuse an answer. `shape` is a narrower JSON schema than `schema`'s.

        A bad key or a spent budget would fail every later call too, so that `LLMError` is passed on.
        """
        shape = shape or schema.model_json_schema()
        response_format = json_format(shape) if self.constrained else {"type": "json_object"}
        repair: list[Message] = []
        for _ in ("first try", "repair"):
            request = Request(repair, MAX_REPLY_TOKENS, response_format=response_format, seed=seed)
            content = self._call(prompt, values, request)
            try:
                answer = schema.model_validate(json_object_in(content))
                check(answer)
            except ValueError as error:
                problem = explain(error) if isinstance(error, ValidationError) else f"{error}."
            else:
                return answer
            repair = [
                {"role": "assistant", "content": content.strip() or "(nothing)"},
                {"role": "user", "content": self.fill("repair", {"problem": problem})},
            ]
        raise CallFailed(f"{prompt}: the reply was still invalid after one repair. {problem}")

    def _call(self, prompt: str, values: Mapping[str, object], request: Request) -> str:
        """A prompt that is too long loses the older half of its conversation, and never its brief."""
        asked = {"role": "user", "content": self.fill(prompt, values)}
        try:
            return self.completion(replace(request, messages=[asked, *request.messages])).content
        except LLMError as error:
            turns = str(values.get("conversation", "")).split("\n")
            if error.failure == Failure.TOO_LONG and len(turns) > 1 and self.on_shortened:
                self.on_shortened()
                later = "\n".join(turns[len(turns) // 2 :])
                return self._call(prompt, {**values, "conversation": later}, request)
            if error.failure in (Failure.KEY, Failure.BUDGET):
                raise
            raise CallFailed(f"{prompt}: {error.failure}. {error}") from error


def build_client(model: str | Endpoint | None = None, *, few_calls: bool = False) -> Client | None:
    """A client for a litellm model string or an endpoint. No model, or "rule-based", gives None."""
    endpoint = model if isinstance(model, Endpoint) else Endpoint(model or RULE_BASED)
    if endpoint.model in ("", RULE_BASED):
        return None
    return Client(
        endpoint.model, completion_for(endpoint), bundled_prompts(few_calls=few_calls), constrained=True
    )


def name_of(client: Client | None) -> str:
    return client.name if client else RULE_BASED
