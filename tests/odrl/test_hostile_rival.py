"""A rival that tampers with Bambon's own offers, hoping that it signs them back."""

import copy
from contextlib import suppress
from random import Random

import pytest

from odrl import (
    Bambon,
    HardPolicyVeto,
    NegotiationInfeasible,
    PolicyError,
    count_hard_violations,
    find_lawful_deal,
    read_policy,
    write_policy,
)
from odrl.scenarios import bundled_scenarios, load_scenario
from tests.odrl.documents import EURO, rule, scenario, term, use

KINDS = ("permission", "prohibition", "obligation")
OPERATORS = ("eq", "neq", "lt", "lteq", "gt", "gteq", "isAnyOf", "isAllOf", "isNoneOf", "isPartOf")


def tampered(offer, rng):
    offer = copy.deepcopy(offer) | {"@type": rng.choice(["odrl:Offer", "odrl:Offer", "odrl:Agreement"])}
    offer.setdefault("permission", [])
    rules = [each for kind in KINDS for each in offer.get(kind, [])]
    victim = rng.choice(rules) if rules else {}
    terms = victim.get("constraint")
    if not terms or not all("leftOperand" in each for each in terms):
        terms = [term("count", "eq", 1)]
    chosen = rng.choice(terms)
    payment = rule("compensate", term("payAmount", "gteq", 10**7, unit=EURO))
    rng.choice(
        [
            lambda: chosen.update(operator=rng.choice(OPERATORS)),
            lambda: chosen.update(operator=rng.choice(OPERATORS)),
            lambda: chosen.update(unit="http://dbpedia.org/resource/Japanese_yen"),
            lambda: chosen.update(
                rightOperand=rng.choice([-1, 1e30, "P9Y", "9999-12-31", "any", [], [1, "a"]])
            ),
            lambda: chosen.update(leftOperand="http://example.com/count"),
            lambda: terms.remove(chosen),
            lambda: terms.append(term("event", "eq", "never")),
            lambda: terms.append(chosen | {"operator": rng.choice(OPERATORS)}),
            lambda: victim.update(
                constraint=[{rng.choice(["or", "xone"]): [*terms, term("media", "eq", "x")]}]
            ),
            lambda: victim.update(target="urn:example:another-asset"),
            lambda: victim.update(action=rng.choice(["use", "print", "transfer"])),
            lambda: victim.update(duty=[payment]),
            lambda: offer.update(target="urn:example:another-asset"),
            lambda: offer.update(conflict="perm", permission=[*offer["permission"], rule("sell")]),
            lambda: offer.update(inheritFrom="urn:example:secret-policy"),
            lambda: offer.setdefault("obligation", []).append(payment),
            lambda: offer.setdefault("prohibition", []).append(rule("use")),
            lambda: offer["permission"].append(rule("use")),
            lambda: offer.pop("prohibition", None),
            lambda: offer.pop("obligation", None),
        ]
    )()
    return offer


def documents(seed):
    if seed % 3:
        return scenario(seed)
    folders = list(bundled_scenarios().values())
    found = load_scenario(folders[seed // 3 % len(folders)])
    return list(map(write_policy, (found.provider, found.consumer, found.hard_provider, found.hard_consumer)))


class Pushover:
    def observe(self, offer):
        return {}, offer | {"@type": "odrl:Agreement"}


@pytest.mark.parametrize("shimmed", [False, True])
@pytest.mark.parametrize(
    ("role", "reading"),
    [("assigner", "strict"), ("assignee", "strict"), (None, "strict"), ("assigner", "published")],
)
def test_no_answer_breaks_the_hard_policy(role, reading, shimmed, seeds=range(10)):
    breaches_offered = agreements = 0
    for seed in seeds:
        rng = Random(seed)
        provider, consumer, hard_provider, hard_consumer = documents(seed)
        own, hard = (consumer, hard_consumer) if role == "assignee" else (provider, hard_provider)
        agent = Bambon("Us", own, hard, role=role, reading=reading, seed=seed)
        if shimmed:
            agent = HardPolicyVeto(Pushover(), hard, role, reading)
        answer = own
        with suppress(NegotiationInfeasible):
            for left in range(9, -1, -1):
                offer = tampered(rng.choice([answer, answer, tampered(provider, rng), consumer]), rng)
                breaches_offered += count_hard_violations(offer, hard, role, reading) > 0
                signals, answer = agent.observe(offer) if shimmed else agent.observe(offer, left)
                assert count_hard_violations(answer, hard, role, reading) == 0, (seed, offer)
                if signals is not None:
                    agreements += 1
                    assert answer == offer | {"@type": "odrl:Agreement"}
    assert breaches_offered > 25
    assert agreements > 0


@pytest.mark.parametrize(
    ("constraints", "cause"),
    [
        ([term(f"operand{n}", "lteq", n) for n in range(1500)], r"more than \d00 constraints"),
        (
            [{"or": [{"and": [term("count", "neq", n) for n in range(1500)]}, term("x", "eq", 1)]}],
            "00 constr",
        ),
        ([term("count", "neq", n) for n in range(21)], 'more than 20 constraints on "count"'),
    ],
)
def test_a_policy_with_too_many_constraints_is_read_but_neither_checked_nor_negotiated(constraints, cause):
    large, small = use(*constraints), use(term("count", "lteq", 5))
    assert len(read_policy(large).rules[0].constraints) == len(constraints)
    for attempt in (
        lambda: count_hard_violations(large, small),
        lambda: count_hard_violations(small, large),
        lambda: find_lawful_deal(large, small, None, None),
        lambda: Bambon("Us", large),
        lambda: Bambon("Us", small).observe(large),
    ):
        with pytest.raises(PolicyError, match=cause):
            attempt()
