"""What hard policies ask of one operand in one rule, and the nearest terms that give it to them."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice, product

from odrl.bargaining.issues import RuleKey, are_comparable, terms_by_operand
from odrl.bargaining.steps import gap, jaccard, measure, neighbours, with_labels, with_value
from odrl.checking import Limit, Limits
from odrl.checking.clauses import action_of, by_action, clauses_of
from odrl.checking.meaning import Convention, all_of, multipliers, rule_region
from odrl.checking.published import term_passes
from odrl.checking.regions import only, surely_meets, unite
from odrl.checking.strict import Test, bans_enough, bans_no_more, reaches, stays_within
from odrl.policies.model import Constraint, Rule, Value, all_rules, leaves, own_conditions
from odrl.policies.values import label, labels, position, quantity
from odrl.policies.vocabulary import DUTY_KINDS, MULTIPLIERS, includes

Group = tuple[Constraint, ...]
_MOST_CANDIDATES = 300
_MOST_REMEMBERED = 2_000
_EACH_OPERAND_ALONE = Convention(multiplies=False)


class Bounds:
    """A quick guide for choosing terms. Only the check of the whole policy says that one is lawful."""

    def __init__(self, limits: Limits, key: RuleKey, operand: str) -> None:
        self.operand = operand
        self._tests: list[Callable[[Group], bool]] = []
        self._hard_groups: list[Group] = []
        self._allowed: dict[Group, bool] = {}
        self._nearest: dict[Group, Group | None] = {}
        self.hard_terms: list[Constraint] = []
        for limit in limits:
            for rules in _governing(limit, key):
                self._add(limit, key, rules)

    def _add(self, limit: Limit, key: RuleKey, rules: tuple[Rule, ...]) -> None:
        groups = [terms_by_operand(rule).get(self.operand, ()) for rule in rules]
        self._hard_groups += filter(None, groups)
        self.hard_terms += [
            leaf
            for rule in rules
            for leaf in leaves(own_conditions(rule))
            if isinstance(leaf, Constraint) and leaf.operand == self.operand and leaf.values
        ]
        if limit.reading == "published":
            if hard := [term for group in groups for term in group]:
                self._tests.append(
                    lambda group: bool(group) and all(term_passes(*pair) for pair in product(hard, group))
                )
            return
        region = only(unite(rule_region(rule, _EACH_OPERAND_ALONE) for rule in rules), self.operand)
        if self.operand in MULTIPLIERS and all(map(multipliers, rules)):
            self._tests.append(lambda group: any(all_of(group) == all_of(hard) for hard in groups))
            return
        test: Test
        if key.kind == "prohibition":
            test = bans_enough if limit.role == "assigner" else bans_no_more
        else:
            test = stays_within if limit.role == "assigner" else reaches
        self._tests.append(lambda group: test(all_of(group), region))
        if test is stays_within:
            self._tests.append(lambda group: len(group) < 2 or surely_meets(all_of(group), region))

    def allow(self, group: Group) -> bool:
        if group not in self._allowed:
            if len(self._allowed) > _MOST_REMEMBERED:
                self._allowed.clear()
            self._allowed[group] = all(test(group) for test in self._tests)
        return self._allowed[group]

    def nearest(self, group: Group) -> Group | None:
        """The allowed terms that differ least from these, or None if none were found."""
        if group not in self._nearest:
            if len(self._nearest) > _MOST_REMEMBERED:
                self._nearest.clear()
            self._nearest[group] = next(filter(self.allow, self._candidates(group)), None)
        return self._nearest[group]

    def _candidates(self, group: Group) -> Iterator[Group]:
        yield group
        if len(group) > 1:
            yield from islice(product(*([term, *islice(self._variants(term), 12)] for term in group)), 400)
        for term in group:
            yield from ((variant,) for variant in self._variants(term))
        for term in group:
            # The same value under another operator: a point satisfies bounds that face opposite ways.
            if position(term):
                for operator in dict.fromkeys(["eq", *(hard.operator for hard in self.hard_terms)]):
                    turned = with_value(term, term.values[0], operator)
                    if position(turned):
                        yield from ((variant,) for variant in (turned, *self._variants(turned)))
        yield from self._hard_groups
        yield ()
        for hard in self._hard_groups:
            for term in hard:
                yield from ((variant,) for variant in self._variants(term))
                if position(term):
                    point = with_value(term, term.values[0], "eq")
                    yield from ((variant,) for variant in (point, *self._variants(point)))

    def _variants(self, term: Constraint) -> Iterator[Constraint]:
        """The term with other values, nearest first."""
        if here := position(term):
            edges = [
                value
                for hard in self.hard_terms
                if hard.unit == term.unit
                for value in hard.values
                if (found := quantity(value)) and found.scale == here.scale
            ]
            # Only a strict bound needs a value beside it, and the bound itself is as near as any.
            values = sorted(edges, key=lambda value: gap(measure(value), here))
            for edge in values:
                beside = neighbours(self.operand, edge)
                yield from (with_value(term, value) for value in (edge, *beside))
                # Two strict bounds that face each other need a whole step between them.
                for side, value in enumerate(beside):
                    yield with_value(term, neighbours(self.operand, value)[side])
            return
        yield from islice(self._label_variants(term), _MOST_CANDIDATES)

    def _label_variants(self, term: Constraint) -> Iterator[Constraint]:
        known: dict[str, Value] = {
            label(value): value for source in (term, *self.hard_terms) for value in source.values
        }
        own = labels(term)
        named = [labels(hard) for hard in self.hard_terms]
        named += [one & other for one, other in combinations(named, 2)]
        sets = [members for hard in named for members in (own & hard, own - hard, own | hard, hard)]
        sets += [members for name in known for members in (own | {name}, frozenset({name}))]
        single = term.operator in ("eq", "neq")
        ranked = sorted(
            dict.fromkeys(filter(None, sets)),
            key=lambda members: (single and len(members) > 1, -jaccard(own, members), len(members)),
        )
        for members in ranked:
            yield with_labels(term, (value for name, value in known.items() if name in members))
        for size in range(2, len(known) + 1):
            yield from (with_labels(term, values) for values in combinations(known.values(), size))

    def labels_like(self, term: Constraint) -> list[Value]:
        """The labels that the hard policy names in the same sense as this term."""
        return [value for hard in self.hard_terms if are_comparable(hard, term) for value in hard.values]


def _governing(limit: Limit, key: RuleKey) -> list[tuple[Rule, ...]]:
    """The hard rules that bear on this rule, with alternatives together."""
    hard = clauses_of(limit.hard, False)
    every = list(all_rules(hard.permissions + hard.prohibitions + hard.obligations))
    if limit.reading == "published":
        return [(rule,) for rule in every if (rule.kind, action_of(rule)) == (key.kind, key.action)]
    if key.kind in DUTY_KINDS:
        family = ("obligation", "duty") if key.kind in ("obligation", "duty") else (key.kind,)
        duties = [rule for rule in every if rule.kind in family and includes(action_of(rule), key.action)]
        # Of several duties for one action, each agreed one answers its own.
        return [tuple(duties)] if duties else []
    groups = by_action(hard.permissions if key.kind == "permission" else hard.prohibitions)
    limits_narrower = (key.kind == "permission") == (limit.role == "assigner")
    return [
        rules
        for action, rules in groups.items()
        if (includes(action, key.action) if limits_narrower else includes(key.action, action))
    ]
