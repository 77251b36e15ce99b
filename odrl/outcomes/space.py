"""The grid of contracts between two openings. It may hold 10^16 outcomes, and never lists them."""

import math
from functools import lru_cache
from random import Random
from typing import TypeAlias

from odrl.bargaining.alignment import with_bounds_like, with_duties_like
from odrl.bargaining.issues import (
    Issue,
    RuleKey,
    edited,
    laid_out,
    refinements_of,
    rules_of,
    terms_of,
    with_terms,
)
from odrl.bargaining.repair import Guard
from odrl.bargaining.stance import Stance
from odrl.checking import Reading, Role, limits_of, violations
from odrl.outcomes.dimensions import Dimension, term_dimension
from odrl.policies.model import Constraint, Document, Policy, Rule
from odrl.policies.reader import read_policy
from odrl.policies.writer import write_policy

Outcome: TypeAlias = tuple[int, ...]


class ODRLOutcomeSpace:
    """Built from the two openings alone, so it tells neither side of the other's hard policy.

    An outcome has one index for each of `dimensions`. What cannot be negotiated is in every outcome,
    as the provider wrote it.
    """

    def __init__(
        self,
        provider: Document | Policy,
        consumer: Document | Policy,
        levels: int = 41,
        *,
        as_written: bool = False,
    ) -> None:
        """Unless `as_written`, the consumer's duties and bounds are first restated in the provider's way."""
        if levels < 2:
            raise ValueError(f"levels is {levels}. Give 2 or more.")
        ours, theirs = laid_out(read_policy(provider)), laid_out(read_policy(consumer))
        self._model = None if as_written else ours
        theirs = self._restated(theirs)
        stance = Stance(ours, Policy(), "assigner", "strict")
        self._frame = stance.signed(stance.completed(stance.with_fixed_terms(theirs)))
        self._refining = refinements_of(ours, theirs)
        self._like = terms_of(ours)
        our_rules, their_rules = rules_of(ours), rules_of(theirs)
        their_terms = terms_of(theirs, self._like)
        self._constant = {}
        found: dict[Issue | RuleKey, Dimension] = {}
        for key, rule in rules_of(self._frame).items():
            is_shared = (key in our_rules) == (key in their_rules)
            if not is_shared and (not key.parent or (key.parent in our_rules and key.parent in their_rules)):
                options = (rule, None) if key in our_rules else (None, rule)
                found[key] = Dimension(str(key), "rule", key, None, options, 0, 1)
            for issue, term in (their_terms | self._like).items():
                if issue.rule == key and is_shared:
                    found[issue] = term_dimension(
                        str(issue), key, self._like.get(issue), their_terms.get(issue), levels
                    )
                elif issue.rule == key:
                    self._constant[issue] = term
        self._subjects = tuple(found)
        self.dimensions = tuple(found.values())

    def _restated(self, policy: Policy) -> Policy:
        if self._model is None:
            return policy
        return with_bounds_like(with_duties_like(policy, self._model), self._model, facing=False)

    @property
    def cardinality(self) -> int:
        return math.prod(len(dimension.options) for dimension in self.dimensions)

    def opening(self, role: Role) -> Outcome:
        """Where a side opens, which is its best outcome."""
        return tuple(d.provider if role == "assigner" else d.consumer for d in self.dimensions)

    def utility(self, outcome: Outcome, role: Role) -> float:
        """The mean over the dimensions of the outcome's similarity to that side's opening."""
        parts = [
            d.similarity(*levels)
            for d, *levels in zip(self.dimensions, outcome, self.opening(role), strict=True)
        ]
        return sum(parts) / len(parts) if parts else 1.0

    def sample(self, rng: Random) -> Outcome:
        return tuple(rng.randrange(len(dimension.options)) for dimension in self.dimensions)

    def validate(self, outcome: Outcome) -> None:
        if len(outcome) != len(self.dimensions) or not all(
            level in range(len(dimension.options))
            for dimension, level in zip(self.dimensions, outcome, strict=True)
        ):
            raise ValueError(f"{outcome!r} is not an outcome. Give one index for each dimension's options.")

    def to_policy(self, outcome: Outcome) -> Policy:
        self.validate(outcome)
        terms, left_out = dict(self._constant), set()
        for subject, dimension, level in zip(self._subjects, self.dimensions, outcome, strict=True):
            option = dimension.options[level]
            if isinstance(subject, Issue) and isinstance(option, Constraint):
                terms[subject] = option
            elif option is None and dimension.kind == "rule":
                left_out.add(subject)
        policy = with_terms(self._frame, terms, self._refining)
        return edited(policy, lambda key, rule: None if key in left_out else rule) if left_out else policy

    def to_odrl(self, outcome: Outcome, agreed: bool = False) -> Document:
        """The outcome as an `odrl:Offer`, or as an `odrl:Agreement`."""
        return write_policy(self.to_policy(outcome)._replace(type="Agreement" if agreed else "Offer"))

    def to_outcome(self, offer: Document | Policy) -> Outcome:
        """Snaps an offer to the grid. The result may break a hard policy that the offer kept."""
        policy = self._restated(laid_out(read_policy(offer)))
        terms, rules = terms_of(policy, self._like), rules_of(policy)
        offered: list[Constraint | Rule | None] = [
            terms.get(subject) if isinstance(subject, Issue) else rules.get(subject)
            for subject in self._subjects
        ]
        return tuple(
            dimension.snap(option) for dimension, option in zip(self.dimensions, offered, strict=True)
        )


