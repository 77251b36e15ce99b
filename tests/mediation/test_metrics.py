import json
import math
from random import Random
from statistics import fmean

import pytest

from mediation.evaluation.metrics import compute_metrics
from mediation.evaluation.trajectory import Trajectory
from parley.documents import DocumentError, parse


def metrics_of(series, definitions="default", **rest):
    trajectory = Trajectory(n_turns=len(series) - 1, consensus={"price": series}, **rest)
    return compute_metrics(trajectory, definitions)


@pytest.fixture
def cases(samples):
    return json.loads((samples / "mediation" / "metric-cases.json").read_text())


def test_every_worked_case_matches_in_both_definitions(cases):
    assert cases["cases"]
    for case in cases["cases"]:
        for definitions, key in ("default", "expected"), ("authors", "authors_code"):
            found = compute_metrics(Trajectory(**case), definitions).model_dump(mode="json")
            for name, value in {**case[key], "cc_adaptive_window": case["cc_adaptive_window"]}.items():
                expected = value if name == "drop_events" else pytest.approx(value, abs=cases["tolerance"])
                assert found[name] == expected, (case["id"], definitions, name)


def test_the_worked_intelligence_case_matches(cases):
    case = cases["mi_case"]
    scores = {"scores_per_intervention": case["scores_per_intervention"]}
    assert metrics_of([0.5], **scores).mi == case["expected"]
    assert metrics_of([0.5], "authors", **scores).mi == case["authors_code"]


def test_a_dip_and_a_recovery_worked_by_hand():
    series = [0.6] * 10 + [0.4] * 4 + [0.9] * 6
    talk = {"mediator_turns": [13], "mediator_targets": {13: ["price"]}, "mentions": {"price": [10, 13, 14]}}
    ours, theirs = metrics_of(series, **talk), metrics_of(series, "authors", **talk)
    assert (ours.cc, ours.tle, ours.rl, ours.me) == pytest.approx((0.1, 0.1, 3, 0.14))
    assert (theirs.cc, theirs.tle, theirs.rl, theirs.me) == pytest.approx((0.1, 0, 1.5, 0.14))


def test_a_fall_of_exactly_the_threshold_is_a_drop_only_for_the_authors():
    series = [0.8] * 10 + [0.7]
    assert metrics_of(series).drop_events == []
    assert metrics_of(series, "authors").drops_unanswered == 1


def test_an_intervention_with_no_applicable_rating_counts_zero_only_for_the_authors():
    scores = {"scores_per_intervention": [[2, 4, None, -1], [-1, -1, -1, -1]]}
    assert metrics_of([0.5], **scores).mi == 3
    assert metrics_of([0.5], "authors", **scores).mi == 1.5


def test_undefined_metrics_are_none_or_the_authors_marker():
    ours, theirs = metrics_of([0.5, 0.6]), metrics_of([0.5, 0.6], "authors")
    assert (ours.cc, ours.tle, ours.rl, ours.me, ours.mi) == (None,) * 5
    assert (theirs.cc, theirs.tle, theirs.rl, theirs.me, theirs.mi) == (None, 0, -1, -1, None)
    assert math.isnan(ours.mediator_intelligence)


def test_effectiveness_rewards_speaking_after_a_drop_in_pure_noise():
    rng = Random(0)
    scores = []
    for _ in range(100):
        series, turns = [0.5], []
        while len(series) <= 60:
            if len(series) > 1 and series[-2] - series[-1] > 0.1:
                turns.append(len(series))
                series.append(series[-1])
            else:
                series.append(rng.uniform(0.35, 0.65))
        targets = {turn: ["price"] for turn in turns}
        scores.append(metrics_of(series, mediator_turns=turns, mediator_targets=targets).me)
    assert fmean(score > 0 for score in scores) > 0.9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n_turns": 5}, '"price" has 3 values. Give 6'),
        ({"consensus": {"price": [0.1, 45, 0.3]}}, "less than or equal to 1"),
        ({"mediator_turns": [3]}, "There is no turn 3"),
        ({"mediator_targets": {"1": ["term"]}}, 'The topic "term" has no series'),
        ({"scores_per_intervention": [[7]]}, "A rating is from 1 to 5"),
    ],
)
def test_an_inconsistent_trajectory_is_refused(change, message):
    with pytest.raises(DocumentError, match=message):
        parse(Trajectory, {"n_turns": 2, "consensus": {"price": [0.1, 0.2, 0.3]}, **change}, "t.json")
