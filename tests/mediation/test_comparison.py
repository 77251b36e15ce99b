from dataclasses import replace

import pytest
from scipy import stats

from mediation import (
    Decision,
    Mediator,
    SimulationConfig,
    Utterance,
    compare,
    evaluate,
    fork,
    run_and_evaluate,
    simulate,
)
from mediation.comparison.report import estimate
from mediation.simulation.forks import branch
from mediation.simulation.loop import Simulation
from tests.mediation.fake_model import FakeModel

GOOD_DEAL = {"listing": "shared", "access": "step", "discount": "d20", "refund": "full", "term": "long"}


class Insider(Mediator):
    """The planted effect: it knows a package that suits everyone, and tables it for the last round."""

    def decide(self, talk, rng):
        is_due = talk.turns_left == len(talk.agenda.parties) + 1
        return Decision(Utterance(text="Try this.", package=GOOD_DEAL) if is_due else None)


def play(scenario, mediator, seed):
    config = SimulationConfig(
        scenario=scenario, mediator_kind=mediator, difficulty="hard", max_turns=30, seed=seed
    )
    return run_and_evaluate(config)


def test_the_report_detects_a_planted_effect_and_not_a_placebo(scenario):
    report = compare(
        play(scenario, kind, seed) for kind in ("none", "placebo", Insider) for seed in range(100, 130)
    )
    for measure in "agreement", "efficiency", "final_consensus":
        planted, placebo = report.differences[measure]["Insider"], report.differences[measure]["placebo"]
        assert planted.low > 0
        assert placebo.low < 0 < placebo.high
    assert report.differences["cc"]["placebo"].low < 0 < report.differences["cc"]["placebo"].high
    assert report.means["interventions"]["placebo"].mean > 1
    assert "rule-based" in report.notice


def test_the_interval_is_scipys():
    values = [0.1, -0.2, 0.35, 0.4, 0.05]
    found = estimate(values)
    assert (found.low, found.high) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


def test_values_that_never_vary_give_no_interval():
    assert not estimate([1.0]).excludes_zero
    assert not estimate([1.0, 1.0]).excludes_zero


def test_only_runs_that_share_a_seed_are_paired(scenario):
    none, placebo = play(scenario, "none", 1), play(scenario, "placebo", 1)
    report = compare([play(scenario, "placebo", 0), placebo, none, play(scenario, "none", 2)])
    difference = report.differences["cc"]["placebo"]
    assert (difference.n, difference.mean) == (1, placebo.metrics.cc - none.metrics.cc)


def test_runs_that_cannot_be_compared_are_refused(scenario):
    none, placebo = play(scenario, "none", 1), play(scenario, "placebo", 1)
    with pytest.raises(ValueError, match="Give each its own seed"):
        compare([none, none])
    with pytest.raises(ValueError, match="Name one judge"):
        compare([none, evaluate(placebo, FakeModel().client)])
    assert compare([none, placebo], judge="rule-based").baseline == "none"


def test_a_fork_shares_the_past_and_differs_by_one_intervention(scenario):
    config = SimulationConfig(scenario=scenario, mediator_kind=Insider, max_turns=30)
    run = run_and_evaluate(config, FakeModel().client)
    turn = run.trajectory.mediator_turns[0]
    judge = FakeModel()
    with_it, without_it = fork(run, turn, config, judge.client)
    assert with_it.conversation[:turn] == run.conversation[:turn]
    assert without_it.conversation[: turn - 1] == run.conversation[: turn - 1]
    assert (with_it.trajectory.mediator_turns, without_it.trajectory.mediator_turns) == ([turn], [])
    assert len(with_it.talk.party_turns) == len(without_it.talk.party_turns) == 29
    assert judge.tasks.count("stances") == 2 * (30 - turn)
    assert compare([with_it, without_it]).baseline == "without it"
    with pytest.raises(ValueError, match=f"did not speak at turn 1. Use one of {turn}"):
        fork(run, 1, config)


def test_a_fork_played_from_another_seed_has_the_same_parties(scenario):
    def parties(simulation):
        return [(party.mode, party.patience) for party in simulation.parties.values()]

    config = SimulationConfig(scenario=scenario, mediator_kind=Insider, difficulty="easy", max_turns=6)
    start = branch(simulate(config), 3, keeps_intervention=True, seed=9)
    assert parties(Simulation(replace(config, seed=9), start)) == parties(Simulation(config))
