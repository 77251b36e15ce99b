import json
from itertools import product
from random import Random

import pytest

from odrl import LawfulGrid, ODRLOutcomeSpace, Scenario, count_hard_violations, read_policy
from odrl.tournament import TournamentError
from odrl.tournament.corpora import Corpus, load_case
from odrl.tournament.floors import faithful_floors_leave_a_deal, floors_of
from odrl.tournament.geometry import measure_geometry
from odrl.tournament.oracle import certify
from tests.odrl.documents import scenario, term, use

GEOMETRIES = {
    "far_wide": (0.8, 0.39, 0.5),
    "far_narrow": (0.8, 0.11, 0.5),
    "close_narrow": (0.2, 0.11, 0.5),
    "far_narrow_asym": (0.8, 0.11, 0.2),
    "full_infeasible": (0.8, -0.11, 0.5),
}


def cases(corpus, reading="strict", count=3, seed=0):
    return [Corpus.model_validate(corpus).case(index, reading, seed) for index in range(count)]


@pytest.mark.parametrize("reading", ["strict", "published"])
@pytest.mark.parametrize("name", GEOMETRIES)
def test_each_corpus_has_its_geometry_and_its_certificates(name, reading):
    found = cases(name, reading)
    assert measure_geometry(case.scenario for case in found) == pytest.approx(GEOMETRIES[name], abs=0.05)
    for case in found:
        witness, clashes = case.certificate
        if name == "full_infeasible":
            assert witness is None and clashes
            continue
        space = ODRLOutcomeSpace(case.scenario.provider, case.scenario.consumer)
        assert space.to_odrl(space.to_outcome(witness), agreed=True) == witness
        assert count_hard_violations(witness, case.scenario.hard_provider, "assigner", reading) == 0
        assert count_hard_violations(witness, case.scenario.hard_consumer, "assignee", reading) == 0


def test_any_other_geometry_can_be_drawn():
    found = cases({"name": "mine", "gap": 0.5, "window": 0.25, "split": 0.7})
    assert measure_geometry(case.scenario for case in found) == pytest.approx((0.5, 0.25, 0.7), abs=0.05)


def test_a_corpus_uses_every_rule_type_and_all_nine_operators():
    rules = [
        rule
        for case in cases("far_wide", count=6)
        for rule in case.scenario.hard_provider.rules + case.scenario.provider.rules
    ]
    assert {rule.kind for rule in rules} == {"permission", "obligation", "prohibition"}
    assert {len(rule.constraints) for rule in rules} == {2, 3, 4, 5}
    assert len({constraint.operator for rule in rules for constraint in rule.constraints}) == 9


def test_a_seed_fixes_the_scenario():
    first, again, other = (cases("far_wide", count=1, seed=seed)[0].documents() for seed in (1, 1, 2))
    assert first == again != other


def counted(*limits):
    operators = ("lteq", "lteq", "lteq", "gteq")
    return Scenario(*(read_policy(use(term("count", *pair))) for pair in zip(operators, limits, strict=True)))


def test_the_oracle_gives_a_witness_a_clash_or_nothing():
    assert (
        certify(counted(0, 400, 110, 90), "strict").witness["permission"]
        == use(term("count", "lteq", 100))["permission"]
    )
    assert 'permission "use", count' in certify(counted(0, 400, 90, 110), "strict").clashes[0]
    assert certify(counted(0, 400, 106, 104), "strict") is None


@pytest.mark.parametrize("name", ["far_narrow", "full_infeasible"])
def test_a_saved_scenario_loads_as_it_was(name, tmp_path):
    [case] = cases(name, count=1)
    case.save(tmp_path)
    loaded = load_case(tmp_path)
    assert (loaded.documents(), loaded.reading, loaded.certificate) == (
        case.documents(),
        "strict",
        case.certificate,
    )


@pytest.mark.parametrize("stand_in", ["provider", "consumer"])
def test_a_corrupted_witness_is_refused(stand_in, tmp_path):
    cases("far_narrow", count=1)[0].save(tmp_path)
    (tmp_path / "witness.json").write_bytes((tmp_path / f"{stand_in}.json").read_bytes())
    with pytest.raises(TournamentError, match=r"witness\.json: the witness is not lawful"):
        load_case(tmp_path)


def test_a_folder_that_records_no_reading_is_in_the_published_one(tmp_path):
    terms = {
        "provider": ("lteq", 10),
        "consumer": ("gteq", 410.0),
        "hard_provider": ("lteq", 250),
        "hard_consumer": ("gteq", 200),
        "witness": ("gteq", 225.5),
    }
    for name, (operator, value) in terms.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(use(term("odrl:count", f"odrl:{operator}", value))))
    (tmp_path / "meta.json").write_text('{"id": "scenario_001", "sector": "energy"}')
    case = Corpus.in_folder(tmp_path).case(0, "strict", 0)
    assert case.reading == "published"
    assert case.certificate.witness


def test_floors_agree_with_enumeration():
    verdicts = set()
    for seed in range(12):
        provider, consumer, *hard = scenario(seed, issues=Random(seed).randint(1, 2), on_grid=True)
        space = ODRLOutcomeSpace(provider, consumer, levels=7)
        outcomes = list(product(*(range(len(dimension.options)) for dimension in space.dimensions)))
        grids, clearing = [], set(outcomes)
        for role, limits in zip(("assigner", "assignee"), hard, strict=True):
            grids.append(grid := LawfulGrid.of(space, limits, role))
            worth = {
                lawful: [space.utility(o, role) for o in outcomes if grid.allows(o) == lawful]
                for lawful in (True, False)
            }
            floors = floors_of(grid, role)
            assert floors == pytest.approx((min(worth[True]), max(worth[False], default=0)), abs=1e-6)
            clearing = {outcome for outcome in clearing if space.utility(outcome, role) >= floors.faithful}
        assert faithful_floors_leave_a_deal(*grids) == bool(clearing)
        verdicts.add(bool(clearing))
    assert verdicts == {True, False}
