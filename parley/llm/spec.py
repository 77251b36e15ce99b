"""A named model as sessions, runs and study versions freeze it."""

from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, field_validator, model_serializer

from parley.environment import is_own_secret
from parley.llm.core import Endpoint
from parley.llm.prices import CacheRates, Price, cache_rates

__all__ = ["ModelSpec"]

# Any other field is written only where it differs from its default, so that a stored spec keeps its digest.
ALWAYS_WRITTEN = {
    *("name", "provider", "model", "api_base", "api_key_env"),
    *("timeout", "retries", "input_price", "output_price"),
}


class ModelSpec(BaseModel):
    """It says where keys are sent, so build it with `LanguageModel.freeze`, never from an upload."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    provider: str
    model: str
    api_base: str = ""
    api_key_env: str = ""
    timeout: float = 60
    retries: int = 2
    input_price: Decimal | None = None
    output_price: Decimal | None = None
    api_version: str = ""
    base_model: str = ""
    reasoning_effort: str = ""
    reasoning_tokens: int = 0
    context_tokens: int | None = None
    calls_tools: bool = True
    streams: bool = False
    # How Parley words the state of a negotiation and the form of a reply. See `LanguageModel.PromptVersion`.
    prompt_version: Literal[1, 2] = 1
    fallback: "ModelSpec | None" = None

    @model_serializer(mode="wrap")
    def without_later_defaults(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {
            name: value
            for name, value in write(self).items()
            if name in ALWAYS_WRITTEN or value != ModelSpec.model_fields[name].default
        }

    @field_validator("api_key_env")
    @classmethod
    def not_our_secret(cls, variable: str) -> str:
        if is_own_secret(variable):
            raise ValueError(f"{variable} is reserved for Parley's own secrets. Use another variable.")
        return variable

    @property
    def endpoint(self) -> Endpoint:
        shared: dict[str, Any] = {
            name: value for name, value in self if name in Endpoint.__dataclass_fields__
        }
        shared["model"] = f"{self.provider}/{self.model}"
        return Endpoint(**shared)

    @property
    def cache_rates(self) -> CacheRates:
        return cache_rates(self.provider, self.base_model or self.model)

    @property
    def price(self) -> Price | None:
        if self.input_price is None or self.output_price is None:
            return None
        return Price(self.input_price, self.output_price)
