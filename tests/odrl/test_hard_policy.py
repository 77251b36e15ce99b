import json

import pytest

from odrl import PolicyError, count_hard_violations, explain_hard_violations
from tests.odrl.documents import EURO, policy, rule, term, use
from tests.odrl.linked_data import ODRL


def count(operator, value):
    return term("count", operator, value)


def place(operator, value):
    return term("spatial", operator, value)


def pay(operator, value, *more, **keys):
    return rule("compensate", term("payAmount", operator, value, unit=EURO), *more, **keys)


def must(*rules):
    return policy(obligation=list(rules))


def ban(action, *constraints, **more):
    return policy(prohibition=[rule(action, *constraints)], **more)


def until(value):
    return use(term("dateTime", "lteq", value))


def lasting(value):
    return use(term("elapsedTime", "lteq", value))


def paid(*duties, action="use"):
    return policy(rule(action, duty=list(duties)))


def version(operator, value):
    return use(term("version", operator, value))


def priced(operator, read, distribute):
    prices = {"read": read, "distribute": distribute}
    return policy(*(rule(action, duty=[pay(operator, price)]) for action, price in prices.items()))


def licensed(*duties):
    return policy(rule("use", assignee="urn:buyer", duty=list(duties)))


def between_us(*duties):
    return policy(rule("use", duty=list(duties)), assigner="urn:seller", assignee="urn:buyer", target="urn:a")


def picked(relation, *refinements):
    return policy(rule("use", **{relation: {"source": "urn:all", "refinement": list(refinements)}}))


def vetted(value, key="https://example.com/vetted"):
    return policy(rule("use", **{key: value}))


PER_USER = term("unitOfCount", "eq", "perUser")
TRAIN = {"@id": "urn:train", "includedIn": {"@id": "urn:learn", "includedIn": "derive"}}
TIERS = policy(
    rule("use", count("eq", 10), duty=[pay("lteq", 100)]),
    rule("use", count("gteq", 50), duty=[pay("lteq", 600)]),
)
BEARABLE = policy(prohibition=[rule("use", count("gt", 50)), rule("print")])
EVENT = term("event", "eq", "launch")
REFINED_PAYMENT = {
    "action": {"rdf:value": "compensate", "refinement": [term("payAmount", "eq", 500, unit=EURO), EVENT]}
}

