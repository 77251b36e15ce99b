"""Every package of a scenario at once, as an array with one axis for each topic."""

import functools
from collections.abc import Mapping

import numpy as np

from mediation.scenarios.schema import Package, Scenario, Setting
from parley.welfare import TOLERANCE


def totals(setting: Setting, values: Mapping[str, Mapping[str, float]]) -> np.ndarray:
    """For each package, the sum of its options' values."""
    axes = [np.array([values[t.id][option] for option in t.options], dtype=float) for t in setting.topics]
    return functools.reduce(np.add.outer, axes)


def index_of(setting: Setting, package: Package) -> tuple[int, ...]:
    return tuple(list(topic.options).index(package[topic.id]) for topic in setting.topics)


def highest(setting: Setting, scores: np.ndarray) -> Package:
    index = np.unravel_index(scores.argmax(), scores.shape)
    return {topic.id: list(topic.options)[i] for topic, i in zip(setting.topics, index, strict=True)}


def points_table(scenario: Scenario) -> np.ndarray:
    """A row for each package and a column for each party."""
    return np.column_stack([totals(scenario, party.points).ravel() for party in scenario.parties])


def acceptable_points(scenario: Scenario) -> np.ndarray:
    """The rows of `points_table` that leave nobody below their walk-away value."""
    table = points_table(scenario)
    floors = np.array([party.walk_away for party in scenario.parties])
    return table[(table >= floors - TOLERANCE).all(axis=1)]
