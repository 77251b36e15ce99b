import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from negotiation.domains import domain_for
from negotiation.specs import ScenarioSpec

pairs = st.tuples(st.integers(0, 4), st.integers(0, 4))


@given(st.lists(st.tuples(pairs, st.lists(pairs, min_size=1, max_size=4)), min_size=1, max_size=4))
def test_the_frontier_equals_one_found_by_listing_every_outcome(tables):
    issues = [
        {
            "name": f"I{index}",
            "weights": weights,
            "options": [{"label": f"O{n}", "scores": s} for n, s in enumerate(scores)],
        }
        for index, (weights, scores) in enumerate(tables)
    ]
    domain = domain_for(
        ScenarioSpec(title="T", roles=[{"name": "A"}, {"name": "B"}], terms={"issues": issues})
    )
    names = [issue.name for issue in domain.issues]
    outcomes = [
        dict(zip(names, v, strict=True)) for v in itertools.product(*(i.values for i in domain.issues))
    ]
    points = {(domain.utility(0, outcome), domain.utility(1, outcome)) for outcome in outcomes}
    undominated = {p for p in points if not any(q != p and q[0] >= p[0] and q[1] >= p[1] for q in points)}

    assert {point.utilities for point in domain.frontier()} == undominated
    assert domain.utility(0, domain.best_outcome(0)) == pytest.approx(max(points)[0])