class LawfulGrid:
    """The part of a grid that one or more hard policies allow."""

    _MOST_TRIALS = 400

    def __init__(self, space: ODRLOutcomeSpace, guard: Guard) -> None:
        self.space, self._guard = space, guard
        self._levels: dict[int, list[int]] = {}
        # Agents repeat their offers.
        self._allows = lru_cache(maxsize=256)(lambda outcome: guard.allows(space.to_policy(outcome)))

    @classmethod
    def of(
        cls,
        space: ODRLOutcomeSpace,
        hard_policy: Document | Policy | None,
        role: Role,
        reading: Reading = "strict",
    ) -> "LawfulGrid":
        return cls(space, Guard(limits_of(hard_policy, role, reading)))

    @classmethod
    def of_both(
        cls,
        space: ODRLOutcomeSpace,
        hard_provider: Document | Policy | None,
        hard_consumer: Document | Policy | None,
        reading: Reading = "strict",
    ) -> "LawfulGrid":
        """What both sides may sign. It holds both hard policies, so no agent may be given it."""
        limits = limits_of(hard_provider, "assigner", reading) + limits_of(hard_consumer, "assignee", reading)
        return cls(space, Guard(limits))

    def allows(self, outcome: Outcome) -> bool:
        return self._allows(tuple(outcome))

    def breaches(self, outcome: Outcome) -> list[str]:
        return list(map(str, violations(self.space.to_policy(outcome), self._guard.limits)))

    def levels(self, index: int) -> list[int]:
        """The levels of one dimension that the hard policies allow, taken alone."""
        if index not in self._levels:
            dimension = self.space.dimensions[index]
            bounds = dimension.operand and self._guard.bounds(dimension.rule, dimension.operand)
            self._levels[index] = [
                level
                for level, term in enumerate(dimension.options)
                if not bounds or bounds.allow((term,) if isinstance(term, Constraint) else ())
            ]
        return self._levels[index]

    def nearest(self, outcome: Outcome) -> Outcome | None:
        """The outcome itself if it is lawful, else a lawful one near it, or None if none was found."""
        if self.allows(outcome):
            return outcome
        clipped = tuple(
            self._ranked(index, level, self.levels(index))[0] for index, level in enumerate(outcome)
        )
        return self._climb(clipped) or self._climb(outcome)

    def _ranked(self, index: int, level: int, levels: list[int]) -> list[int]:
        dimension = self.space.dimensions[index]
        return sorted(levels, key=lambda other: -dimension.similarity(level, other)) or [level]

    def _climb(self, outcome: Outcome) -> Outcome | None:
        """Mends what no dimension shows alone, such as a range or a missing rule, one change at a time."""
        trials = 0
        while found := violations(self.space.to_policy(outcome), self._guard.limits):
            blamed = {violation.operand for violation in found}
            changes = (
                (*outcome[:index], level, *outcome[index + 1 :])
                for index, dimension in enumerate(self.space.dimensions)
                if dimension.operand is None or not blamed.isdisjoint({None, dimension.operand})
                for level in self._ranked(index, outcome[index], list(range(len(dimension.options))))[1:]
            )
            for outcome_tried in changes:
                trials += 1
                if trials > self._MOST_TRIALS:
                    return None
                if len(violations(self.space.to_policy(outcome_tried), self._guard.limits)) < len(found):
                    break
            else:
                return None
            outcome = outcome_tried
        return outcome
