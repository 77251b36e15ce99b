import json

import pytest

from mediation import SimulationConfig, evaluate, run_and_evaluate, simulate
from mediation.evaluation.judgments import Judgments
from mediation.evaluation.trajectory import trajectory_of
from tests.mediation.fake_model import DIMENSIONS, FakeModel


@pytest.fixture
def run(scenario):
    return simulate(SimulationConfig(scenario=scenario, max_turns=20))


def opening_scores(talk, by_topic):
    pairs = [("finance", "maker"), ("finance", "medical"), ("maker", "medical")]
    scored = [
        {"turn": 0, "pair": pair, "scores": {t: {"overall": scores[i]} for t, scores in by_topic.items()}}
        for i, pair in enumerate(pairs)
    ]
    return trajectory_of(talk, Judgments(judge="j", pairs=scored))


def test_consensus_is_the_mean_over_pairs_and_then_topics(run):
    trajectory = opening_scores(run.talk, {"term": [0.1, 0.2, 0.6], "access": [1, 1, 0.7]})
    assert (trajectory.consensus["term"][-1], trajectory.overall[-1]) == pytest.approx((0.3, 0.6))


def test_the_worked_aggregation_case_matches(run, samples):
    case = json.loads((samples / "mediation" / "metric-cases.json").read_text())["aggregation_case"]
    found = opening_scores(
        run.talk, {"discount": case["pair_scores"]["price"], "term": case["pair_scores"]["term"]}
    )
    means = {
        "price": found.consensus["discount"][0],
        "term": found.consensus["term"][0],
        "overall": found.overall[0],
    }
    assert means == pytest.approx(case["expected"], abs=1e-9)


def test_only_the_speakers_pairs_on_the_mentioned_topics_are_scored_again(run):
    judgments = evaluate(run, FakeModel().client).judgments[0]
    mentioned = {reading.turn: set(reading.stances) for reading in judgments.stances}
    assert any(turn.is_mediator for turn in run.conversation)
    for turn in run.conversation:
        scored = [judgment for judgment in judgments.pairs if judgment.turn == turn.number]
        assert len(scored) == (0 if turn.is_mediator else 2)
        assert all(turn.speaker in j.pair and set(j.scores) == mentioned[turn.number] for j in scored)
        for topic, series in run.trajectory.consensus.items():
            if topic not in mentioned.get(turn.number, ()):
                assert series[turn.number] == series[turn.number - 1]
    assert run.metrics.mi == 3.5


def test_sixty_turns_take_at_most_300_calls(scenario):
    model = FakeModel()
    run_and_evaluate(SimulationConfig(scenario=scenario, mediator_kind="none"), model.client)
    assert len(model.requests) == 3 + 3 + 60 + 120


def steady_but_failing(at):
    def reply(task, request):
        prompt = request.messages[0]["content"]
        if task != "agreement":
            return None
        if at(prompt):
            return "?"
        topics = prompt.partition("Topics to score: ")[2].partition("\n")[0].split(", ")
        return {"scores": {topic: dict.fromkeys(DIMENSIONS, 0.75) for topic in topics}}

    return FakeModel(reply)


def test_a_failed_judgment_is_counted_and_is_never_a_zero(run):
    model = steady_but_failing(lambda prompt: "Nobody has spoken" in prompt or "\n20. " in prompt)
    document = evaluate(run, model.client).to_document()
    assert document["failed_judgments"] == 5
    assert set(document["trajectory"]["overall"]) == {0.75}


def test_with_most_judgments_missing_there_are_no_metrics(run):
    evaluate(run, steady_but_failing(lambda prompt: "Nobody has spoken" not in prompt).client)
    assert (run.metrics.cc, run.metrics.tle, run.metrics.mi, run.trajectory.overall) == (None, None, None, [])


def test_judging_again_asks_only_for_what_failed(run):
    evaluate(run, steady_but_failing(lambda prompt: "\n20. " in prompt).client)
    model = FakeModel()
    evaluate(run, model.client)
    assert model.tasks == ["agreement"] * 2
    assert [judgments.failed for judgments in run.judgments] == [[]]


def test_several_judges_are_kept_and_compared(run):
    evaluate(run)
    evaluate(run, FakeModel(name="a").client)
    evaluate(run, FakeModel(name="b").client)
    agreement = {pair.judges: pair for pair in run.judge_agreement}
    assert agreement["a", "b"].correlation == pytest.approx(1)
    assert agreement["a", "b"].mean_absolute_difference == 0
    assert abs(agreement["rule-based", "a"].change_correlation) < 0.5
    assert run.metrics == run.metrics_by("b") != run.metrics_by("rule-based")
