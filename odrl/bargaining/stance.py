"""What one side does not bargain over: terms that must match, and rules that it never asked for."""

from collections import Counter
from collections.abc import Iterable

from odrl.bargaining.issues import (
    RuleKey,
    are_comparable,
    direction,
    edited,
    is_negotiable,
    keyed,
    laid_out,
    refinements_of,
    rules_of,
    terms_of,
    with_rules,
    with_terms,
)
from odrl.checking import Reading, Role
from odrl.checking.meaning import all_of, identity
from odrl.checking.unread import brings_unseen_rules
from odrl.policies.model import (
    Condition,
    Constraint,
    Extras,
    Named,
    Policy,
    Rule,
    conjuncts,
    leaves,
    own_conditions,
    spread,
)
from odrl.policies.properties import is_descriptive
from odrl.policies.values import position
from odrl.policies.vocabulary import DUTY_KINDS

_NO_RULE = Rule("")


class Stance:
    def __init__(self, opening: Policy, hard: Policy, role: Role | None, reading: Reading) -> None:
        self.opening = opening
        self.role = role
        self.rules = rules_of(opening)
        self.terms = terms_of(opening)
        hard = laid_out(hard)
        self.refining = refinements_of(opening, hard)
        self._bounds_are_points = reading == "published"
        self._in_full = rules_of(spread(opening))
        self._requested = _tally(self.rules) | _tally(rules_of(hard))
        self._priced = {
            _family(issue.rule) for issue in (*self.terms, *terms_of(hard)) if issue.operand == "payAmount"
        }

    def conform(self, offer: Policy) -> Policy:
        """The offer with what was not asked for struck, and what must match put back.

        It equals the offer just when nothing of that kind stands in the way of accepting it.
        """
        return self._with_comparable_terms(self.with_fixed_terms(self._without_unrequested(offer)))

    def with_fixed_terms(self, offer: Policy) -> Policy:
        """The offer with our targets, our parties and each term of ours that cannot be negotiated."""
        offer = edited(self._with_own_parties(offer), self._with_fixed_conditions)
        extras = _matched(offer.shared.extras, self.opening.shared.extras)
        if extras != offer.shared.extras:
            offer = offer._replace(shared=offer.shared._replace(extras=extras))
        own, theirs = self.opening.conflict, offer.conflict
        if (own and own != theirs) or (theirs == "perm" and self.role != "assignee"):
            offer = offer._replace(conflict=own)
        return offer

    def completed(self, offer: Policy) -> Policy:
        """The offer with those of our own rules and terms that it leaves out."""
        present = rules_of(offer)
        if not self.rules.keys() <= present.keys():
            shared = dict(offer.shared.relations)

            def missing(rules: tuple[Rule, ...], parent: RuleKey | None) -> tuple[Rule, ...]:
                return tuple(rule for key, rule in keyed(rules, parent) if key not in present)

            def with_duties(key: RuleKey, rule: Rule) -> Rule:
                return rule._replace(duties=rule.duties + missing(self.rules.get(key, _NO_RULE).duties, key))

            added = tuple(
                rule._replace(
                    relations=tuple(pair for pair in rule.relations if shared.get(pair[0]) != pair[1])
                )
                for rule in missing(spread(self.opening).rules, None)
            )
            offer = with_rules(edited(offer, with_duties), added)
        terms = terms_of(offer, self.terms)
        if self.terms.keys() <= terms.keys():
            return offer
        return with_terms(offer, self.terms | terms, self.refining)

    def signed(self, bid: Policy) -> Policy:
        """The bid as an offer of ours: under our identifier and our notes."""
        own = self.opening
        extras = [pair for pair in own.shared.extras if _is_annotation(pair[0])]
        extras += [pair for pair in bid.shared.extras if not _is_annotation(pair[0])]
        contexts = tuple(dict.fromkeys(bid.context + own.context))
        shared = bid.shared._replace(extras=tuple(sorted(extras)))
        return Policy(bid.rules, shared, "Offer", bid.conflict, contexts, coined=own.coined | bid.coined)

    def _without_unrequested(self, offer: Policy) -> Policy:
        present = rules_of(offer)
        if present.keys() <= self.rules.keys():
            return offer
        spare = self._requested - _tally(present.keys() & self.rules.keys())
        parties = dict(offer.shared.relations)

        def keep(key: RuleKey, rule: Rule) -> Rule | None:
            family = _family(key)
            if key in self.rules:
                return rule
            if not rule.actions:
                return None
            if key.kind == "prohibition" or self._is_harmless(key, parties | dict(rule.relations)):
                return rule
            if key.kind in DUTY_KINDS and key.action != "compensate":
                return rule if self._requested[family] else None
            # A second permission grants more, and a second payment costs more.
            spare[family] -= 1
            return rule if spare[family] >= 0 else None

        return edited(offer, keep)

    def _is_harmless(self, key: RuleKey, parties: dict[str, tuple[Named, ...]]) -> bool:
        if key.kind == "permission":
            return self.role == "assignee"
        assigners = {
            identity(party)
            for relations in (parties, *(dict(rule.relations) for rule in self._in_full.values()))
            for party in relations.get("assigner", ())
        }
        falls_on_assigner = any(identity(party) in assigners for party in parties.get("assignee", ()))
        return self.role == "assigner" and not falls_on_assigner

    def _with_own_parties(self, offer: Policy) -> Policy:
        """Puts back each target and party that we named. Those that only the rival names stay."""
        if not any(rule.relations for rule in self._in_full.values()):
            return offer
        shared = dict(offer.shared.relations)
        everywhere = dict(self.opening.shared.relations)
        wrong = set()
        for key, rule in rules_of(offer).items():
            theirs = ({} if key.parent else shared) | dict(rule.relations)
            ours = (
                dict(self._in_full[key].relations) if key in self.rules else {} if key.parent else everywhere
            )
            if key not in self.rules and key.kind != "permission":
                continue
            # A hard policy that names no target asks for a prohibition that names none.
            named = ours.keys() & theirs.keys() if key.kind == "prohibition" else ours.keys()
            wrong |= {name for name in named if _identities(ours[name]) != _identities(theirs.get(name, ()))}
        if not wrong:
            return offer

        def put_back(key: RuleKey, rule: Rule) -> Rule:
            relations = dict(rule.relations)
            own = dict(self.rules.get(key, _NO_RULE).relations)
            for name in wrong:
                if name in own:
                    relations[name] = own[name]
                elif name in everywhere and not key.parent:
                    if key in self.rules or key.kind == "permission":
                        relations.pop(name, None)
                elif name in shared and not key.parent:
                    relations.setdefault(name, shared[name])
            return rule._replace(relations=tuple(sorted(relations.items())))

        kept = {name: who for name, who in shared.items() if name not in wrong}
        kept |= {name: who for name, who in everywhere.items() if name in wrong}
        return edited(offer, put_back)._replace(
            shared=offer.shared._replace(relations=tuple(sorted(kept.items())))
        )

    def _with_fixed_conditions(self, key: RuleKey, rule: Rule) -> Rule:
        own = self.rules.get(key, _NO_RULE)
        if rule.extras or own.extras:
            rule = rule._replace(extras=_matched(rule.extras, own.extras))
        fixed = [term for term in conjuncts(own_conditions(own)) if not is_negotiable(term)]
        if not fixed:
            return rule
        offered = list(conjuncts(own_conditions(rule)))
        missing = [term for term in fixed if not any(_mean_the_same(term, other) for other in offered)]
        if not missing:
            return rule
        contested = _subjects(missing)

        def restored(theirs: tuple[Condition, ...], ours: tuple[Condition, ...]) -> tuple[Condition, ...]:
            kept = tuple(
                term
                for term in conjuncts(theirs)
                if is_negotiable(term) or term in fixed or contested.isdisjoint(_subjects([term]))
            )
            return kept + tuple(term for term in conjuncts(ours) if term in missing)

        [action] = rule.actions
        action = action._replace(refinements=restored(action.refinements, own.actions[0].refinements))
        return rule._replace(actions=(action,), constraints=restored(rule.constraints, own.constraints))

    def _with_comparable_terms(self, offer: Policy) -> Policy:
        offered = terms_of(offer, self.terms)
        terms = {}
        for issue, term in offered.items():
            own = self.terms.get(issue)
            if own is None:
                is_new_price = issue.operand == "payAmount" and _family(issue.rule) not in self._priced
                if is_new_price and self.role != "assigner":
                    continue
            elif not are_comparable(own, term):
                term = own
            elif position(own) and direction(own) * direction(term) < 0 and not self._bounds_are_points:
                # An assignee's "at least" states a need, which the assigner's "at most" can meet.
                if self.role is None:
                    term = term._replace(operator="eq")
                elif self.role == "assigner" or issue.rule.kind == "prohibition":
                    term = term._replace(operator=own.operator)
            terms[issue] = term
        return offer if terms == offered else with_terms(offer, terms)


def _family(key: RuleKey) -> tuple[str, str]:
    return "duty" if key.kind in DUTY_KINDS else key.kind, key.action


def _tally(keys: Iterable[RuleKey]) -> Counter[tuple[str, str]]:
    return Counter(map(_family, keys))


def _is_annotation(key: str) -> bool:
    return is_descriptive(key) and key != "profile"


def _matched(theirs: Extras, ours: Extras) -> Extras:
    kept = {key: text for key, text in theirs if not brings_unseen_rules(key, text)}
    kept |= {key: text for key, text in ours if not _is_annotation(key) and text != "[]"}
    return tuple(sorted(kept.items()))


def _identities(entities: tuple[Named, ...]) -> list[tuple[str, object]]:
    return [(identity(entity), all_of(entity.refinements)) for entity in sorted(entities, key=identity)]


def _mean_the_same(one: Condition, other: Condition) -> bool:
    return one == other or all_of((one,)) == all_of((other,))


def _subjects(conditions: list[Condition]) -> set[str]:
    return {leaf.operand for leaf in leaves(tuple(conditions)) if isinstance(leaf, Constraint)}
