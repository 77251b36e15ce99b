"""List prices, read from litellm's bundled table without paying for its import."""

import functools
import json
from decimal import Decimal
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

TABLE = "litellm/model_prices_and_context_window_backup.json"


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: Decimal
    output: Decimal

    def cost(self, prompt_tokens: int, completion_tokens: int) -> Decimal:
        return (self.input * prompt_tokens + self.output * completion_tokens) / 1_000_000


def list_price(provider: str, model: str) -> Price | None:
    prices = _table()
    return prices.get((provider, f"{provider}/{model}")) or prices.get((provider, model))


@functools.cache
def _table() -> dict[tuple[str, str], Price]:
    table = Path(str(distribution("litellm").locate_file(TABLE)))
    entries = json.loads(table.read_bytes(), parse_float=Decimal)
    return {
        (entry.get("litellm_provider"), name): Price(
            Decimal(entry["input_cost_per_token"]) * 1_000_000,
            Decimal(entry["output_cost_per_token"]) * 1_000_000,
        )
        for name, entry in entries.items()
        if "input_cost_per_token" in entry and "output_cost_per_token" in entry
    }
