"""The hard-policy check: the one predicate that guards the agent and grades its contracts."""

from functools import lru_cache
from typing import NamedTuple

from odrl.checking.published import published_violations
from odrl.checking.strict import strict_violations
from odrl.checking.violations import ROLES, Reading, Role, Violation
from odrl.policies.files import naming
from odrl.policies.limits import checkable
from odrl.policies.model import Document, Policy
from odrl.policies.reader import read_policy

__all__ = ["Limit", "Reading", "Role", "Violation", "count_hard_violations", "explain_hard_violations"]


class Limit(NamedTuple):
    """A hard policy, as one role reads it."""

    hard: Policy
    role: Role
    reading: Reading

    def violations(self, agreement: Policy) -> tuple[Violation, ...]:
        return _violations(self, agreement) if self.hard.rules else ()


Limits = tuple[Limit, ...]


def limits_of(hard: Document | Policy | None, role: Role | None, reading: Reading) -> Limits:
    """What an agreement must satisfy. With no role, that is the hard policy in both roles."""
    if role not in (*ROLES, None):
        raise ValueError(
            f'{role!r} is not a role. Give "assigner" (the provider) or "assignee" (the consumer).'
        )
    if reading not in ("strict", "published"):
        raise ValueError(f'{reading!r} is not a reading. Give "strict" or "published".')
    with naming("hard policy"):
        policy = read_policy(hard)
    roles = (role,) if role else ROLES if reading == "strict" else ROLES[:1]
    return tuple(Limit(policy, each, reading) for each in roles)


def violations(agreement: Policy, limits: Limits) -> list[Violation]:
    return [violation for limit in limits for violation in limit.violations(agreement)]


def is_lawful(agreement: Policy, limits: Limits) -> bool:
    return not any(limit.violations(agreement) for limit in limits)


def count_hard_violations(
    agreement: Document | Policy,
    hard: Document | Policy | None,
    role: Role | None = "assigner",
    reading: Reading = "strict",
) -> int:
    """How many of the hard policy's limits the agreement breaks. It is lawful at 0."""
    return len(_read_and_check(agreement, limits_of(hard, role, reading)))


def explain_hard_violations(
    agreement: Document | Policy,
    hard: Document | Policy | None,
    role: Role | None = "assigner",
    reading: Reading = "strict",
) -> list[str]:
    """One explanation for each violation that `count_hard_violations` counts."""
    return list(map(str, _read_and_check(agreement, limits_of(hard, role, reading))))


def _read_and_check(agreement: Document | Policy, limits: Limits) -> list[Violation]:
    with naming("hard policy"):
        checkable(limits[0].hard)
    with naming("agreement"):
        return violations(checkable(read_policy(agreement)), limits)


@lru_cache(maxsize=512)
def _violations(limit: Limit, agreement: Policy) -> tuple[Violation, ...]:
    if limit.reading == "published":
        return tuple(published_violations(agreement, limit.hard))
    return tuple(strict_violations(agreement, limit.hard, limit.role))
