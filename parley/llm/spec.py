"""A named model as sessions, runs and study versions freeze it."""

from decimal import Decimal

from pydantic import BaseModel, ConfigDict, field_validator

from parley.environment import is_own_secret
from parley.llm.core import Endpoint
from parley.llm.prices import Price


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

    @field_validator("api_key_env")
    @classmethod
    def not_our_secret(cls, variable: str) -> str:
        if is_own_secret(variable):
            raise ValueError(f"{variable} is reserved for Parley's own secrets. Use another variable.")
        return variable

    @property
    def endpoint(self) -> Endpoint:
        name = f"{self.provider}/{self.model}"
        return Endpoint(name, self.api_base, self.api_key_env, self.timeout, self.retries)

    @property
    def price(self) -> Price | None:
        if self.input_price is None or self.output_price is None:
            return None
        return Price(self.input_price, self.output_price)
