"""The contract that two openings leave to be filled in. It knows no hard policy."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from negotiation.domains.base import Outcome
from odrl.bargaining.alignment import with_bounds_like, with_duties_like
from odrl.bargaining.issues import RuleKey, are_comparable, laid_out, rules_of, terms_of
from odrl.bargaining.steps import measure
from odrl.checking.meaning import identity
from odrl.desk import wording
from odrl.desk.fields import Choice, Field, Labels
from odrl.desk.scales import SCALES
from odrl.outcomes.dimensions import Dimension, Option
from odrl.outcomes.space import ODRLOutcomeSpace
from odrl.policies.model import Constraint, Named, Policy, PolicyError, Rule, conjuncts, own_conditions
from odrl.policies.values import labels

MAX_ISSUES = 30
MAX_LABELS = 40


class Section(NamedTuple):
    """One rule: how its sentence opens, the clauses that cannot move, and the issues that can."""

    opening: str
    fixed: list[str]
    fields: list[Field]

    @property
    def sentence(self) -> str:
        return f"{self.opening} {', '.join(self.fixed)}".strip() + "."


class Contract:
    def __init__(
        self, provider: Policy, consumer: Policy, *, as_written: bool = False, may_be_fixed: bool = False
    ) -> None:
        """Unless `as_written`, the consumer's duties and bounds are first restated in the provider's way."""
        self._model = None if as_written else laid_out(provider)
        if self._model:
            consumer = with_duties_like(laid_out(consumer), self._model)
            consumer = with_bounds_like(consumer, self._model, facing=True)
        self.space = ODRLOutcomeSpace(provider, consumer, as_written=as_written)
        self._terms = terms_of(laid_out(provider))
        self._openings = self._parts(provider), self._parts(consumer)
        open_ = [dimension for dimension in self.space.dimensions if self._is_open(dimension)]
        if not (open_ or may_be_fixed):
            raise PolicyError("the two openings differ in nothing that can be negotiated. Change a term.")
        if len(open_) > MAX_ISSUES:
            raise PolicyError(f"the openings differ in {len(open_)} terms, and the desk takes {MAX_ISSUES}.")
        self.fields = list(map(self._field, _names(open_, names_penalty=not as_written), open_))

    def _parts(self, policy: Policy) -> dict[str, Constraint | Rule]:
        """Each term and rule, by the name of its dimension."""
        policy = with_duties_like(laid_out(policy), self._model) if self._model else laid_out(policy)
        terms = {str(issue): term for issue, term in terms_of(policy, self._terms).items()}
        return terms | {str(key): rule for key, rule in rules_of(policy).items()}

    def _ends(self, dimension: Dimension) -> tuple[Option, Option]:
        return self._openings[0].get(dimension.name), self._openings[1].get(dimension.name)

    def _is_open(self, dimension: Dimension) -> bool:
        ours, theirs = self._ends(dimension)
        if isinstance(ours, Constraint) and isinstance(theirs, Constraint) and are_comparable(ours, theirs):
            return labels(ours) != labels(theirs)
        return ours != theirs

    def _field(self, name: str, dimension: Dimension) -> Field:
        ours, theirs = self._ends(dimension)
        if isinstance(ours, Constraint) and isinstance(theirs, Constraint) and are_comparable(ours, theirs):
            if dimension.kind == "labels":
                if len(labels(ours) | labels(theirs)) > MAX_LABELS:
                    raise PolicyError(f"{name} has more than the {MAX_LABELS} labels that the desk takes.")
                return Labels(name, dimension, ours, theirs)
            scale = SCALES[measure(ours.values[0]).scale](name, dimension, ours, theirs)
            if scale.is_usable:
                return scale
        if dimension.kind == "rule":
            ours, theirs = dimension.options
        return Choice(name, dimension, (ours, theirs))

    def opening(self, role: int) -> Outcome:
        return {field.name: field.openings[role] for field in self.fields}

    def to_policy(self, outcome: Outcome) -> Policy:
        return self._with(
            {field.dimension.name: field.to_option(outcome[field.name]) for field in self.fields}
        )

    def _with(self, chosen: dict[str, Option]) -> Policy:
        """People type values that lie between the grid's levels, so each policy gets a grid of one point."""
        point = copy.copy(self.space)
        point.dimensions = tuple(
            replace(dimension, options=(chosen.get(dimension.name, dimension.options[dimension.provider]),))
            for dimension in self.space.dimensions
        )
        return point.to_policy((0,) * len(point.dimensions))

    def to_outcome(self, policy: Policy, otherwise: Outcome) -> Outcome:
        """The nearest outcome. It may break a hard policy that the policy kept."""
        parts = self._parts(policy)
        found = {field.name: field.from_option(parts.get(field.dimension.name)) for field in self.fields}
        return {name: otherwise[name] if value is None else value for name, value in found.items()}

    def sections(self, parties: Sequence[str]) -> list[Section]:
        """The whole contract. `parties` is what to call the provider and the consumer."""
        fullest = {field.dimension.name: next(filter(None, field.dimension.options)) for field in self.fields}
        policy = self._with(dict(fullest))
        rules = rules_of(policy)
        sections = []
        for key, rule in rules.items():
            fields = [field for field in self.fields if field.dimension.rule == key]
            moving = [fullest[field.dimension.name] for field in fields]
            fixed = [wording.fixed_clause(c) for c in conjuncts(own_conditions(rule)) if c not in moving]
            opening = opening_of(rule, policy, parties)
            if key.parent and not any(field.dimension.kind == "rule" for field in fields):
                opening += self._only_with(key.parent)
            sections.append(Section(opening, fixed, fields))
        if policy.conflict == "perm":
            sections.append(Section("A permission overrides a ban", [], []))
        return sections

    def fixed_sentences(self, parties: Sequence[str]) -> list[str]:
        """What every deal says besides its issues: whole rules, and the other rules' fixed clauses."""
        sentences = []
        for section in self.sections(parties):
            optional = [field.name for field in section.fields if field.dimension.kind == "rule"]
            if optional and section.fixed:
                sentences.append(f"If “{optional[0]}” is included: {section.sentence}")
            elif section.fixed or not section.fields:
                sentences.append(section.sentence)
        return sentences

    def _only_with(self, parent: RuleKey) -> str:
        for field in self.fields:
            if field.dimension.kind == "rule" and field.dimension.rule == parent:
                return f" (if “{field.name}” is included)"
        return self._only_with(parent.parent) if parent.parent else ""


