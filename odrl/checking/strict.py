"""The strict reading: a rule is a set of uses, and what is lawful depends on its kind and on the role."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from odrl.checking.clauses import Clauses, Form, action_of, by_action, clauses_of
from odrl.checking.meaning import Convention, identity, rule_region
from odrl.checking.parties import strangers
from odrl.checking.regions import (
    Region,
    covers,
    is_disjoint,
    only,
    operands,
    satisfied_by,
    subtract,
    surely_meets,
    unite,
)
from odrl.checking.unread import unread_violations
from odrl.checking.violations import Role, Violation
from odrl.policies.model import Constraint, Policy, Rule, all_rules, leaves, own_conditions
from odrl.policies.vocabulary import SCALE_OF_OPERAND, Inclusions, includes, overlap

Rules = tuple[Rule, ...]
Test = Callable[[Region, Region], bool]


def stays_within(agreed: Region, hard: Region) -> bool:
    return covers(satisfied_by(agreed, hard), agreed)


def reaches(agreed: Region, hard: Region) -> bool:
    return surely_meets(agreed, satisfied_by(agreed, hard))


def bans_enough(agreed: Region, hard: Region) -> bool:
    return covers(agreed, hard)


def bans_no_more(agreed: Region, hard: Region) -> bool:
    return covers(hard, agreed)


def strict_violations(agreement: Policy, hard: Policy, role: Role) -> list[Violation]:
    found = [*unread_violations(agreement, hard), *_in_each_reading(agreement, hard, role)]
    return list(dict.fromkeys(found))


def _in_each_reading(agreement: Policy, hard: Policy, role: Role) -> list[Violation]:
    """Where readers differ, the agreement must be lawful for each."""
    found = _violations(agreement, hard, role, widest=role == "assigner")
    shared = agreement.shared
    if role == "assigner" and not found and clauses_of(hard, True) != clauses_of(hard, False):
        # A hard rule's own target may replace the policy's, which allows less than having both.
        found = _violations(agreement, hard, role, widest=False)
    if not found and (shared.constraints or shared.duties):
        # ODRL puts a constraint or a duty on a rule. Some readers ignore one that stands on the policy.
        ignoring = [shared._replace(constraints=(), duties=())]
        ignoring += [shared._replace(constraints=()), shared._replace(duties=())]
        for rest in dict.fromkeys(each for each in ignoring if each != shared):
            found = found or _in_each_reading(agreement._replace(shared=rest), hard, role)
    return found


def _violations(agreement: Policy, hard: Policy, role: Role, widest: bool) -> list[Violation]:
    agreed, limits = clauses_of(agreement, widest), clauses_of(hard, widest)
    found: list[Violation] = []
    # What an agreement declares about its own actions may count against it, and never for it.
    for inclusions in dict.fromkeys([limits.inclusions | agreed.inclusions, limits.inclusions]):
        for convention in _conventions(agreed.forms | limits.forms):
            check = _Check(agreed, limits, agreement.conflict, convention, inclusions)
            found += check.for_assigner() if role == "assigner" else check.for_assignee()
    return found


@lru_cache(maxsize=256)
def _conventions(forms: frozenset[Form]) -> list[Convention]:
    """Where dates meet times of day, or months meet days, a term must be lawful however that is read."""
    exact = {(form.operand, form.scale) for form in forms if not form.is_loose}
    mixed = {form.scale for form in forms if form.is_loose and (form.operand, form.scale) in exact}
    codes = frozenset(
        {form.operand for form in forms if form.scale == "number" and (form.operand, "label") in exact}
        - {form.operand for form in forms if form.is_bound or form.operand in SCALE_OF_OPERAND}
    )
    return [
        Convention(whole_days, long_months, codes)
        for whole_days in ((True, False) if "instant" in mixed else (True,))
        for long_months in ((False, True) if "duration" in mixed else (False,))
    ]


class _Check:
    def __init__(
        self,
        agreed: Clauses,
        hard: Clauses,
        conflict: str | None,
        convention: Convention,
        inclusions: Inclusions,
    ) -> None:
        self.agreed, self.hard, self.convention, self.inclusions = agreed, hard, convention, inclusions
        self.permissions_win, self.conflict_voids = conflict == "perm", conflict == "invalid"

    def for_assigner(self) -> Iterator[Violation]:
        for action, limits in by_action(self.hard.permissions).items():
            yield from self._grants_within(action, limits)
        for action, limits in by_action(self.hard.prohibitions).items():
            yield from self._prohibits(action, limits)
        for required in self.hard.obligations:
            yield from self._imposes(required, self.agreed.obligations, self.agreed.permissions)

    def for_assignee(self) -> Iterator[Violation]:
        if self.conflict_voids and self.hard.permissions and (pair := next(self._conflicts(), None)):
            yield Violation("void", self.hard.permissions[:1], pair)
        for action, needs in by_action(self.hard.permissions).items():
            if permissions := self._covering(self.agreed.permissions, action):
                shown = permissions + self._covering(self.agreed.prohibitions, action)
                yield from self._blame("grants_less", reaches, self._granted(action), needs, shown)
            else:
                yield Violation("missing", needs)
        for action, limits in by_action(self.hard.prohibitions).items():
            yield from self._bans_are_bearable(action, limits)
        yield from self._duties_are_bearable()

    def _includes(self, broad: str, narrow: str) -> bool:
        return includes(broad, narrow, self.inclusions)

    def _overlap(self, one: str, other: str) -> bool:
        return overlap(one, other, self.inclusions)

    def _covering(self, rules: Rules, action: str) -> Rules:
        return tuple(rule for rule in rules if includes(action_of(rule), action, self.inclusions))

    def _conflicts(self) -> Iterator[Rules]:
        """What is both prohibited and permitted, or both prohibited and required."""
        for ban in self.agreed.prohibitions:
            for rule in all_rules(self.agreed.permissions + self.agreed.obligations):
                if self._overlap(action_of(rule), action_of(ban)) and not is_disjoint(
                    self._region((rule,)), self._region((ban,))
                ):
                    yield rule, ban

    def _region(self, rules: Rules) -> Region:
        if len(rules) == 1:
            return rule_region(rules[0], self.convention)
        return unite(rule_region(rule, self.convention) for rule in rules)

    def _granted(self, action: str, permissions: Rules | None = None) -> Region:
        """What is granted of exactly this action. A narrower one may be granted more, or less."""
        permitted = self._region(self._covering(permissions or self.agreed.permissions, action))
        if self.permissions_win or not permitted:
            return permitted
        return subtract(permitted, self._region(self._covering(self.agreed.prohibitions, action)))

    def _within(self, action: str) -> list[str]:
        """The action, and the narrower ones that the agreement permits by name."""
        named = (action_of(rule) for rule in self.agreed.permissions)
        return list(dict.fromkeys([action, *(name for name in named if self._includes(action, name))]))

    def _blame(self, cause: str, test: Test, agreed: Region, hard: Rules, shown: Rules) -> list[Violation]:
        """One violation for each operand that fails the test alone, or one for the rule if none does."""
        limit = self._region(hard)
        if test(agreed, limit):
            return []
        found = []
        for operand in operands(limit + agreed) if agreed else ():
            term, bound = only(agreed, operand), only(limit, operand)
            if not test(term, bound):
                lacks_label = test is stays_within and covers(bound, term)
                found.append(
                    Violation("label_lacking" if lacks_label else cause, hard, shown, operand or None)
                )
        return found or [Violation(cause, hard, shown)]

    def _grants_within(self, action: str, limits: Rules) -> Iterator[Violation]:
        narrower = self._within(action)
        granted = tuple(box for name in narrower for box in self._granted(name))
        if not granted:
            return
        permissions = tuple(
            rule for rule in self.agreed.permissions if self._overlap(action_of(rule), action)
        )
        yield from self._blame("grants_more", stays_within, granted, limits, permissions)
        if not any(limit.duties for limit in limits):
            return
        for permission in permissions:
            given = tuple(box for name in narrower for box in self._granted(name, (permission,)))
            if given:
                yield from self._comes_with_duties(permission, given, limits)

    def _comes_with_duties(self, permission: Rule, given: Region, limits: Rules) -> list[Violation]:
        """Each use that a permission gives must fall under an alternative whose duties are all imposed."""
        imposed = _duties(permission, "duty") + self.agreed.obligations
        unmet = {
            limit: [
                breach
                for duty in limit.duties
                for breach in self._imposes(duty, _on_debtor(limit, duty, imposed), (permission,))
            ]
            for limit in limits
        }
        rest = subtract(given, self._region(tuple(limit for limit in limits if not unmet[limit])))
        touched = [limit for limit in limits if not is_disjoint(rest, self._region((limit,)))]
        if rest and not touched and all(unmet.values()):
            touched = [limits[0]]
        return [breach for limit in touched for breach in unmet[limit]]

    def _prohibits(self, action: str, limits: Rules) -> Iterator[Violation]:
        bans = self._covering(self.agreed.prohibitions, action)
        if not bans:
            yield Violation("missing", limits)
            return
        if too_narrow := self._blame("bans_less", bans_enough, self._region(bans), limits, bans):
            yield from too_narrow
            return
        if self.permissions_win:
            granted = tuple(box for name in self._within(action) for box in self._granted(name))
            if not is_disjoint(granted, self._region(limits)):
                shown = tuple(
                    rule for rule in self.agreed.permissions if self._overlap(action_of(rule), action)
                )
                yield Violation("still_granted", limits, shown)
        for limit in limits:
            for remedy in limit.duties:
                unmet = {ban: self._imposes(remedy, _duties(ban, remedy.kind), (ban,)) for ban in bans}
                backed = tuple(ban for ban in bans if not unmet[ban])
                if not covers(self._region(backed), self._region((limit,))):
                    yield from next(filter(None, unmet.values()))

    def _imposes(self, required: Rule, imposed: Rules, owed_for: Rules) -> list[Violation]:
        """Why none of the imposed duties is the required one: the faults of the one that comes closest.

        `owed_for` are the agreed rules whose parties and assets the duty must concern.
        """
        candidates = [duty for duty in imposed if self._includes(action_of(required), action_of(duty))]
        faults = [self._faults(required, duty, owed_for) for duty in candidates]
        return min(faults, key=len, default=[Violation("missing", (required,))])

    def _faults(self, required: Rule, duty: Rule, owed_for: Rules) -> list[Violation]:
        region = self._region((duty,))
        faults = self._blame("weaker_duty", stays_within, region, (required,), (duty,))
        if not faults and not surely_meets(region, self._region((required,))):
            faults = [Violation("impossible_duty", (required,), (duty,))]
        known = {_subject(leaf) for leaf in leaves(own_conditions(required))}
        for subject in dict.fromkeys(map(_subject, leaves(duty.constraints))):
            if subject not in known:
                faults.append(Violation("conditional_duty", (required,), (duty,), subject))
        for relation in strangers(required, duty, owed_for, self.hard, self.agreed):
            faults.append(Violation("other_party", (required,), (duty,), relation))
        for consequence in required.duties:
            faults += self._imposes(consequence, _duties(duty, consequence.kind), owed_for)
        return faults

    def _bans_are_bearable(self, action: str, limits: Rules) -> list[Violation]:
        # Where the hard policy says what can be borne of a narrower action, that decides.
        narrower = tuple(
            limit
            for limit in self.hard.prohibitions
            if limit not in limits and self._includes(action, action_of(limit))
        )
        bans = tuple(
            ban
            for ban in self.agreed.prohibitions
            if self._overlap(action_of(ban), action) and not self._covering(narrower, action_of(ban))
        )
        # A ban on a broader action takes in other actions too, which no hard prohibition says can be borne.
        if broader := tuple(
            ban
            for ban in bans
            if not self._covering(self.hard.prohibitions, action_of(ban)) and self._region((ban,))
        ):
            return [Violation("bans_more", limits, broader)]
        return self._blame("bans_more", bans_no_more, self._region(bans), limits, bans)

    def _duties_are_bearable(self) -> Iterator[Violation]:
        limits = _every_duty(self.hard)
        for parent, duty in _every_duty(self.agreed) if limits else ():
            related = [pair for pair in limits if self._overlap(action_of(pair[1]), action_of(duty))]
            # A limit on a penalty says nothing of the price. A penalty without its own limit has the price's.
            alike = [pair for pair in related if _is_penalty(pair[1]) == _is_penalty(duty)]
            applying = alike or (related if _is_penalty(duty) else [])
            choices = self._limits_by_alternative(parent, applying)
            yield from min((self._excess(duty, choice) for choice in choices), key=len)

    def _limits_by_alternative(self, parent: Rule, limits: list[tuple[Rule, Rule]]) -> list[Rules]:
        """A needed permission with limits of its own on a duty is held to those, and not to another's."""
        general = tuple(limit for holder, limit in limits if holder.kind != "permission")
        needs = [
            need
            for need in dict.fromkeys(holder for holder, _ in limits)
            if need.kind == parent.kind == "permission"
            and action_of(need) == action_of(parent)
            and reaches(self._granted(action_of(need), (parent,)), self._region((need,)))
        ]
        own = [general + tuple(limit for holder, limit in limits if holder == need) for need in needs]
        return own or [tuple(limit for _, limit in limits)]

    def _excess(self, duty: Rule, limits: Rules) -> list[Violation]:
        region = self._region((duty,))
        if region and any(region == self._region((limit,)) for limit in limits):
            return []
        return [
            breach
            for limit in limits
            for breach in self._blame("heavier_duty", reaches, region, (limit,), (duty,))
        ]


