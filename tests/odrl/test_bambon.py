import json
import re

import pytest

from odrl import (
    Bambon,
    HardPolicyVeto,
    NegotiationInfeasible,
    count_hard_violations,
    find_lawful_deal,
    read_policy,
)
from odrl.bargaining.signals import context_and_severity
from tests.odrl.documents import EURO, agents, play, policy, rule, scenario, term, use, value_of
from tests.odrl.test_hostile_rival import Pushover

PAYMENT = rule("compensate", term("payAmount", "eq", 900, unit=EURO))


def up_to(count, *more):
    return use(term("odrl:count", "odrl:lteq", count), *more)


def minimal_loop(provider, consumer, offer):
    for _ in range(50):
        for agent in (provider, consumer):
            signals, offer = agent.observe(offer)
            assert (signals is not None) == (offer["@type"] == "odrl:Agreement")
            if signals is not None:
                return signals, offer
    return None, None


@pytest.mark.parametrize("consumer_hard", [None, use(term("count", "gteq", 50)), up_to(400)])
def test_the_minimal_loop_agrees_with_no_roles_given(consumer_hard):
    provider_hard = up_to(100, term("purpose", "isAnyOf", ["research", "teaching"]))
    consumer_init = up_to(300, term("odrl:purpose", "odrl:eq", "marketing"))
    provider = Bambon(
        name="Provider", init_offer=up_to(10, term("purpose", "eq", "research")), hard_policy=provider_hard
    )
    consumer = Bambon(name="Consumer", init_offer=consumer_init, hard_policy=consumer_hard)
    signals, agreement = minimal_loop(provider, consumer, consumer_init)
    assert list(signals) == [("permission", "use")]
    for hard in (provider_hard, consumer_hard):
        assert count_hard_violations(agreement, hard, role=None) == 0


def test_self_play_closes_feasible_scenarios_lawfully():
    closed = 0
    for seed in range(100):
        documents = scenario(seed)
        moves, agreement = play(*agents(documents, seed=seed))
        if agreement:
            closed += 1
            assert agreement == moves[-2] | {"@type": "odrl:Agreement"}
            assert count_hard_violations(agreement, documents[2], "assigner") == 0
            assert count_hard_violations(agreement, documents[3], "assignee") == 0
    assert closed >= 95


def test_self_play_closes_no_infeasible_scenario():
    for seed in range(100):
        documents = scenario(seed, feasible=False, issues=2)
        assert play(*agents(documents, seed=seed))[1] is None


def test_whether_a_lawful_deal_exists_is_known_beforehand():
    for seed in range(8):
        assert find_lawful_deal(*scenario(seed)).exists is True
        assert find_lawful_deal(*scenario(seed, feasible=False)).exists is False


def test_a_seed_fixes_the_moves():
    first, again, other = (play(*agents(scenario(1), seed=seed))[0] for seed in (5, 5, 6))
    assert first == again != other


@pytest.mark.parametrize("seed", range(4))
def test_an_agent_restored_from_json_at_each_move_plays_the_same(seed):
    moves, _ = play(*agents(scenario(seed)))
    sides = list(agents(scenario(seed)))
    offer = sides[0].opening_offer()
    for number, expected in enumerate(moves[1:], 1):
        sides[number % 2] = Bambon.from_state(json.loads(json.dumps(sides[number % 2].to_state())))
        _, offer = sides[number % 2].observe(offer)
        assert offer == expected


def test_a_state_from_a_later_release_is_refused():
    with pytest.raises(ValueError, match="version 3"):
        Bambon.from_state(Bambon("Us", use()).to_state() | {"version": 3})


def test_proposals_are_values_that_a_person_would_write():
    shapes = {
        "count": r"\d+",
        "dateTime": r"\d{4}-\d\d-\d\d",
        "elapsedTime": r"P\d+D",
        "payAmount": r"\d+(\.\d\d?)?",
    }
    terms = [
        constraint
        for seed in range(8)
        for move in play(*agents(scenario(seed)))[0]
        for each in read_policy(move).rules
        for constraint in each.constraints
        if constraint.operand in shapes
    ]
    assert {constraint.operand for constraint in terms} == set(shapes)
    assert all(re.fullmatch(shapes[constraint.operand], constraint.values[0].text) for constraint in terms)