def opening_of(rule: Rule, policy: Policy, parties: Sequence[str]) -> str:
    """Who may or must do what. A target is named only where the policy has several."""
    everywhere = [dict(each.relations) for each in (policy.shared, *rules_of(policy).values())]
    own = dict(policy.shared.relations) | dict(rule.relations)

    def all_named(relation: str) -> set[Named]:
        return {entity for relations in everywhere for entity in relations.get(relation, ())}

    assigners = {identity(party) for party in all_named("assigner")}
    falls_on_provider = any(identity(party) in assigners for party in own.get("assignee", ()))
    targets = own.get("target", ())
    target = "the data"
    if targets and (len(all_named("target")) > 1 or targets[0].refinements):
        target = wording.listed(map(_target_words, targets), "and")
    return wording.rule_opening(rule, parties[0 if falls_on_provider else 1], target)


def _target_words(target: Named) -> str:
    name = f"“{wording.short_name(target.name)}”" if target.name else "the collection"
    narrowed = ", ".join(map(wording.clause, target.refinements))
    return f"{name} ({narrowed})" if narrowed else name


def _names(dimensions: list[Dimension], *, names_penalty: bool) -> list[str]:
    rights = {d.rule for d in dimensions if d.operand and d.rule.kind == "permission"}
    seen: Counter[str] = Counter()
    names = []
    for dimension in dimensions:
        name = wording.issue_name(
            dimension, names_action=rights != {dimension.rule}, names_penalty=names_penalty
        )
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names