def _duties(rule: Rule, kind: str) -> Rules:
    """A rule's duties of one kind. They bind the rule's own parties unless they name others."""
    parties = {name: who for name, who in rule.relations if name in ("assigner", "assignee")}
    return tuple(
        duty._replace(relations=tuple(sorted((parties | dict(duty.relations)).items())))
        for duty in rule.duties
        if duty.kind == kind
    )


def _on_debtor(limit: Rule, required: Rule, imposed: Rules) -> Rules:
    """Without the duties that fall on a party other than the one whom the hard rule binds."""
    debtors = dict(limit.relations + required.relations).get("assignee")
    if not debtors:
        return imposed
    names = set(map(identity, debtors))
    return tuple(
        duty for duty in imposed if names.issuperset(map(identity, dict(duty.relations).get("assignee", ())))
    )


def _every_duty(clauses: Clauses) -> list[tuple[Rule, Rule]]:
    """Each duty of any kind, after the policy's rule that it belongs to."""
    return [
        (parent, rule)
        for parent in clauses.permissions + clauses.prohibitions + clauses.obligations
        for rule in all_rules((parent,))
        if rule.kind not in ("permission", "prohibition")
    ]


def _is_penalty(duty: Rule) -> bool:
    return duty.kind in ("remedy", "consequence")


def _subject(leaf: Constraint | tuple[str]) -> str:
    return leaf.operand if isinstance(leaf, Constraint) else leaf[0]
