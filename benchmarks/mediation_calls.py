"""How many calls a mediated run makes, and how many of them wait for each other.

Calls go through litellm to a provider on loopback that answers after a fixed delay.
Run `python -m benchmarks.mediation_calls [--few-calls]`. A missed target exits with 1.
"""

import sys
import time
from dataclasses import dataclass, field

from mediation import SimulationConfig, evaluate, load_scenario, simulate
from mediation.llm import Client, build_client
from mediation.prompts import bundled_prompts
from mediation.simulation.loop import Simulation
from parley.llm.core import Reply, Request, completion_for, load_litellm
from tests.fake_provider import FakeProvider
from tests.mediation.fake_model import FakeModel, answer

DELAY_SECONDS = 0.5
PARTY_TURNS = 4
FEW_CALLS = "--few-calls" in sys.argv
MAX_CALLS_IN_A_ROW, MAX_EVALUATION_CALLS = (2, 120) if FEW_CALLS else (4, 300)
AUTHORS_EVALUATION_CALLS = 592
SCENARIOS = ("insurer_drug_contract", "shared_order_system", "hospital_management", "river_drought")


@dataclass
class Stopwatch:
    """A completion that notes when each call began and ended."""

    provider: FakeProvider
    spans: list[tuple[float, float]] = field(default_factory=list)

    def __call__(self, request: Request) -> Reply:
        began = time.monotonic()
        reply = completion_for(self.provider.endpoint())(request)
        self.spans.append((began, time.monotonic()))
        return reply

    def longest_chain(self) -> int:
        """The most calls of which each began after the one before had ended."""
        length, free_at = 0, 0.0
        for began, ended in sorted(self.spans, key=lambda span: span[1]):
            if began >= free_at:
                length, free_at = length + 1, ended
        return length


def party_turns(provider: FakeProvider, slug: str) -> bool:
    watch = Stopwatch(provider)
    client, scenario = Client("fake", watch, bundled_prompts(few_calls=FEW_CALLS)), load_scenario(slug)
    simulation = Simulation(SimulationConfig(scenario=scenario, human_client=client, mediator_client=client))
    turns: list[tuple[int, int, float]] = []
    while len(turns) < PARTY_TURNS:
        watch.spans.clear()
        began = time.monotonic()
        simulation.step()
        if not simulation.run.conversation[-1].is_mediator:
            turns.append((len(watch.spans), watch.longest_chain(), time.monotonic() - began))
    calls, chain, seconds = map(max, zip(*turns, strict=True))
    print(f"{len(scenario.parties)} parties: up to {calls} calls a turn, {chain} in a row, {seconds:.2f} s")
    return chain <= MAX_CALLS_IN_A_ROW


def evaluation(provider: FakeProvider) -> bool:
    model = FakeModel().client
    scenario = load_scenario(SCENARIOS[0])
    run = simulate(SimulationConfig(scenario=scenario, human_client=model, mediator_client=model))
    provider.requests.clear()
    began = time.monotonic()
    evaluate(run, build_client(provider.endpoint(), few_calls=FEW_CALLS))
    seconds, calls = time.monotonic() - began, len(provider.requests)
    speed_up = AUTHORS_EVALUATION_CALLS * DELAY_SECONDS / seconds
    print(
        f"Judging {len(run.conversation)} turns: {calls} calls in {seconds:.1f} s, "
        f"1/{speed_up:.0f} of the time of {AUTHORS_EVALUATION_CALLS} calls in a row"
    )
    return calls <= MAX_EVALUATION_CALLS and speed_up >= 8 and not run.judgments[0].failed


def main() -> int:
    load_litellm()
    with FakeProvider() as provider:
        completion_for(provider.endpoint())(Request([{"role": "user", "content": "Warm up."}]))
        provider.respond = lambda body: answer(body, delay=DELAY_SECONDS)
        print(f"Each call takes {DELAY_SECONDS} s.")
        results = [*(party_turns(provider, slug) for slug in SCENARIOS), evaluation(provider)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
