from random import Random

import pytest

from mediation.mediators import build_mediator
from mediation.scenarios import bundled_scenarios
from mediation.simulation.config import SimulationConfig
from mediation.simulation.loop import Simulation


@pytest.mark.parametrize("kind", ["generic", "social"])
def test_it_speaks_just_when_its_mediator_would_and_suggests_nothing(kind):
    mediator, placebo, pairs = build_mediator(kind), build_mediator(f"{kind}-placebo"), []

    class Both(type(mediator)):
        def decide(self, talk, rng):
            pairs.append([each.decide(talk, Random(1)).utterance for each in (mediator, placebo)])
            return super().decide(talk, rng)

    scenario = next(iter(bundled_scenarios().values()))
    simulation = Simulation(SimulationConfig(scenario=scenario, mediator_kind=Both, difficulty="hard"))
    while not simulation.is_over:
        simulation.step()
    assert {(bool(real), bool(empty)) for real, empty in pairs} == {(True, True), (False, False)}
    assert not any(empty.backed or empty.addressee for _, empty in pairs if empty)
