"""Reading a large policy is cheap. Checking it is not, and bargaining checks it hundreds of times."""

from collections import Counter

from odrl.policies.model import (
    Condition,
    Constraint,
    Logical,
    Policy,
    PolicyError,
    all_conditions,
    all_rules,
    conjuncts,
    spread,
)

MAX_CHECKED_TERMS = 600
MAX_TERMS_ON_AN_OPERAND = 20
MAX_BARGAINED_TERMS = 100
MAX_BARGAINED_RULES = 30


def checkable(policy: Policy, most_terms: int = MAX_CHECKED_TERMS) -> Policy:
    """Raises `PolicyError` past a limit."""
    total = 0
    for rule in all_rules(spread(policy).rules):
        terms = list(conjuncts(all_conditions(rule)))
        total += sum(map(_size, terms)) * max(1, len(rule.actions))
        if total > most_terms:
            raise PolicyError(f"its rules have more than {most_terms} constraints. Split it up.")
        if len(terms) > MAX_TERMS_ON_AN_OPERAND:
            operands = Counter(term.operand for term in terms if isinstance(term, Constraint))
            for operand, count in operands.most_common(1):
                if count > MAX_TERMS_ON_AN_OPERAND:
                    raise PolicyError(
                        f'a rule has more than {MAX_TERMS_ON_AN_OPERAND} constraints on "{operand}". '
                        'Give a list of values, with "isAnyOf" or "isNoneOf".'
                    )
    return policy


def _size(condition: Condition) -> int:
    """An `or` of the values of one operand is a list, and counts as one term however long it is."""
    if not isinstance(condition, Logical):
        return 1
    plain = [member for member in condition.members if isinstance(member, Constraint)]
    if condition.connective == "or" and len(plain) == len(condition.members):
        return len({member.operand for member in plain})
    return sum(map(_size, condition.members))


def bargainable(policy: Policy) -> Policy:
    """Raises `PolicyError` past a limit. A rule counts once for each of its actions."""
    if sum(max(1, len(rule.actions)) for rule in all_rules(spread(policy).rules)) > MAX_BARGAINED_RULES:
        raise PolicyError(f"it has more than the {MAX_BARGAINED_RULES} rules that can be negotiated at once.")
    return checkable(policy, MAX_BARGAINED_TERMS)
