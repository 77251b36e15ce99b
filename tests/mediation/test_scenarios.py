import json

import pytest
import yaml

from mediation import load_scenario
from mediation.scenarios import Scenario, bundled_scenarios
from mediation.scenarios.outcome import outcome_of
from mediation.scenarios.packages import acceptable_points

BOTH_ACCEPT = {"design": True, "sales": True}


def test_the_bundled_scenarios_have_their_shapes():
    shapes = {
        scenario.slug: (len(scenario.parties), [len(topic.options) for topic in scenario.topics])
        for scenario in bundled_scenarios().values()
    }
    assert shapes == {
        "insurer_drug_contract": (3, [2, 3, 5, 3, 2]),
        "hospital_drug_policy": (5, [4, 3, 3]),
        "shared_order_system": (4, [3, 4, 3, 3]),
        "river_drought": (6, [4, 4, 3]),
        "hospital_management": (5, [4, 3, 4, 4]),
        "engine_order": (6, [5, 3, 4, 4]),
    }
    assert list(shapes) == list(bundled_scenarios())


@pytest.mark.parametrize("slug", bundled_scenarios())
def test_a_deal_is_possible_but_hard_to_find(slug):
    scenario = load_scenario(slug)
    assert 0.05 < len(acceptable_points(scenario)) / scenario.package_count < 0.12
    for party in scenario.parties:
        assert any(other.points_for(party.best_package) < other.walk_away for other in scenario.parties)
    for topic in scenario.topics:
        assert len({party.best_package[topic.id] for party in scenario.parties}) > 1


@pytest.mark.parametrize(("name", "dump"), [("own.json", json.dumps), ("own.YML", yaml.safe_dump)])
def test_a_researchers_file_loads(tmp_path, office_move, name, dump):
    (tmp_path / name).write_text(dump(office_move), encoding="utf-8-sig")
    assert load_scenario(tmp_path / name) == Scenario(**office_move)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s["parties"][0]["points"]["date"].pop("may"), '"design" has no points for date/may'),
        (lambda s: s["parties"][0]["points"].update(desk={"big": 1}), "has points for desk/big"),
        (lambda s: s["parties"][1].update(walk_away=10), "Lower its walk_away"),
        (lambda s: s["parties"][1].update(id="design"), 'Two parties have the id "design"'),
        (lambda s: s["parties"][1].update(id="mediator"), "is the mediator's"),
        (lambda s: s["parties"][1].update(id="the sales team"), "is not an id"),
        (lambda s: s["topics"][0]["options"].pop("top"), "leaves nothing to choose"),
        (lambda s: s["topics"][0]["options"].update({False: "no move"}), "has no points for floor/false"),
        (lambda s: s.update(backgrond="typo"), "backgrond"),
    ],
)
def test_a_faulty_scenario_is_explained(tmp_path, office_move, spoil, message):
    spoil(office_move)
    (tmp_path / "own.yaml").write_text(yaml.safe_dump(office_move))
    with pytest.raises(ValueError, match=f"own.yaml: .*{message}"):
        load_scenario(tmp_path / "own.yaml")


def test_the_trade_is_efficient(office_move):
    outcome = outcome_of(Scenario(**office_move), {"floor": "top", "date": "june"}, BOTH_ACCEPT)
    assert (outcome.agreement, outcome.pareto_optimal) == (True, True)
    assert outcome.points == {"design": 8, "sales": 6}
    assert (outcome.efficiency, outcome.nash_ratio, outcome.fairness) == pytest.approx((1, 1, 4 / 6))


def test_the_wrong_trade_is_not(office_move):
    outcome = outcome_of(Scenario(**office_move), {"floor": "ground", "date": "may"}, BOTH_ACCEPT)
    assert (outcome.pareto_optimal, outcome.efficiency, outcome.fairness) == (False, 0.2, 0)


def test_one_refusal_leaves_everyone_their_walk_away_value(office_move):
    votes = {"design": None, "sales": False}
    outcome = outcome_of(Scenario(**office_move), {"floor": "top", "date": "may"}, votes)
    assert (outcome.agreement, outcome.efficiency, outcome.fairness) == (False, 0, None)
    assert outcome.points == {"design": 2, "sales": 2}


def test_a_missing_vote_is_neither_a_deal_nor_a_breakdown(office_move):
    votes = {"design": None, "sales": True}
    outcome = outcome_of(Scenario(**office_move), {"floor": "top", "date": "june"}, votes)
    assert (outcome.agreement, outcome.efficiency, outcome.points) == (None, None, {})