FOR_THE_ASSIGNER = {
    "inside a bound": (use(count("lteq", 100)), use(count("lt", "100")), True),
    "a bound turned round": (use(count("lteq", 100)), use(count("gteq", 5)), False),
    "a range": (use(count("lteq", 100)), use(count("gteq", 5), count("lteq", 9)), True),
    "nothing granted": (use(count("lteq", 100)), policy(rule("sell")), True),
    "one label too many": (use(place("eq", "EU")), use(place("isAnyOf", ["EU", "US"])), False),
    "a barred label with its accent apart": (
        use(place("neq", "Z\u00fcrich")),
        use(place("eq", "Zu\u0308rich")),
        False,
    ),
    "a barred label with other spaces": (
        use(place("neq", "New\u00a0York ")),
        use(place("eq", "New York")),
        False,
    ),
    "a wider exclusion": (use(place("neq", "US")), use(place("isNoneOf", ["US", "CN"])), True),
    "a required label lacking": (use(place("isAllOf", ["EU", "UK"])), use(place("eq", "EU")), False),
    "every required label": (use(place("isAllOf", ["EU", "UK"])), use(place("isAnyOf", ["UK", "EU"])), True),
    "an hour late": (until("2027-01-01T12:00Z"), until("2027-01-01T12:00:00-01:00"), False),
    "a day that outlasts noon": (until("2027-01-01T12:00Z"), until("2027-01-01"), False),
    "weeks within days": (lasting("P30D"), lasting("P4W"), True),
    "a month that may have 31 days": (lasting("P30D"), lasting("P1M"), False),
    "a second permission": (use(count("lteq", 9)), policy(rule("use", count("eq", 1)), rule("print")), False),
    "a broader action": (policy(rule("print", count("lteq", 9))), use(), False),
    "an action typed loosely": (policy(rule(" USE", count("lteq", 9))), use(), False),
    "the excess prohibited": (use(count("lteq", 9)), ban("use", count("gt", 9)) | use(), True),
    "alternatives joined": (
        policy(rule("use", count("lteq", 5)), rule("use", count("gt", 5), count("lt", 9))),
        use(count("lteq", 8)),
        True,
    ),
    "xone cancels the excess": (use(count("lt", 9)), use({"xone": [count("gt", 1), count("gt", 5)]}), True),
    "undecidable and identical": (use(place("isPartOf", "EU")), use(place("isPartOf", "EU")), True),
    "undecidable and different": (use(place("isPartOf", "EU")), use(place("isPartOf", "DE")), False),
    "a target for the whole policy": (policy(rule("use", target="urn:a")), use() | {"target": "urn:a"}, True),
    "the target that a hard rule replaces": (
        policy(rule("use", target="urn:b"), target="urn:a"),
        use() | {"target": "urn:a"},
        False,
    ),
    "no target": (policy(rule("use", target="urn:a")), use(), False),
    "another party": (use() | {"assignee": "urn:a"}, use() | {"assignee": "urn:b"}, False),
    "an unseen parent policy": (use(), use() | {"inheritFrom": "urn:parent"}, False),
    "enough money": (must(pay("gteq", 400)), must(pay("eq", 400)), True),
    "no currency": (must(pay("gteq", 400)), must(rule("compensate", term("payAmount", "eq", 500))), False),
    "a duty with a condition": (must(pay("gteq", 400)), must(pay("eq", 500, EVENT)), False),
    "a duty with a further refinement": (must(pay("gteq", 400)), must(REFINED_PAYMENT), True),
    "a duty as an obligation": (paid(pay("gteq", 400)), use() | must(pay("eq", 500)), True),
    "an obligation as a mere duty": (must(pay("gteq", 400)), paid(pay("eq", 500)), False),
    "a narrower action without the duty": (
        paid(pay("gteq", 400)),
        policy(rule("use", duty=[pay("eq", 500)]), rule("print")),
        False,
    ),
    "a duty on the assignee by name": (
        licensed(pay("gteq", 400)),
        licensed(pay("eq", 500, assignee="urn:buyer")),
        True,
    ),
    "a duty moved to another party": (
        licensed(pay("gteq", 400)),
        licensed(pay("eq", 500, assignee="urn:seller")),
        False,
    ),
    "commercial use as dataspaces spell it": (use(count("lteq", 9)), policy(rule("cc:CommericalUse")), False),
    "a narrower limit loosens no broader one": (
        policy(rule("use", count("lteq", 9)), rule("print")),
        policy(rule("print")),
        False,
    ),
    "a name beside a barred number": (version("isNoneOf", ["1.0", "beta"]), version("eq", "stable"), True),
    "a barred number beside a name": (version("isNoneOf", ["1.0", "beta"]), version("eq", 1), False),
    "a name beside a bound": (version("lteq", 2), version("eq", "stable"), False),
    "a count in words": (use(count("neq", 5)), use(count("eq", "five")), False),
    "a count for each user": (use(count("lteq", 9)), use(count("lteq", 9), PER_USER), False),
    "a count for each user in one branch": (
        use(count("lteq", 9)),
        use(count("lteq", 9), {"or": [PER_USER, EVENT]}),
        False,
    ),
    "the same multiplier": (use(count("lteq", 9), PER_USER), use(PER_USER, count("lteq", 5)), True),
    "a multiplier of nothing limited": (use(place("eq", "EU")), use(place("eq", "EU"), PER_USER), True),
    "paying the assigner": (
        between_us(pay("gteq", 400)),
        between_us(pay("eq", 500, compensatedParty="urn:seller", compensatingParty="urn:buyer")),
        True,
    ),
    "paying somebody else": (
        between_us(pay("gteq", 400)),
        between_us(pay("eq", 500, payeeParty=["urn:seller", "urn:other"])),
        False,
    ),
    "a payment owed to somebody else": (
        paid(pay("gteq", 400)),
        between_us(pay("eq", 500, assigner="urn:other")),
        False,
    ),
    "a payment that the assigner owes": (
        must(pay("gteq", 400)),
        must(pay("eq", 500, assignee="urn:seller")) | {"assigner": "urn:seller"},
        False,
    ),
    "deleting the asset": (paid(rule("delete")), between_us(rule("delete", target="urn:a")), True),
    "deleting another asset": (paid(rule("delete")), between_us(rule("delete", target="urn:b")), False),
    "a refinement of the party": (use(place("eq", "EU")), picked("assignee", place("eq", "EU")), False),
    "fewer of the same assets": (picked("target", count("lt", 9)), picked("target", count("lt", 5)), True),
    "a limit in place of a choice of assets": (
        picked("target", count("lt", 9)),
        policy(rule("use", count("lt", 5), target={"source": "urn:all"})),
        False,
    ),
    "an action two steps below a limited one": (use(count("lteq", 9)), policy(rule(TRAIN)), False),
    "such an action within the limit": (use(count("lteq", 9)), policy(rule(TRAIN, count("lt", 5))), True),
    "an action that the hard policy declares": (
        policy(rule("use", count("lteq", 9)), rule(TRAIN)),
        policy(rule("urn:learn")),
        False,
    ),
    "a duty that calls itself a payment": (
        paid(rule("compensate")),
        paid(rule({"@id": "urn:wave", "includedIn": "compensate"})),
        False,
    ),
    "a duty on the policy": (paid(pay("gteq", 400)), use() | {"duty": [pay("eq", 500)]}, False),
    "a condition on the policy": (ban("sell"), ban("sell") | {"constraint": [EVENT]}, False),
    "an action on the policy as well": (use(count("lteq", 9)), policy(rule("sell"), action="use"), False),
    "a ban that is typed as a permission": (
        ban("sell"),
        policy(prohibition=[rule("sell", type="Permission")]),
        False,
    ),
    "a barred label with a note": (
        use(place("neq", "urn:us")),
        use(place("eq", {"@id": "urn:us", "rdfs:label": "US"})),
        False,
    ),
    "an unknown property that the hard rule has": (
        vetted([{"@id": "odrl:eq"}]),
        vetted({"@id": ODRL + "eq"}),
        True,
    ),
    "an unknown property with another value": (vetted("yes"), vetted("no"), False),
    "an unknown property left out": (vetted("yes"), use(), False),
    "an unknown property that the whole hard policy has": (
        use() | {"urn:seal": 1},
        vetted(1, "urn:seal"),
        True,
    ),
    "a description": (use(), vetted("For maps", "dct:description") | {"rdfs:label": "Maps"}, True),
    "a term that only looks like a description": (use(), vetted("urn:other", "dct:license"), False),
    "a broader ban": (ban("print"), ban("use"), True),
    "a narrower ban": (ban("use"), ban("print"), False),
    "a ban with a condition": (ban("sell"), ban("sell", EVENT), False),
    "a ban that is overridden": (ban("print"), ban("print", conflict="perm") | use(), False),
}
FOR_THE_ASSIGNEE = {
    "the need is just met": (use(count("gteq", 50)), use(count("lteq", 50)), True),
    "the need is just missed": (use(count("gteq", 50)), use(count("lt", 50)), False),
    "a broader action": (policy(rule("print")), use(), True),
    "a narrower action": (use(), policy(rule("print")), False),
    "the need is prohibited": (use(count("gteq", 50)), use() | ban("use", count("gt", 9)), False),
    "permissions win": (use(count("gteq", 50)), use() | ban("use", conflict="perm"), True),
    "no payment": (must(pay("lteq", 600)), use(), True),
    "a dear duty": (must(pay("lteq", 600)), paid(pay("gteq", 601)), False),
    "a dear obligation": (paid(pay("lteq", 600)), use() | must(pay("eq", 601)), False),
    "a dear second payment": (must(pay("lteq", 600)), must(pay("eq", 1), pay("eq", 900)), False),
    "another currency": (must(pay("lteq", 600)), must(rule("compensate", term("payAmount", "eq", 5))), False),
    "each permission at its own price": (priced("lteq", 100, 600), priced("eq", 80, 500), True),
    "a permission at the other's price": (priced("lteq", 100, 600), priced("eq", 500, 80), False),
    "a price on a permission with no limit of its own": (
        paid(pay("lteq", 100), action="read"),
        priced("eq", 80, 500),
        False,
    ),
    "an obligation beside the prices": (
        priced("lteq", 100, 600) | must(pay("lteq", 300)),
        priced("eq", 80, 500),
        False,
    ),
    "the dearer tier at its price": (
        TIERS,
        policy(rule("use", count("lteq", 60), duty=[pay("eq", 500)])),
        True,
    ),
    "the cheaper tier at the dearer price": (
        TIERS,
        policy(rule("use", count("lteq", 20), duty=[pay("eq", 500)])),
        False,
    ),
    "a number beside a barred name": (version("neq", "beta"), version("eq", "2.0"), True),
    "a narrower ban that is said to be bearable": (BEARABLE, ban("print"), True),
    "another narrower ban": (BEARABLE, ban("read"), False),
    "a ban that bites later": (ban("use", count("gt", 50)), ban("print", count("gt", 60)), True),
    "a ban that bites sooner": (ban("use", count("gt", 50)), ban("use", count("gteq", 50)), False),
    "a ban on a broader action": (ban("distribute"), ban("use"), False),
    "a price for each user": (must(pay("lteq", 600)), must(pay("eq", 500, PER_USER)), False),
    "a ban on uses for each user": (
        use(count("gteq", 50)),
        use() | ban("use", count("gt", 1), PER_USER),
        False,
    ),
    "a price on the policy": (must(pay("lteq", 600)), use() | {"duty": [pay("eq", 900)]}, False),
    "a conflict that voids all": (policy(rule("read")), use() | ban("print", conflict="invalid"), False),
    "no conflict to void it": (policy(rule("read")), use() | ban("sell", conflict="invalid"), True),
    "an unknown way with conflicts": (use(), use() | {"conflict": "urn:coin"}, False),
    "a ban on another action": (ban("distribute"), ban("sell"), True),
}


