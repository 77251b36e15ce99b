"""What one role's hard policy makes of a contract. All of it is private to that role."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

from negotiation.domains.base import Outcome
from odrl.bargaining.issues import is_negotiable, laid_out, rules_of
from odrl.checking import limits_of, violations
from odrl.checking.violations import ROLES, Violation
from odrl.desk import wording
from odrl.desk.contract import Contract, Section, opening_of
from odrl.desk.fields import Field, FieldLimit
from odrl.outcomes.space import LawfulGrid
from odrl.policies.model import Constraint, Policy, PolicyError, all_conditions, conjuncts, leaves


class Side:
    def __init__(self, contract: Contract, role: int, hard: Policy) -> None:
        self.contract, self.hard, self.odrl_role = contract, hard, ROLES[role]
        self.parties = ("you", "they") if role == 0 else ("they", "you")
        self._role = role
        self._policy = limits_of(hard, self.odrl_role, "strict")
        opening = contract.opening(role)
        self._start = self.nearest_lawful(opening) or opening

    def require_an_offer(self) -> None:
        if found := self._violations(self._start):
            raise PolicyError(
                f"the {('provider', 'consumer')[self._role]} could make no offer: its hard policy rules out "
                f"everything between the two openings. Change an opening or the hard policy. {found[0]}"
            )

    def utility(self, outcome: Outcome) -> float:
        fields = self.contract.fields
        return sum(field.worth(self._role, outcome[field.name]) for field in fields) / len(fields)

    def allows(self, outcome: Outcome) -> bool:
        return not self._violations(outcome)

    def _violations(self, outcome: Outcome) -> list[Violation]:
        return violations(self.contract.to_policy(outcome), self._policy)

    def nearest_lawful(self, outcome: Outcome) -> Outcome | None:
        if self.allows(outcome):
            return outcome
        space = self.contract.space
        grid = LawfulGrid.of(space, self.hard, self.odrl_role)
        levels = grid.nearest(space.to_outcome(self.contract.to_policy(outcome)))
        near = levels and self.contract.to_outcome(space.to_policy(levels), outcome)
        return near if near and self.allows(near) else None

    @cached_property
    def best(self) -> Outcome:
        """The opening, or where that breaks the hard policy, the best that the limits leave."""
        if self._start == self.contract.opening(self._role):
            return self._start
        best = {
            field.name: max(self.limits[field.name].options, key=partial(field.worth, self._role))
            for field in self.contract.fields
        }
        return best if self.allows(best) else self._start

    @cached_property
    def limits(self) -> dict[str, FieldLimit]:
        """Each issue's limit while the rest is as in a lawful offer. Only `allows` judges a whole offer."""
        hard_terms = [
            leaf
            for rule in rules_of(laid_out(self.hard)).values()
            for leaf in leaves(all_conditions(rule))
            if isinstance(leaf, Constraint)
        ]
        return {
            field.name: field.limit(
                partial(self._allows_value, field),
                self._start[field.name],
                [term for term in hard_terms if term.operand == field.dimension.operand],
            )
            for field in self.contract.fields
        }

    def _allows_value(self, field: Field, value: Any) -> bool:
        return value != [] and self.allows(self._start | {field.name: value})

    def breaches(self, outcome: Outcome) -> list[str]:
        """In the words of the limits, and in the check's own where no single issue is to blame."""
        found = self._violations(outcome)
        operands = {violation.operand for violation in found}
        blamed = [
            field
            for field in (self.contract.fields if found else ())
            if not self.limits[field.name].allows(outcome[field.name])
            and (field.dimension.kind == "rule" or not operands.isdisjoint({None, field.dimension.operand}))
        ]
        explained = {None, *(field.dimension.operand for field in blamed)} if blamed else set()
        rest = [wording.capitalized(str(each)) for each in found if each.operand not in explained]
        return [*map(self._limit_sentence, blamed), *rest]

    def _limit_sentence(self, field: Field) -> str:
        words = self.limits[field.name].words
        return f"{field.name} {words if words.startswith('must') else f'must be {words}'}."

    @cached_property
    def hard_limits(self) -> list[str]:
        limited = [field for field in self.contract.fields if self.limits[field.name].words]
        return [*map(self._limit_sentence, limited), *self._other_hard_rules()]

    def _other_hard_rules(self) -> Iterator[str]:
        """The rules that a limit on each issue does not tell in full, such as alternatives."""
        hard = laid_out(self.hard)
        rules = rules_of(hard)
        counts = Counter((key.kind, key.action, key.parent) for key in rules)
        for key, rule in rules.items():
            conditions = list(conjuncts(all_conditions(rule)))
            is_alternative = counts[key.kind, key.action, key.parent] > 1
            if is_alternative or not conditions or not all(map(is_negotiable, conditions)):
                sentence = Section(opening_of(rule, hard, self.parties), wording.clauses(rule), []).sentence
                source = "One alternative in your policy" if is_alternative else "Your policy says"
                yield f"{source}: {sentence}"
