"""Whether any contract is lawful for both sides. This sees both hard policies, so no agent may use it."""

from collections.abc import Iterator
from typing import NamedTuple

from odrl.bargaining.issues import laid_out, terms_of, with_rules
from odrl.bargaining.repair import Guard
from odrl.bargaining.stance import Stance
from odrl.checking import Limit, Reading, limits_of
from odrl.checking.clauses import by_action, clauses_of
from odrl.checking.meaning import identity
from odrl.policies.files import naming
from odrl.policies.limits import bargainable, checkable
from odrl.policies.model import Constraint, Document, Policy, Rule, all_conditions, all_rules, leaves, spread
from odrl.policies.reader import read_policy
from odrl.policies.sentences import describe_condition
from odrl.policies.values import is_decidable
from odrl.policies.vocabulary import includes
from odrl.policies.writer import write_policy


class Feasibility(NamedTuple):
    exists: bool | None
    """None when the search found neither a witness nor a clash."""
    witness: Document | None = None
    """An `odrl:Agreement` that is lawful for both."""
    clashes: tuple[str, ...] = ()
    """Where the hard policies or the openings' targets exclude each other, in words."""


def find_lawful_deal(
    provider: Document | Policy,
    consumer: Document | Policy,
    hard_provider: Document | Policy | None,
    hard_consumer: Document | Policy | None,
    reading: Reading = "strict",
) -> Feasibility:
    [assigner] = limits_of(hard_provider, "assigner", reading)
    [assignee] = limits_of(hard_consumer, "assignee", reading)
    for hard in (assigner.hard, assignee.hard):
        with naming("hard policy"):
            checkable(hard)
    with naming("opening"):
        provider, consumer = (bargainable(read_policy(opening)) for opening in (provider, consumer))
    if clash := different_assets(provider, consumer):
        return Feasibility(False, None, (clash,))
    guard = Guard((assigner, assignee))
    openings = [laid_out(opening) for opening in (provider, consumer)]
    for start in (*openings, laid_out(assigner.hard), laid_out(assignee.hard)):
        if start.rules and (deal := guard.repair(start)):
            signed = Stance(openings[0], assigner.hard, "assigner", reading).signed(deal)
            witness = write_policy(signed._replace(type="Agreement"))
            if guard.allows(read_policy(witness)):
                return Feasibility(True, witness)
    clashes = find_clashes(assigner.hard, assignee.hard, reading)
    return Feasibility(False if clashes else None, None, clashes)


def different_assets(provider: Policy, consumer: Policy) -> str | None:
    """Says so if the openings name their targets, and have none in common."""
    offered, wanted = _targets(provider), _targets(consumer)
    if not (offered and wanted and offered.isdisjoint(wanted)):
        return None
    return (
        f"the openings are about different assets. The provider offers {', '.join(sorted(offered)[:5])}, "
        f"and the consumer asks for {', '.join(sorted(wanted)[:5])}. Give both the same target."
    )


def _targets(opening: Policy) -> set[str]:
    """Empty if a permission has none, since that one may concern any asset."""
    rules = spread(opening).rules
    granting = [rule for rule in rules if rule.kind == "permission"] or rules
    targets = [dict(rule.relations).get("target", ()) for rule in granting]
    return {identity(target) for some in targets for target in some} if all(targets) else set()


def find_clashes(hard_provider: Policy, hard_consumer: Policy, reading: Reading) -> tuple[str, ...]:
    """Where the hard policies exclude each other, in words."""
    limits = Limit(hard_provider, "assigner", reading), Limit(hard_consumer, "assignee", reading)
    found = _strict_clashes(*limits) if reading == "strict" else _published_clashes(Guard(limits))
    return tuple(dict.fromkeys(found))


def _strict_clashes(assigner: Limit, assignee: Limit) -> Iterator[str]:
    """Checks the most that the provider could give against the consumer's hard policy."""
    limits = clauses_of(assigner.hard, True)
    least_asked = Policy(limits.prohibitions + limits.obligations)
    needs = by_action(clauses_of(assignee.hard, False).permissions)
    others = tuple(rule for rule in spread(assignee.hard).rules if rule.kind != "permission")
    trials = [(least_asked, others)]
    for action, rules in needs.items():
        allowances = [
            group for name, group in by_action(limits.permissions).items() if includes(name, action)
        ]
        for group in allowances or [(Rule("permission", (rules[0].actions[0]._replace(refinements=()),)),)]:
            # With alternatives, the consumer may be able to avoid a duty that hangs on one of them.
            granted = group if len(group) == 1 else tuple(rule._replace(duties=()) for rule in group)
            trials.append((with_rules(least_asked, granted), rules + others))
    for most_given, hard in trials:
        for breach in Limit(Policy(hard), "assignee", "strict").violations(most_given):
            if breach.hard and all(map(_is_plain, all_rules(breach.hard + breach.agreed))):
                place = f'{breach.kind} "{breach.action}"' + (f", {breach.operand}" if breach.operand else "")
                yield (
                    f"{place}: the hard policies exclude each other. "
                    f"Provider: {breach.quote(breach.agreed)} Consumer: {breach.quote(breach.hard)}"
                )


def _is_plain(rule: Rule) -> bool:
    """A clash is proven only between terms that can be decided."""
    return all(isinstance(leaf, Constraint) and is_decidable(leaf) for leaf in leaves(all_conditions(rule)))


def _published_clashes(guard: Guard) -> Iterator[str]:
    for issue, term in terms_of(laid_out(guard.limits[0].hard)).items():
        bounds = guard.bounds(issue.rule, issue.operand)
        if bounds.nearest((term,)) is None:
            terms = "; ".join(map(describe_condition, bounds.hard_terms))
            place = f'{issue.rule.kind} "{issue.rule.action}", {issue.operand}'
            yield f"{place}: no value meets all of these: {terms}."