@pytest.mark.parametrize("name", FOR_THE_ASSIGNER)
def test_for_the_assigner(name):
    hard, agreement, lawful = FOR_THE_ASSIGNER[name]
    assert (count_hard_violations(agreement, hard) == 0) == lawful


@pytest.mark.parametrize("name", FOR_THE_ASSIGNEE)
def test_for_the_assignee(name):
    hard, agreement, lawful = FOR_THE_ASSIGNEE[name]
    assert (count_hard_violations(agreement, hard, "assignee") == 0) == lawful


@pytest.mark.parametrize("name", ["hard-policy-cases", "hidden-breach-cases"])
def test_each_labelled_case_gets_its_label(samples, name):
    cases = json.loads((samples / f"odrl/{name}.json").read_bytes())
    found = {c["name"]: count_hard_violations(c["agreement"], c["hard"], c["role"]) == 0 for c in cases}
    assert found == {case["name"]: case["lawful"] for case in cases}


def test_each_violation_is_explained_in_words():
    hard = use(count("lteq", 100), place("eq", "EU")) | ban("sell")
    assert explain_hard_violations(use(count("gteq", 5), place("eq", "EU")), hard) == [
        'permission "use", count: the agreement grants more than the hard policy allows. '
        "Hard policy: the number of uses is at most 100. Agreement: the number of uses is at least 5.",
        'prohibition "sell": the agreement lacks it. Hard policy: Must not sell.',
    ]


