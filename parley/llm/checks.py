"""Checking a model in a role, on short cases with known answers.

A result is kept under a digest of the model's settings and one of the case. So a check resumes by itself,
and a changed model starts afresh.
"""

import hashlib
import json
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, Protocol

from django.conf import settings
from django.utils.module_loading import import_string

from parley.jobs.work import Claim
from parley.llm import budgets
from parley.llm.models import Budget, CheckedCase, LLMCall, ModelCheck
from parley.llm.spec import ModelSpec
from parley.people.models import Ownership
from parley.people.scopes import within

__all__ = ["Case", "CaseRun", "Measures", "RoleCheck", "Sampling"]

CHECK_SCOPE = "model-checks"
CHECK_BUDGET = {"max_cost": 5, "max_tokens": 5_000_000}
DEFAULT_SAMPLE, MAX_SAMPLE = 12, 200
# These change nothing in what a model answers.
INCIDENTAL = {
    "name",
    "api_key_env",
    "timeout",
    "retries",
    "input_price",
    "output_price",
    "streams",
    "fallback",
}

# Plain JSON: all that a role needs to play the case again.
Case = dict[str, Any]
# Each measure's observations: true or false for a rate, and otherwise numbers.
Measures = dict[str, list[Any]]


class CheckStopped(Exception):
    """A case says nothing about the model, for instance because its server is down. Nothing is kept of it."""


@dataclass(frozen=True)
class Sampling:
    size: int = DEFAULT_SAMPLE
    seed: int = 0
    # A parsed file of dialogues between people, for the roles that compare a model with them.
    dialogues: Any = None


@dataclass(frozen=True)
class CaseRun:
    """`model` is None for the rule-based stand-in. Calls and sessions go under `ownership`."""

    case: Case
    model: ModelSpec | None
    ownership: Ownership
    claim: Claim

    @property
    def calls(self) -> list[LLMCall]:
        return list(LLMCall.objects.filter(within(self.ownership.scope)).order_by("pk"))


class RoleCheck(Protocol):
    """Listed in PARLEY_MODEL_CHECKS. A larger sample must begin with the cases of a smaller one."""

    # What a case sends and receives, roughly.
    tokens: tuple[int, int]
    # What each measure means, in the order of the report.
    measures: dict[str, str]

    def cases(self, sampling: Sampling) -> list[Case]: ...

    def run(self, run: CaseRun) -> Measures: ...


class RoleCase(NamedTuple):
    role: str
    case: Case

    @property
    def digest(self) -> str:
        return _digest(self)


def role_check(role: str) -> RoleCheck:
    return import_string(settings.PARLEY_MODEL_CHECKS[role])()


def plan(roles: Iterable[str], sampling: Sampling) -> list[RoleCase]:
    return [RoleCase(role, case) for role in roles for case in role_check(role).cases(sampling)]


def planned_in(check: ModelCheck) -> list[RoleCase]:
    return [RoleCase(*entry) for entry in check.plan]


def digest_of(model: ModelSpec | None) -> str:
    return _digest(model and model.model_dump(mode="json", exclude=INCIDENTAL))


def results_of(model: ModelSpec | None, cases: list[RoleCase] | None = None) -> list[CheckedCase]:
    """Of these cases, or else of every case that the model has done."""
    results = CheckedCase.objects.filter(model_digest=digest_of(model))
    return list(results if cases is None else results.filter(case_digest__in=[one.digest for one in cases]))


def still_to_do(model: ModelSpec | None, cases: list[RoleCase]) -> list[RoleCase]:
    done = {result.case_digest for result in results_of(model, cases)}
    return [one for one in cases if one.digest not in done]


def forget(model: ModelSpec | None, roles: Iterable[str]) -> None:
    CheckedCase.objects.filter(model_digest=digest_of(model), role__in=roles).delete()


def estimate(model: ModelSpec, cases: list[RoleCase]) -> str:
    sizes = [role_check(one.role).tokens for one in cases]
    usage = budgets.usage_of(model, sum(size[0] for size in sizes), sum(size[1] for size in sizes))
    cost = "at an unknown price" if usage.cost is None else f"or ${max(usage.cost, Decimal(0)):.2f}"
    reasoning = ", and its reasoning on top" if model.reasoning_tokens else ""
    return f"{len(cases)} cases to run: about {usage.tokens:,} tokens, {cost}{reasoning}."


def run_case(model: ModelSpec | None, planned: RoleCase, owner_id: int | None, claim: Claim) -> None:
    """Play a case and keep its result, or raise `CheckStopped`. Call it outside any transaction."""
    Budget.objects.get_or_create(scope=CHECK_SCOPE, defaults=CHECK_BUDGET)
    alone = model and model.model_copy(update={"fallback": None})
    run = CaseRun(planned.case, alone, Ownership(owner_id, CHECK_SCOPE).below(f"case:{uuid.uuid4()}"), claim)
    measures = role_check(planned.role).run(run)
    if model:
        measures |= _spending(run.calls)
    with claim.writing():
        CheckedCase.objects.get_or_create(
            model_digest=digest_of(model),
            case_digest=planned.digest,
            defaults={"role": planned.role, "measures": measures},
        )


def _spending(calls: list[LLMCall]) -> Measures:
    if not calls:
        raise CheckStopped("No call was made. The prompt may not fit the model's context size.")
    if calls[-1].status != LLMCall.Status.ANSWERED and not (calls[-1].reply or {}).get("is_cut"):
        raise CheckStopped(f"The model did not answer. {calls[-1].error}")
    costs = [call.cost for call in calls if call.cost is not None]
    answered = [call for call in calls if call.status == LLMCall.Status.ANSWERED]
    return {
        "seconds_a_call": [(call.latency_ms or 0) / 1000 for call in answered],
        "dollars_a_case": [float(sum(costs))] if costs else [],
    }


def _digest(document: Any) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()
