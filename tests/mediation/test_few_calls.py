"""With few calls, one call does the work of several."""

import threading
from collections import Counter

import pytest

from mediation import evaluate, load_scenario, simulate
from mediation.comparison.usage import expected_usage
from mediation.prompts import bundled_prompts, digest
from tests.mediation.fake_model import FakeModel
from tests.mediation.test_model_runs import config_for


def test_the_usual_prompts_are_as_they_were_released():
    assert digest(bundled_prompts()) == "5335a439a249" != digest(bundled_prompts(few_calls=True))


def test_parties_think_while_the_mediator_decides(scenario):
    everyone = threading.Barrier(len(scenario.parties) + 1, timeout=30)

    def meet(task, request):
        if task in ("diagnose", "think and rate"):
            everyone.wait()
        return {"diagnosis": "All is well.", "rating": 1} if task == "diagnose" else None

    model = FakeModel(meet, few_calls=True)
    [turn] = simulate(config_for(scenario, model, max_turns=1)).conversation
    assert Counter(model.tasks) == {"diagnose": 1, "think and rate": len(scenario.parties), "speak": 1}
    assert sum(thought.voiced for thought in turn.thoughts) == 1


def test_a_brief_stays_in_its_own_partys_prompts(scenario):
    model = FakeModel(few_calls=True)
    simulate(config_for(scenario, model, max_turns=8))
    party = scenario.parties[0]
    prompts = [request.messages[0]["content"] for request in model.requests]
    assert {text.partition(" in this")[0] for text in prompts if party.brief[:60] in text} == {
        f"You are {party.name} ({party.id})"
    }


@pytest.mark.parametrize("slug", ["insurer_drug_contract", "river_drought"])
def test_the_judge_scores_the_same_pairs_and_topics_in_fewer_calls(slug):
    run = simulate(config_for(load_scenario(slug), FakeModel(), max_turns=12))
    usual, few = FakeModel(name="usual"), FakeModel(name="few", few_calls=True)
    readings = evaluate(evaluate(run, usual.client), few.client).judgments
    first, second = ([(j.turn, j.pair, list(j.scores), j.failure) for j in each.pairs] for each in readings)
    assert first == second
    expected = expected_usage(run.scenario, "social", 12, few_calls=True)["judge"].calls
    assert len(few.requests) == pytest.approx(expected, rel=0.15)
    assert len(few.requests) < 0.8 * len(usual.requests)


def test_pairs_that_failed_together_are_missing_and_asked_again(scenario):
    run = simulate(config_for(scenario, FakeModel(), max_turns=3))
    broken = FakeModel(lambda task, _: {"pairs": {}} if task.endswith("each pair") else None, few_calls=True)
    assert evaluate(run, broken.client).judgments[0].failed == run.judgments[0].pairs
    mended = FakeModel(few_calls=True)
    assert not evaluate(run, mended.client).judgments[0].failed
    assert set(mended.tasks) == {"agreement of each pair"}