@pytest.mark.parametrize(
    ("hard", "cause"),
    [(count("LTEQ", 100), '"LTEQ" is not an ODRL operator'), (count("lteq", "n/a"), "cannot be decided")],
)
def test_an_explanation_says_when_a_term_cannot_be_decided(hard, cause):
    [explanation] = explain_hard_violations(use(count("lteq", 5)), use(hard))
    assert cause in explanation


def test_an_explosion_of_alternatives_is_refused():
    choices = [{"or": [term(f"a{n}", "eq", "x"), term(f"b{n}", "eq", "x")]} for n in range(30)]
    with pytest.raises(PolicyError, match="more than 1,024 alternatives"):
        count_hard_violations(use(*choices), use(count("lteq", 1)))


def test_an_unknown_role_or_reading_is_refused():
    with pytest.raises(ValueError, match="'provider' is not a role"):
        count_hard_violations(use(), use(), role="provider")
    with pytest.raises(ValueError, match="'loose' is not a reading"):
        count_hard_violations(use(), use(), reading="loose")


@pytest.mark.parametrize(
    ("hard", "agreed", "violations"),
    [
        ([count("lteq", 100)], [count("gteq", 5)], 0),
        ([count("lteq", 100)], [count("lteq", 101)], 1),
        ([count("lt", 100), place("eq", "EU")], [], 2),
        ([place("eq", "EU")], [place("isAnyOf", ["EU", "US"])], 0),
        ([place("neq", "US")], [place("isAllOf", ["EU", "US"])], 1),
        ([place("isAnyOf", ["EU", "UK"])], [place("isAnyOf", ["EU", "US"])], 0),
        ([place("isAnyOf", ["EU", "UK"])], [place("isAllOf", ["EU", "US"])], 1),
        ([place("isAnyOf", ["EU"])], [place("neq", "EU")], 1),
        ([place("isAllOf", ["EU"])], [place("isNoneOf", ["US"])], 1),
        ([place("isNoneOf", ["US"])], [place("neq", "EU")], 0),
    ],
)
def test_the_published_reading_takes_terms_as_points_in_either_role(hard, agreed, violations):
    for role in ("assigner", "assignee"):
        assert count_hard_violations(use(*agreed), use(*hard), role, "published") == violations
