import json
from datetime import date, timedelta
from random import Random

import pytest

from negotiation.domains import domain_for
from negotiation.domains.base import InvalidOffer
from odrl import PolicyError, bundled_scenarios, count_hard_violations, load_scenario, read_policy
from parley.documents import DocumentError
from tests.odrl.desk.building import FAIR, bundled, domain_of, spec_of, term, use

ROLES = ("assigner", "assignee")


def agreement(domain, outcome):
    return json.loads(domain.agreement_download(outcome).content)


def test_the_names_and_values_that_stored_offers_use():
    domain = domain_for(bundled("container-tracking"))
    assert domain.best_outcome(1) == {
        "Recipients": ["cargo owners", "hauliers", "other ports"],
        "Number of uses": 200000,
        "Duration": 730,
        "Limit on archiving": 365,
        "Payment": 10000,
    }
    assert [words for _, words in domain.describe(domain.best_outcome(1))] == [
        "cargo owners, hauliers or other ports",
        "at most 200,000",
        "at most 730 days",
        "banned beyond 365 days",
        "€10,000",
    ]


def around(edge, issue):
    if isinstance(edge, str):
        return [str(date.fromisoformat(edge) + timedelta(days)) for days in (-1, 0, 1)]
    step = 1 if all(value == int(value) for value in issue.values) else 0.01
    return [round(edge + nudge * step, 2) for nudge in (-1, 0, 1)]


@pytest.mark.parametrize("slug", bundled_scenarios())
def test_breaches_and_shown_limits_agree_with_the_check_of_the_downloaded_agreement(slug):
    domain, documents, rng = domain_for(bundled(slug)), load_scenario(bundled_scenarios()[slug]), Random(slug)
    for role, hard in enumerate((documents.hard_provider, documents.hard_consumer)):
        [start] = domain.sample(role, 0.6, 0.9, 1, rng)
        assert 0.6 <= domain.utility(role, start) <= 0.9
        verdicts = set()
        for issue in domain.issues:
            limit = domain.sides[role].limits[issue.name]
            edges = [value for edge in limit.settings.get("allowed", ()) for value in around(edge, issue)]
            for value in [v for v in edges if issue.values[0] <= v <= issue.values[-1]] or issue.values:
                outcome = domain.validate(start | {issue.name: value})
                is_lawful = count_hard_violations(agreement(domain, outcome), hard, ROLES[role]) == 0
                assert is_lawful == limit.allows(value) == (not domain.breaches(role, outcome))
                verdicts.add(is_lawful)
        assert verdicts == {True, False}


def test_points_fall_evenly_from_ones_own_opening():
    domain = domain_for(bundled())
    assert domain.utility(0, FAIR) == pytest.approx((1 / 3 + 355 / 630 + 3000 / 4800 + 35555 / 70000) / 4)
    assert domain.utility(1, FAIR) == pytest.approx((2 / 3 + 275 / 630 + 1800 / 4800 + 34445 / 70000) / 4)


def test_the_frontier_is_lawful_for_both_and_no_lawful_deal_is_far_beyond_it():
    domain = domain_for(bundled())
    frontier = domain.frontier()
    assert not any(domain.breaches(role, point.outcome) for point in frontier for role in (0, 1))
    deals = [deal for deal in domain.sample(0, 0.4, 0.7, 150, Random(1)) if not domain.breaches(1, deal)]
    assert len(deals) > 10
    for deal in deals:
        mine, theirs = (domain.utility(role, deal) - 0.01 for role in (0, 1))
        assert any(point.utilities[0] >= mine and point.utilities[1] >= theirs for point in frontier)


@pytest.mark.parametrize(
    ("issue", "written"),
    [
        ("Payment", "€55,555"),
        ("Payment", 55555.0),
        ("Duration", "at most 365 days"),
        ("Duration", "P365D"),
        ("Purpose", "Product development or drug safety"),
    ],
)
def test_a_value_is_read_as_a_model_may_write_it(issue, written):
    assert domain_for(bundled()).validate(FAIR | {issue: written}) == FAIR


@pytest.mark.parametrize(
    ("issue", "written"),
    [
        *(("Payment", value) for value in ("", None, True, [1], 1e300, float("nan"), "$55,555", 90001)),
        *(("Duration", value) for value in ("100 months", "P100M", 100.5, "at least 365 days")),
        *(("Purpose", value) for value in ([], ["resale"], [["marketing"]], None)),
    ],
)
def test_a_value_that_is_not_one_is_refused_by_name(issue, written):
    with pytest.raises(InvalidOffer, match=issue):
        domain_for(bundled()).validate(FAIR | {issue: written})


