import pytest

from odrl import bundled_scenarios, count_hard_violations, load_scenario
from odrl.policies.model import all_conditions, all_rules, leaves
from odrl.policies.vocabulary import DECIDABLE_OPERATORS, DUTY_KINDS, RULE_KINDS
from odrl.tournament.oracle import certify
from tests.odrl.documents import agents, play


@pytest.fixture(scope="module")
def scenarios():
    return {slug: load_scenario(folder) for slug, folder in bundled_scenarios().items()}


def documents(scenario):
    return [scenario.provider, scenario.consumer, scenario.hard_provider, scenario.hard_consumer]


def test_fifty_model_written_scenarios_use_every_operator_and_kind_of_rule(scenarios):
    assert len({found.meta["sector"] for found in scenarios.values()}) == 50
    assert {found.meta["origin"] for found in scenarios.values()} == {"model-written"}
    assert sum(not found.meta["feasible"] for found in scenarios.values()) == 8
    rules = [r for found in scenarios.values() for each in documents(found) for r in all_rules(each.rules)]
    assert {rule.kind for rule in rules} == {*RULE_KINDS, *DUTY_KINDS}
    assert {term.operator for rule in rules for term in leaves(all_conditions(rule))} == DECIDABLE_OPERATORS


def test_the_oracle_certifies_each_and_each_opening_is_lawful_for_its_own_side_alone(scenarios):
    for slug, found in scenarios.items():
        witness, clashes = certify(found, "strict")
        assert (witness is not None, not clashes) == (found.meta["feasible"],) * 2, slug
        breaks = [
            count_hard_violations(opening, hard, role) > 0
            for opening in (found.provider, found.consumer)
            for hard, role in ((found.hard_provider, "assigner"), (found.hard_consumer, "assignee"))
        ]
        assert breaks == [False, True, True, False], slug


def test_two_bambons_close_just_those_that_have_a_lawful_deal(scenarios):
    for slug, found in list(scenarios.items())[::3]:
        assert bool(play(*agents(documents(found)))[1]) == found.meta["feasible"], slug
