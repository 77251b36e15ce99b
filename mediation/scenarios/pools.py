"""The numbers of a scenario that a room can draw from a pool."""

from functools import partial
from random import Random

from mediation.scenarios.schema import Scenario
from parley.pools import Cell, Path, Pool, Values

GENERATOR_CHOICES = {"shuffled_priorities": "Shuffle how much is at stake in each topic, for each party"}


def pool_of(scenario: Scenario, table: str = "", generator: str = "") -> Pool:
    cells = {}
    texts: list[Path] = [("background",)]
    for index, party in enumerate(scenario.parties):
        cells[f"{party.id}: no deal"] = Cell(("parties", index, "walk_away"))
        texts.append(("parties", index, "brief"))
        for topic, points in party.points.items():
            cells |= {
                f"{party.id}: {topic}: {option}": Cell(("parties", index, "points", topic, option))
                for option in points
            }
    return Pool(
        scenario.model_dump(), cells, texts, table, partial(_shuffled, scenario) if generator else None
    )


def _shuffled(scenario: Scenario, rng: Random) -> Values:
    """Each topic keeps its order of options, and each party its best total."""
    values: Values = {}
    for party in scenario.parties:
        stakes = {
            topic: max(points.values()) - min(points.values()) for topic, points in party.points.items()
        }
        topics = [topic for topic, stake in stakes.items() if stake]
        for topic, lender in zip(topics, rng.sample(topics, len(topics)), strict=True):
            worst, factor = min(party.points[topic].values()), stakes[lender] / stakes[topic]
            for option, points in party.points[topic].items():
                values[f"{party.id}: {topic}: {option}"] = round(worst + (points - worst) * factor, 2)
    return values