@pytest.mark.parametrize(
    ("role", "addition", "stays"),
    [
        ("assigner", {"obligation": [PAYMENT]}, True),
        ("assignee", {"obligation": [PAYMENT]}, False),
        (None, {"obligation": [PAYMENT]}, False),
        ("assigner", {"permission": [rule("use"), rule("sell")]}, False),
        ("assignee", {"permission": [rule("use"), rule("sell")]}, True),
        (None, {"permission": [rule("use"), rule("sell")]}, False),
    ],
)
def test_an_unrequested_rule_is_struck_unless_it_cannot_hurt(role, addition, stays):
    _, answer = Bambon("Us", use(), role=role).observe(use() | addition, rounds_left=0)
    assert len(read_policy(answer).rules) == 1 + stays


def test_a_term_that_cannot_be_negotiated_must_match():
    agent = Bambon("Us", use(term("spatial", "isPartOf", "EU")), role="assigner")
    signals, answer = agent.observe(use(term("spatial", "isPartOf", "World")), rounds_left=0)
    assert (signals, value_of(answer, "spatial")) == (None, "EU")


@pytest.mark.parametrize("has_deadline", [False, True])
def test_one_settled_action_closes_a_deal_with_the_prohibitions_intact(has_deadline):
    def offer(read, derive):
        rules = rule("read", term("count", "lteq", read)), rule("derive", term("count", "lteq", derive))
        return policy(*rules, prohibition=[rule("sell")])

    provider = Bambon("Provider", offer(10, 10), offer(100, 20), role="assigner")
    answers = [
        provider.observe(offer(50, 500), left if has_deadline else None)[1] for left in range(15, -1, -1)
    ]
    alone = [answer for answer in answers if len(answer["permission"]) == 1]
    assert (alone[0]["permission"], alone[0]["prohibition"]) == (
        offer(50, 0)["permission"][:1],
        [rule("sell")],
    )


def test_when_only_the_missing_role_blocks_a_deal_the_error_says_so():
    agent = Bambon("Consumer", up_to(300), use(term("count", "gteq", 50)))
    with pytest.raises(NegotiationInfeasible, match='With role="assignee" it could be accepted'):
        for _ in range(61):
            agent.observe(up_to(80))


def test_with_a_deadline_bambon_stays_to_the_end_and_takes_a_lawful_last_offer():
    agent = Bambon("Provider", up_to(10), up_to(100), role="assigner", max_rounds=5)
    for rounds_left in range(40, 0, -1):
        assert agent.observe(up_to(500), rounds_left)[0] is None
    assert agent.observe(up_to(100), 0)[1] == up_to(100) | {"@type": "odrl:Agreement"}


def test_near_a_deadline_bambon_offers_what_the_rival_asks_and_no_more():
    def offer(count, share):
        return use(term("count", "lteq", count), term("percentage", "lteq", share))

    agent = Bambon("Provider", offer(0, 0), offer(900, 90), role="assigner")
    for rounds_left in range(40, 1, -1):
        agent.observe(offer(1000, 100), rounds_left)
    _, bid = agent.observe(offer(1000, 30), 1)
    assert 1.3 <= value_of(bid, "count") / 1000 + value_of(bid, "percentage") / 100 < 1.35


def test_bambon_never_offers_more_than_the_rival_has_asked_for():
    agent = Bambon(
        "Provider", up_to(10, term("media", "eq", "a")), up_to(100, term("media", "eq", "a")), role="assigner"
    )
    bids = [agent.observe(up_to(20, term("media", "eq", "b")), left)[1] for left in range(9, -1, -1)]
    counts = [value_of(bid, "count") for bid in bids]
    assert counts == sorted(counts) and (counts[0], counts[-1]) == (pytest.approx(11, abs=1), 20)


@pytest.mark.parametrize(
    ("operand", "need", "wish", "offered", "least"),
    [("count", 50, 90, 10, 52), ("dateTime", "2027-03-10", "2027-09-01", "2027-01-01", "2027-03-12")],
)
def test_a_strict_bound_meets_a_strict_need_with_a_whole_step_between(operand, need, wish, offered, least):
    agent = Bambon("Us", use(term(operand, "lt", wish)), use(term(operand, "gt", need)), role="assignee")
    bids = [agent.observe(use(term(operand, "lt", offered)), left)[1] for left in range(5, -1, -1)]
    assert bids[-1]["permission"] == use(term(operand, "lt", least))["permission"]


