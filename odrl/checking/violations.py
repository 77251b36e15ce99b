"""A breach of a hard policy, and its explanation."""

from typing import Literal, NamedTuple, TypeAlias

from odrl.checking.meaning import multipliers
from odrl.policies.model import Constraint, Rule, all_conditions, conjuncts, leaves, own_conditions
from odrl.policies.properties import unknown_in
from odrl.policies.sentences import describe_condition, describe_operand, describe_rule
from odrl.policies.values import is_decidable
from odrl.policies.vocabulary import MULTIPLIED, MULTIPLIERS, OPERATORS, RELATIONS

Role: TypeAlias = Literal["assigner", "assignee"]
Reading: TypeAlias = Literal["strict", "published"]
ROLES: tuple[Role, Role] = ("assigner", "assignee")

_CAUSES = {
    "missing": "the agreement lacks it",
    "grants_more": "the agreement grants more than the hard policy allows",
    "grants_less": "the agreement does not grant what is needed",
    "label_lacking": "the agreement lacks one of the required labels",
    "weaker_duty": "the agreed duty asks less than is required",
    "impossible_duty": "nothing is known to satisfy the agreed duty",
    "conditional_duty": "a constraint that the hard policy lacks can switch the duty off",
    "other_party": "the agreed duty concerns another party or asset",
    "void": 'a permission conflicts with a prohibition, and "conflict" is "invalid", so nothing is granted',
    "heavier_duty": "the agreed duty cannot be met within the hard policy",
    "bans_less": "the agreement prohibits less than is required",
    "bans_more": "the agreement prohibits more than can be borne",
    "still_granted": 'a permission overrides it, because "conflict" is "perm"',
    "off_limit": "the agreed value breaks the limit",
}

_UNREAD = {
    "unseen": "it takes in rules or terms that cannot be checked, through {}.",
    "unknown": "it has {}, which cannot be checked. That passes only if the hard policy has the same.",
    "undefined": "its @context does not give {} ODRL's meaning, so other readers ignore it.",
}


class Violation(NamedTuple):
    """`str()` explains it in words."""

    cause: str
    hard: tuple[Rule, ...]
    """The hard rule that is broken, or its alternatives."""
    agreed: tuple[Rule, ...] = ()
    operand: str | None = None
    """The operand to blame, where there is one. With no hard rule, what cannot be read."""

    @property
    def kind(self) -> str:
        return self.hard[0].kind if self.hard else "policy"

    @property
    def action(self) -> str:
        return (self.hard[0].actions[0].name or "") if self.hard else ""

    def __str__(self) -> str:
        if self.cause in _UNREAD:
            return "policy: " + _UNREAD[self.cause].format(self.operand)
        place = f'{self.kind} "{self.action}"' + (f", {self.operand}" if self.operand else "")
        text = f"{place}: {_CAUSES[self.cause]}. Hard policy: {self.quote(self.hard)}"
        if self.agreed:
            text += f" Agreement: {self.quote(self.agreed)}"
        return text + self._why_undecided()

    def _why_undecided(self) -> str:
        terms = (leaf for rule in self.hard + self.agreed for leaf in leaves(all_conditions(rule)))
        if self.operand in MULTIPLIED and any(map(multipliers, self.hard + self.agreed)):
            return ' "unitOfCount" and "timeInterval" multiply an amount, so they must match.'
        if not self.operand and (unknowns := [each for rule in self.hard for each in unknown_in(rule)]):
            return f' The hard rule has "{min(unknowns).name}", which the agreed one must have too.'
        for term in terms:
            if isinstance(term, Constraint) and term.operand == self.operand and not is_decidable(term):
                if term.operator not in OPERATORS:
                    return f' "{term.operator}" is not an ODRL operator, so only an identical term passes.'
                return f' This "{term.operator}" cannot be decided here, so only an identical term passes.'
        return ""

    def quote(self, rules: tuple[Rule, ...]) -> str:
        if not self.operand or len(rules) > 1 or self.operand.partition("'s ")[0] in RELATIONS:
            return " ".join(describe_rule(rule._replace(duties=())) for rule in rules[:5])
        operands = {self.operand, *(MULTIPLIERS if self.operand in MULTIPLIED else ())}
        clauses = [
            describe_condition(condition)
            for condition in conjuncts(own_conditions(rules[0]))
            if any(isinstance(leaf, Constraint) and leaf.operand in operands for leaf in leaves((condition,)))
        ]
        return (" and ".join(clauses) or f"{describe_operand(self.operand)} is not limited") + "."
