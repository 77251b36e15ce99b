"""Drawing a round's scenario from its pool."""

from functools import partial
from itertools import product
from random import Random
from typing import Any

from negotiation.domains import build_domain, domain_for
from negotiation.domains.base import Domain
from negotiation.points import POINTS_PER_UTILITY
from negotiation.specs import ScenarioSpec
from parley.documents import DocumentError, parse
from parley.pools import Cell, Pool, Values

GENERATOR_CHOICES = {
    "shuffled_priorities": "Shuffle each role's weights, or points for each item, among the issues",
    "split_items": "Three items to divide, five to seven in all, worth 10 points to each role",
}
ITEMS_IN_ALL, MOST_OF_A_KIND, POINTS_IN_ALL = (5, 6, 7), 4, 10


def drawn(scenario: ScenarioSpec, key: str, turn: int = 0) -> ScenarioSpec:
    """The scenario as a round plays it. The same key and turn give the same draw."""
    if not has_pool(scenario):
        return scenario
    pool = pool_of(scenario)
    draw = pool.draw(key, turn)
    return ScenarioSpec.model_validate(pool.filled(draw) | {"draw": draw})


def has_pool(scenario: ScenarioSpec) -> bool:
    return bool(scenario.pool_table or scenario.pool_generator)


def check_scenario(scenario: ScenarioSpec) -> None:
    """Raises `DocumentError` if its domain cannot read it, or one of its draws."""
    domain_for(scenario)
    if has_pool(scenario):
        pool_of(scenario).check(lambda document: build_domain(parse(ScenarioSpec, document, scenario.title)))


def pool_of(scenario: ScenarioSpec) -> Pool:
    domain = domain_for(scenario)
    cells = {name: Cell(("terms", *path), factor) for name, (path, factor) in domain.cells().items()}
    texts: list[Any] = [("story",)]
    for role, about in enumerate(scenario.roles):
        cells[f"{about.name}: no deal"] = Cell(("roles", role, "reserved_value"), POINTS_PER_UTILITY)
        texts += [("roles", role, "brief"), ("roles", role, "assistant_brief")]
    document = scenario.model_dump(mode="json", exclude={"pool_table", "pool_generator", "draw"})
    generators = {"shuffled_priorities": _shuffled_priorities, "split_items": _split_items}
    generator = generators.get(scenario.pool_generator)
    present = Pool(document, cells, texts, "", None).present_values
    return Pool(
        document,
        cells,
        texts,
        scenario.pool_table,
        partial(generator, domain, present) if generator else None,
    )


def _shuffled_priorities(domain: Domain, present: Values, rng: Random) -> Values:
    values: Values = {}
    for role in domain.scenario.roles:
        names = [f"{role.name}: {issue.name}" for issue in domain.issues if not issue.span]
        names = [name for name in names if name in present]
        if len(names) < 2:
            raise DocumentError("Shuffling priorities needs two or more weighted issues, or items to divide.")
        values.update(zip(names, rng.sample([present[name] for name in names], len(names)), strict=True))
    return values


def _split_items(domain: Domain, _present: Values, rng: Random) -> Values:
    """Every item is worth something to somebody, and some item to both, so that each cannot get it all."""
    if len(domain.issues) != 3 or not all(issue.count for issue in domain.issues):
        raise DocumentError("That generator needs a scenario with just three items to divide.")
    all_counts = [c for c in product(range(1, MOST_OF_A_KIND + 1), repeat=3) if sum(c) in ITEMS_IN_ALL]
    counts = rng.choice(all_counts)
    tables = [
        table
        for table in product(*(range(POINTS_IN_ALL // count + 1) for count in counts))
        if sum(each * count for each, count in zip(table, counts, strict=True)) == POINTS_IN_ALL
    ]
    pairs = [list(zip(*pair, strict=True)) for pair in product(tables, repeat=2)]
    worths = rng.choice([items for items in pairs if all(map(any, items)) and any(map(all, items))])
    values: Values = {}
    for issue, count, worth in zip(domain.issues, counts, worths, strict=True):
        values[f"{issue.name}: count"] = count
        values |= {
            f"{role.name}: {issue.name}": each
            for role, each in zip(domain.scenario.roles, worth, strict=True)
        }
    return values
