"""`first_format.json` was written by 74dc423: a scenario, Bambon's moves on it, and a saved Bambon."""

import json
from pathlib import Path

from negotiation.domains import domain_for
from negotiation.partners.strategies import Turn
from negotiation.specs import ScenarioSpec, SeatSetup, SessionSetup
from odrl import Bambon
from odrl.desk.partner import BambonPlayer
from tests.odrl.documents import term, use, value_of

STORED = json.loads(Path(__file__).with_name("first_format.json").read_bytes())
SCENARIO = ScenarioSpec.model_validate(STORED["scenario"])


def test_a_stored_scenario_keeps_its_issues_and_bambon_makes_the_same_moves_on_it():
    setup = SessionSetup(scenario=SCENARIO, seats=(SeatSetup(), SeatSetup()), seed=1, n_steps=8)
    domain = domain_for(SCENARIO)
    assert domain.validate(STORED["person"]) == domain.best_outcome(1)
    player = BambonPlayer(domain, 0, setup)
    turns = [
        Turn(made, setup.relative_time(made, 0), STORED["person"] if made else None, True)
        for made in range(0, 16, 2)
    ]
    assert [player.decide(turn).offer for turn in turns] == STORED["bambon"]


def test_a_stored_scenario_opens_even_if_the_check_now_refuses_its_offers():
    terms = json.loads(json.dumps(SCENARIO.terms))
    for opening in ("provider", "consumer"):
        terms[opening]["permission"][0]["constraint"].append(term("unitOfCount", "eq", "perUser"))
    domain = domain_for(SCENARIO.model_copy(update={"terms": terms}))
    assert domain.describe(STORED["person"]) and domain.editor_settings(0) and not domain.frontier()
    assert domain.breaches(0, domain.best_outcome(0))


def test_a_saved_bambon_carries_on():
    agent = Bambon.from_state(STORED["state"])
    _, bid = agent.observe(use(term("count", "lteq", 300), term("purpose", "neq", "b")), 1)
    assert (STORED["state"]["version"], value_of(bid, "count")) == (1, 100)
