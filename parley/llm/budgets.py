"""Hard budgets: the most that a call could use is taken before it is made, and the rest given back."""

import json
from decimal import ROUND_UP, Decimal
from typing import NamedTuple

from django.db import transaction
from django.db.models import F

from parley.llm.core import Failure, LLMError, Request
from parley.llm.models import Budget
from parley.llm.spec import ModelSpec
from parley.llm.wire import as_sent
from parley.people.models import Ownership
from parley.people.scopes import enclosing

# Providers wrap the messages in a chat template, and add their own instructions for tools.
PROVIDER_OVERHEAD_TOKENS = 600
SMALLEST_COST = Decimal("1e-8")


class Usage(NamedTuple):
    prompt_tokens: int
    completion_tokens: int
    cost: Decimal | None

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def usage_of(
    model: ModelSpec, prompt_tokens: int, completion_tokens: int, cache_read: int = 0, cache_write: int = 0
) -> Usage:
    price, rates = model.price, model.cache_rates
    billed = prompt_tokens + cache_read * (rates.read - 1) + cache_write * (rates.write - 1)
    cost = price.cost(billed, completion_tokens).quantize(SMALLEST_COST, ROUND_UP) if price else None
    return Usage(prompt_tokens, completion_tokens, cost)


def largest_usage(model: ModelSpec, request: Request) -> Usage:
    """No tokenizer makes more than one token of a byte."""
    sent = as_sent(model.endpoint, request)
    prompt = sent.prompt_bytes + len(json.dumps(sent.response_format)) + PROVIDER_OVERHEAD_TOKENS
    return usage_of(model, prompt, sent.max_tokens, cache_write=prompt if model.cache_rates.write > 1 else 0)


def set_budget(ownership: Ownership, *, max_cost: Decimal | None, max_tokens: int | None) -> Budget:
    """Set or change a scope's caps. A budget counts from when it was first set."""
    caps = {"owner_id": ownership.owner_id, "max_cost": max_cost, "max_tokens": max_tokens}
    budget, _ = Budget.objects.get_or_create(scope=ownership.scope, defaults=caps)
    if any(getattr(budget, name) != value for name, value in caps.items()):
        Budget.objects.filter(pk=budget.pk).update(**caps)
        budget.refresh_from_db()
    return budget


@transaction.atomic(savepoint=False)
def reserve(model: ModelSpec, scope: str, usage: Usage) -> list[int] | LLMError:
    """Charge every enclosing budget under their locks, and return their ids, or why one cannot pay."""
    budgets = list(Budget.objects.filter(scope__in=enclosing(scope)).order_by("pk").select_for_update())
    if usage.cost is None and all(budget.max_tokens is None for budget in budgets):
        return LLMError(
            Failure.BUDGET,
            f'"{model.name}" has no known price, so its cost cannot be capped. '
            "Enter its prices in the admin, or give the budget a token cap.",
        )
    for budget in budgets:
        if budget.max_tokens is not None and budget.used_tokens + usage.tokens > budget.max_tokens:
            return LLMError(
                Failure.BUDGET, f"The cap of {budget.max_tokens:,} tokens for {budget} is reached."
            )
        if budget.max_cost is not None and budget.used_cost + (usage.cost or 0) > budget.max_cost:
            return LLMError(Failure.BUDGET, f"The cap of ${budget.max_cost:.2f} for {budget} is reached.")
    budget_ids = [budget.pk for budget in budgets]
    _charge(budget_ids, usage.tokens, usage.cost or Decimal(0))
    return budget_ids


@transaction.atomic(savepoint=False)
def settle(budget_ids: list[int], reserved: Usage, used: Usage) -> None:
    # An UPDATE alone would lock the rows in any order, and could deadlock with `reserve`.
    locked = Budget.objects.filter(pk__in=budget_ids).order_by("pk").select_for_update()
    difference = (used.cost or Decimal(0)) - (reserved.cost or 0)
    _charge([budget.pk for budget in locked], used.tokens - reserved.tokens, difference)


def _charge(budget_ids: list[int], tokens: int, cost: Decimal) -> None:
    Budget.objects.filter(pk__in=budget_ids).update(
        used_tokens=F("used_tokens") + tokens, used_cost=F("used_cost") + cost
    )