def test_dates_cents_strict_bounds_and_exclusions():
    def policy(day, price, *places):
        until = term("dateTime", "lt", {"@value": f"{day}T23:59:59Z", "@type": "xsd:dateTime"})
        return use(
            until, term("payAmount", "eq", price, unit="EUR"), term("spatial", "isNoneOf", list(places))
        )

    hard = use(
        term("dateTime", "lt", "2027-06-01T00:00:00Z"),
        term("payAmount", "gt", 1.5, unit="EUR"),
        term("spatial", "isNoneOf", ["US"]),
    )
    domain = domain_of(policy("2027-01-31", 2.5, "US", "UK"), policy("2027-12-31", 1, "CN"), hard)
    assert domain.hard_limits(0) == [
        "End date must be 31 May 2027 or earlier.",
        "Payment must be €1.51 or more.",
        "Place must exclude US.",
    ]
    offer = domain.validate({"End date": "2027-05-31", "Payment": "1.60", "Place": "anything but US"})
    assert domain.validate(offer | {"Payment": "1,60"}) == offer
    assert [words for _, words in domain.describe(offer)] == [
        "before 31 May 2027, 23:59:59 UTC",
        "€1.60",
        "anything but US",
    ]
    assert read_policy(agreement(domain, offer)).rules == read_policy(policy("2027-05-31", 1.6, "US")).rules


def test_a_rule_or_a_term_of_one_side_is_in_or_out_and_the_rest_is_shown():
    credit = {"obligation": [{"action": "attribute"}]}
    region = term("spatial", "isPartOf", "EU")
    provider = use(region, term("count", "lteq", 5), **credit, prohibition=[{"action": "sell"}])
    domain = domain_of(provider, use(region, prohibition=[{"action": "sell"}]), {"@type": "Set", **credit})
    assert domain.best_outcome(1) == {"Number of uses": "no such condition", "Duty: crediting": "left out"}
    assert domain.breaches(0, domain.best_outcome(1)) == ["Duty: crediting must be “included”."]
    settings = domain.editor_settings(1)
    assert settings["sections"][0]["opening"] == "You may use the data where the place is part of EU"
    assert settings["fixed"] == ["You must not sell the data."]
    assert read_policy(agreement(domain, domain.best_outcome(0))).rules == read_policy(provider).rules


def test_alternatives_in_a_hard_policy_are_shown_and_judged_as_a_whole():
    def policy(count, days):
        return use(term("count", "lteq", count), term("elapsedTime", "lteq", f"P{days}D"))

    hard = {"@type": "Set", "permission": policy(100, 20)["permission"] + policy(20, 100)["permission"]}
    domain = domain_of(policy(10, 10), policy(200, 200), hard)
    assert domain.breaches(0, {"Number of uses": 100, "Duration": 20}) == []
    assert domain.breaches(0, {"Number of uses": 100, "Duration": 100})
    assert sum(line.startswith("One alternative") for line in domain.hard_limits(0)) == 2
    assert not any(domain.breaches(0, offer) for offer in domain.sample(0, 0, 1, 20, Random(1)))


def test_an_opening_that_breaks_its_own_policy_gives_way_to_the_best_lawful_offer():
    price = [use(term("payAmount", *bound)) for bound in (("eq", 900), ("eq", 100), ("lteq", 777))]
    assert domain_of(*price).best_outcome(0) == {"Payment": 777}


def test_terms_with_nothing_between_them_are_a_choice_of_the_two():
    domain = domain_of(
        use(term("spatial", "isAnyOf", ["EU"]), term("payAmount", "eq", 5, unit="EUR")),
        use(term("spatial", "isNoneOf", ["EU"]), term("payAmount", "eq", 5, unit="USD")),
    )
    assert [issue.values for issue in domain.issues] == [
        ["in EU", "in anything but EU"],
        ["a sum of $5", "a sum of €5"],
    ]
    assert domain.utility(1, {"Place": "in anything but EU", "Payment": "a sum of €5"}) == 0.5


def test_what_the_desk_cannot_take_is_refused_with_the_cause():
    few, many = (use(term("count", "lteq", count)) for count in (10, 20))
    with pytest.raises(PolicyError, match="differ in nothing"):
        spec_of(few, few)
    with pytest.raises(PolicyError, match="31 terms, and the desk takes 30"):
        spec_of(*(use(*(term(f"ex:t{n}", "lteq", value) for n in range(31))) for value in (1, 2)))
    with pytest.raises(DocumentError, match="the provider could make no offer"):
        domain_of(few, many, use(term("count", "lteq", 5)))
    with pytest.raises(DocumentError, match="format_version"):
        spec = spec_of(few, many)
        domain_for(spec.model_copy(update={"terms": spec.terms | {"format_version": 3}}))
