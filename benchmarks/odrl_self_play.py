"""CPU time of self-play on 8 issues: Parley's Bambon against `bambon` 2.0.5, on the same documents.

    python -m venv /tmp/peer && /tmp/peer/bin/pip install bambon==2.0.5
    python -m benchmarks.odrl_self_play --peer-python /tmp/peer/bin/python

Each side plays in a fresh process, and imports are not timed. It exits with 1 if the target is missed.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from importlib.metadata import version
from random import Random
from typing import Any

TARGET = 15
ROUNDS = 50
PEER_VERSION = "2.0.5"

Document = dict[str, Any]


def make_scenario(rng: Random) -> list[Document]:
    """Two permissions with four issues each. A lawful deal exists in both readings."""

    def day(offset: int) -> str:
        return (date(2027, 1, 1) + timedelta(days=offset)).isoformat()

    def ordered(operand: str, write: Callable[[int], object]) -> list[tuple[str, str, object]]:
        middle, half = rng.randint(200, 300), rng.randint(20, 80)
        places = (rng.randint(10, 60), rng.randint(440, 490), middle + half, middle - half)
        operators = ("lteq", "lteq", "lteq", "gteq")
        return [(operand, operator, write(place)) for operator, place in zip(operators, places, strict=True)]

    def labelled(operand: str) -> list[tuple[str, str, object]]:
        ours, common, theirs = rng.sample("ABCDEFGH", 3)
        return [(operand, "isAnyOf", labels) for labels in [[ours, common], [theirs, common]] * 2]

    rules = {
        action: [
            ordered("count", int),
            ordered("percentage", lambda x: x / 5),
            ordered("dateTime", day),
            labelled(name),
        ]
        for action, name in (("read", "purpose"), ("distribute", "spatial"))
    }
    keys = ("leftOperand", "operator", "rightOperand")
    return [
        {
            "@type": "odrl:Offer",
            "permission": [
                {
                    "action": action,
                    "constraint": [dict(zip(keys, issue[side], strict=True)) for issue in issues],
                }
                for action, issues in rules.items()
            ],
        }
        for side in range(4)
    ]


def play_all(side: str, scenarios: list[list[Document]]) -> dict[str, float]:
    if side == "peer":
        from bambon.models.models import NegotiationInfeasible
        from bambon.negotiator import Bambon

        if version("bambon") != PEER_VERSION:
            sys.exit(f"The peer is bambon {version('bambon')}. Install {PEER_VERSION}.")
        settings: list[dict[str, str]] = [{}, {}]
    else:
        from odrl import Bambon, NegotiationInfeasible

        settings = [{"role": role, "reading": side} for role in ("assigner", "assignee")]
    moves = agreements = 0
    started = time.process_time()
    for provider, consumer, hard_provider, hard_consumer in scenarios:
        agents = [
            Bambon(name="Provider", init_offer=provider, hard_policy=hard_provider, **settings[0]),
            Bambon(name="Consumer", init_offer=consumer, hard_policy=hard_consumer, **settings[1]),
        ]
        offer = consumer
        for move in range(2 * ROUNDS):
            moves += 1
            try:
                _, offer = agents[move % 2].observe(offer)
            except NegotiationInfeasible:
                break
            if offer.get("@type") == "odrl:Agreement":
                agreements += 1
                break
    seconds = time.process_time() - started
    return {"ms": 1000 * seconds / len(scenarios), "moves": moves / len(scenarios), "agreements": agreements}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer-python", help=f"the Python of an environment that has bambon {PEER_VERSION}")
    parser.add_argument("--scenarios", type=int, default=30)
    parser.add_argument("--side", choices=("peer", "strict", "published"), help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.side:
        scenarios = [make_scenario(Random(seed)) for seed in range(arguments.scenarios)]
        print(json.dumps(play_all(arguments.side, scenarios)))
        return
    if not arguments.peer_python:
        parser.error("--peer-python is required")
    results = {}
    for side in ("peer", "strict", "published"):
        python = arguments.peer_python if side == "peer" else sys.executable
        command = [python, "-m", __spec__.name, "--side", side, "--scenarios", str(arguments.scenarios)]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        results[side] = result = json.loads(output.splitlines()[-1])
        print(
            f"{side:10} {result['ms']:8.1f} CPU-ms an encounter  {result['moves']:5.1f} moves  "
            f"{result['agreements']}/{arguments.scenarios} agreed  "
            f"{results['peer']['ms'] / result['ms']:5.1f}x"
        )
    if max(results["strict"]["ms"], results["published"]["ms"]) * TARGET > results["peer"]["ms"]:
        sys.exit(f"Missed the target of 1/{TARGET} of the peer's CPU time.")


if __name__ == "__main__":
    main()