def test_bambon_concedes_steadily_and_alike_with_a_deadline_and_without():
    def counts(turns):
        agent = Bambon("Provider", up_to(0), up_to(900), role="assigner", lr=1)
        left = range(turns - 1, -1, -1) if turns else [None] * 9
        return [value_of(agent.observe(up_to(1000), each)[1], "count") for each in left]

    assert counts(None) == counts(10)[:9]
    for turns in (20, 50):
        bids = counts(turns)
        assert 400 < bids[turns // 2] < 650 and bids[-2] == 900


def test_bambon_keeps_a_concession_that_the_rival_once_did_without():
    def offer(count, share):
        return use(term("count", "lteq", count), term("percentage", "lteq", share))

    agent = Bambon("Provider", offer(0, 0), offer(900, 90), role="assigner")
    asked = [offer(1000, 100), offer(300, 100), offer(1000, 40), *[offer(1000, 100)] * 14]
    bids = [agent.observe(each, 19 - number)[1] for number, each in enumerate(asked)]
    assert (value_of(bids[-1], "count"), value_of(bids[-1], "percentage")) == (pytest.approx(300, abs=20), 40)


@pytest.mark.parametrize(("ours", "theirs"), [("duty", "obligation"), ("obligation", "duty")])
def test_a_price_moves_when_one_side_has_a_duty_and_the_other_an_obligation(ours, theirs):
    def priced(kind, operator, price):
        payment = [rule("compensate", term("payAmount", operator, price, unit=EURO))]
        parties = {"assigner": "urn:seller", "assignee": "urn:buyer"}
        if kind == "duty":
            return policy(rule("use", duty=payment, **parties))
        return policy(rule("use", **parties), obligation=[payment[0] | parties])

    hard = priced(ours, "gteq", 400), priced(theirs, "lteq", 600)
    _, agreement = play(*agents([priced(ours, "eq", 900), priced(theirs, "eq", 100), *hard]))
    [price] = re.findall(r'"rightOperand": (\d+)', json.dumps(agreement))
    assert 400 <= int(price) <= 600


@pytest.mark.parametrize("shimmed", [False, True])
@pytest.mark.parametrize(
    "trick",
    [
        {"permission": [rule("use", term("count", "lteq", 50), term("unitOfCount", "eq", "perUser"))]},
        {"permission": [rule("use", term("count", "lteq", 50), **{"urn:unless": "paid"})]},
        {"permission": [rule("use")], "constraint": [term("count", "lteq", 50)]},
        {"@context": ["http://www.w3.org/ns/odrl.jsonld", "https://example.com/context"]},
        {"obligation": [PAYMENT | {"compensatedParty": "urn:other"}]},
    ],
)
def test_a_hidden_breach_is_answered_with_the_same_offer_mended(trick, shimmed):
    hard, fair = (up_to(count) | {"obligation": [PAYMENT]} for count in (100, 50))
    agent = (
        HardPolicyVeto(Pushover(), hard, "assigner") if shimmed else Bambon("Us", fair, hard, role="assigner")
    )
    signals, answer = agent.observe(fair | trick, *[0] * (not shimmed))
    assert (signals, read_policy(answer)) == (None, read_policy(fair))


def test_an_unknown_property_in_bambons_own_opening_is_named_and_never_struck():
    agent = Bambon("Us", policy(rule("use", **{"urn:vetted": True})), use(), role="assigner")
    with pytest.raises(NegotiationInfeasible, match=r'opening breaks its own hard policy.*"urn:vetted"'):
        agent.observe(use(), 0)


def test_openings_about_different_assets_have_no_lawful_deal():
    found = find_lawful_deal(up_to(1) | {"target": "urn:a"}, up_to(9) | {"target": "urn:b"}, None, None)
    assert found.exists is False and "offers urn:a, and the consumer asks for urn:b" in found.clashes[0]


def test_context_is_the_mean_similarity_and_severity_leans_on_the_worst_issue():
    assert context_and_severity([0.0, 1.0, 0.5]) == pytest.approx((0.5, 0.7 + 0.3 * 0.95))
    signals, _ = Bambon("Us", up_to(10), no_agreement_until=0).observe(up_to(10))
    assert signals == {("permission", "use"): (1.0, 0.0)}
