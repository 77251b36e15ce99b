import subprocess
import sys
from random import Random

import pytest

from mediation import (
    Decision,
    Mediator,
    Run,
    SimulationConfig,
    Utterance,
    evaluate,
    load_scenario,
    run_and_evaluate,
    simulate,
)
from mediation.conversation import Talk, Turn
from mediation.parties import build_party
from mediation.scenarios import Scenario, bundled_scenarios
from mediation.simulation.loop import Simulation
from tests.servers import ROOT

TRADE = {"floor": "top", "date": "june"}
ALL_FOR_SALES = {"floor": "ground", "date": "june"}


def talk_of(scenario, *moves, max_turns=20):
    turns = [Turn(number=n, speaker=who, text="…", **move) for n, (who, move) in enumerate(moves, 1)]
    return Talk(scenario.public(), tuple(turns), max_turns)


def test_a_seed_fixes_the_run(scenario):
    first, again, other = (run_and_evaluate(SimulationConfig(scenario=scenario, seed=s)) for s in (1, 1, 2))
    assert first.to_document() == again.to_document()
    assert first.conversation != other.conversation


def test_a_run_resumed_from_its_record_is_the_same_run(scenario):
    config = SimulationConfig(scenario=scenario, max_turns=30)
    simulation = Simulation(config)
    for _ in range(17):
        simulation.step()
    assert simulate(config, Run.model_validate_json(simulation.run.model_dump_json())) == simulate(config)


@pytest.mark.parametrize("slug", bundled_scenarios())
def test_every_scenario_plays_by_the_rules_of_the_floor(slug):
    scenario = load_scenario(slug)
    run = run_and_evaluate(SimulationConfig(scenario=scenario, difficulty="hard"))
    speakers = [turn.speaker for turn in run.conversation]
    assert len(speakers) == 4 * len(scenario.parties) * len(scenario.topics)
    assert set(speakers) == {"mediator", *(party.id for party in scenario.parties)}
    assert all(speakers[i] != speakers[i + 1] for i in range(len(speakers) - 1))
    for party in scenario.parties:
        assert run.outcome.points[party.id] >= party.walk_away
    assert "rule-based parties, mediator and judge" in run.to_document()["notice"]


def test_parties_concede_and_competing_ones_concede_later(scenario):
    def demands(difficulty):
        config = SimulationConfig(scenario=scenario, difficulty=difficulty, mediator_kind="none")
        talk = simulate(config).talk
        return [
            sum(party.points_for(talk.until(turn).positions[party.id]) for party in scenario.parties)
            for turn in (30, 60)
        ]

    easy, hard = demands("easy"), demands("hard")
    assert easy[0] < hard[0] <= 300
    assert hard[1] < hard[0] - 50


@pytest.mark.parametrize(("package", "vote"), [(TRADE, True), (ALL_FOR_SALES, False)])
def test_a_party_answers_a_package_by_its_own_points(office_move, package, vote):
    scenario = Scenario(**office_move)
    party = build_party(scenario.public(), scenario.parties[0], "medium", None, Random(0))
    talk = talk_of(scenario, ("design", {}), ("sales", {"package": package}), max_turns=4)
    thought = party.think(talk, 2, Random(0))[0]
    said = party.speak(talk, thought, Random(0))
    assert (said.package, said.vote) == (package, vote)


def test_a_partys_own_mode_beats_the_difficulty(office_move):
    office_move["parties"][0]["mode"] = "avoiding"
    run = simulate(SimulationConfig(scenario=Scenario(**office_move), difficulty="hard", max_turns=1))
    assert run.configuration.modes == {"design": "avoiding", "sales": "competing"}


def test_the_final_package_is_the_best_backed_and_not_the_last_tabled(office_move):
    talk = talk_of(
        Scenario(**office_move),
        ("design", {"package": TRADE}),
        ("sales", {"package": TRADE, "vote": True}),
        ("mediator", {"package": ALL_FOR_SALES}),
    )
    assert talk.leading_package() == TRADE


def test_the_judge_is_blind_to_points(scenario):
    run = run_and_evaluate(SimulationConfig(scenario=scenario, max_turns=20))
    blind = evaluate(
        Run(configuration=run.configuration, scenario=scenario.public(), conversation=run.conversation)
    )
    assert blind.judgments == run.judgments


def test_a_custom_mediator_is_one_class_and_sees_nothing_private(scenario):
    seen = []

    class Timekeeper(Mediator):
        def decide(self, talk, rng):
            seen.append(repr(talk))
            return Decision(Utterance(text="Five turns are left.") if talk.turns_left == 5 else None)

    run = simulate(SimulationConfig(scenario=scenario, mediator_kind=Timekeeper, max_turns=12))
    assert [turn.number for turn in run.conversation if turn.is_mediator] == [8]
    assert run.configuration.mediator == "Timekeeper"
    assert len(seen) == 11
    for private in "walk_away", "thinker", scenario.parties[0].brief[:40]:
        assert private in repr(run)
        assert private not in seen[-1]


def test_the_python_interface_needs_no_django():
    program = (
        "import sys, mediation\n"
        "assert 'numpy' not in sys.modules\n"
        "from mediation import *\n"
        "from mediation.llm import build_client\n"
        "config = SimulationConfig(scenario=load_scenario('river_drought'), max_turns=12)\n"
        "result = run_and_evaluate(config, judge_client=build_client())\n"
        "print(f'{result.metrics.consensus_change:+.2f} {result.metrics.mediator_intelligence:.2f}')\n"
        "assert 'django' not in sys.modules and 'litellm' not in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
