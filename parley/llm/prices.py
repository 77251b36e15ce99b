"""List prices, read from litellm's bundled table without paying for its import."""

import functools
import json
from decimal import Decimal
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

TABLE = "litellm/model_prices_and_context_window_backup.json"


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: Decimal
    output: Decimal

    def cost(self, prompt_tokens: int | Decimal, completion_tokens: int) -> Decimal:
        return (self.input * prompt_tokens + self.output * completion_tokens) / 1_000_000


class CacheRates(NamedTuple):
    """What a token costs when it is read from the provider's cache or written to it, in plain tokens."""

    read: Decimal = Decimal(1)
    write: Decimal = Decimal(1)


def list_price(provider: str, model: str) -> Price | None:
    listed = _listed(provider, model)
    return listed[0] if listed else None


def cache_rates(provider: str, model: str) -> CacheRates:
    listed = _listed(provider, model)
    return listed[1] if listed else CacheRates()


def _listed(provider: str, model: str) -> tuple[Price, CacheRates] | None:
    return _table().get((provider, f"{provider}/{model}")) or _table().get((provider, model))


@functools.cache
def _table() -> dict[tuple[str, str], tuple[Price, CacheRates]]:
    table = Path(str(distribution("litellm").locate_file(TABLE)))
    entries = json.loads(table.read_bytes(), parse_float=Decimal)
    return {
        (entry.get("litellm_provider"), name): _read_entry(entry)
        for name, entry in entries.items()
        if "input_cost_per_token" in entry and "output_cost_per_token" in entry
    }


def _read_entry(entry: dict[str, Any]) -> tuple[Price, CacheRates]:
    plain = Decimal(entry["input_cost_per_token"])
    price = Price(plain * 1_000_000, Decimal(entry["output_cost_per_token"]) * 1_000_000)
    cached = (entry.get(f"cache_{use}_input_token_cost") or plain for use in ("read", "creation"))
    return price, CacheRates(*(Decimal(cost) / plain for cost in cached)) if plain else CacheRates()
