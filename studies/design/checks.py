"""What must hold before a study is previewed, piloted or published. Each check yields its problems."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import Any

from studies.design.conditions import Levels, crossed, label_of, orders
from studies.design.document import Design, Timing
from studies.design.plan import Stop, counted_rounds, plan_for
from studies.design.setups import as_played
from studies.models import Study
from studies.steps import kind_of

MAX_CELLS = 64
MAX_WITHIN_CONDITIONS = 12

Check = Callable[[Study, Design], Iterable[str]]


def factors_can_be_crossed(study: Study, design: Design) -> Iterator[str]:
    for factor in design.factors:
        if len(factor.levels) < 2:
            yield f'The factor "{factor.name}" needs at least two levels.'
        for name in _repeated(level.name for level in factor.levels):
            yield f'The factor "{factor.name}" has two levels named "{name}". Rename one.'
    for within, limit in [(False, MAX_CELLS), (True, MAX_WITHIN_CONDITIONS)]:
        count = math.prod(len(factor.levels) for factor in design.factors if factor.within == within)
        if count > limit:
            where = "within" if within else "between"
            yield f"There are {count} conditions {where} participants, and the limit is {limit}."


def factors_do_not_collide(study: Study, design: Design) -> Iterator[str]:
    varied = {f.name: {name for level in f.levels for name in level.changes} for f in design.factors}
    for first, second in combinations(varied, 2):
        for setting in sorted(varied[first] & varied[second]):
            yield f'The factors "{first}" and "{second}" both set {setting}. Leave it to one of them.'


def names_differ(study: Study, design: Design) -> Iterator[str]:
    for step in design.steps:
        for name in _repeated(item.name for item in step.items):
            yield f'Step "{step.name}" has two questions named "{name}". Rename one.'
    for _, plan in _plans(design):
        for name in _repeated((stop.round_position, scale) for stop in plan for scale in _scales(stop)):
            yield f'The scale "{name[1]}" is in two steps, so it would get two scores. Rename it in one.'


def cells_can_be_filled(study: Study, design: Design) -> Iterator[str]:
    cells, conditions = crossed(design, within=False), len(crossed(design, within=True))
    if study.capacity < len(cells):
        yield f"A capacity of {study.capacity} leaves some of the {len(cells)} cells empty. Raise it."
    for cell in cells:
        where = f"The cell {label_of(cell)}" if cell else "The study"
        rounds = counted_rounds(design, cell)
        if not plan_for(design, cell, orders(design)[0]):
            yield f"{where} has no steps. Add some."
        elif conditions > 1 and (rounds == 0 or rounds % conditions):
            yield (
                f"{where} has {rounds} counted rounds, which {conditions} within-participant conditions "
                f"cannot share equally. Make it a multiple of {conditions}."
            )


def steps_are_sound(study: Study, design: Design) -> Iterator[str]:
    asked = set()
    for _, plan in _plans(design):
        for stop in plan:
            if (key := (stop.step.name, label_of(stop.levels))) not in asked:
                asked.add(key)
                for problem in kind_of(stop.step).problems(design, stop):
                    yield f'Step "{stop.step.name}": {problem}'


def everything_is_shown(study: Study, design: Design) -> Iterator[str]:
    stops = [stop for _, plan in _plans(design) for stop in plan]
    shown_steps = {stop.step.name for stop in stops}
    shown_items = {(stop.step.name, item.name) for stop in stops for item in stop.items}
    hint = "A within-participant level reaches only what goes before or after each counted round."
    for step in design.steps:
        if step.name in shown_steps:
            for item in step.items:
                if (step.name, item.name) not in shown_items:
                    yield f'Nobody would see the question "{item.name}". Change its conditions. {hint}'
        elif step.only_for:
            yield f'Nobody would see step "{step.name}". Change its conditions. {hint}'
        else:
            side = "before" if step.timing == Timing.AFTER_EACH_ROUND else "after"
            yield f'Step "{step.name}" repeats with each round, but no step with rounds comes {side} it.'


def levels_make_a_difference(study: Study, design: Design) -> Iterator[str]:
    """A level that a step overrides, or that sets the autonomy of no assistant, is no treatment."""
    for factor in design.factors:
        met = {level.name: _experience(design, {factor.name: level.name}) for level in factor.levels}
        for first, second in combinations(met, 2):
            if met[first] == met[second]:
                yield (
                    f'"{first}" and "{second}" of the factor "{factor.name}" are the same for participants. '
                    "Give them different settings, or limit a step or a question to one of them."
                )


def models_can_be_called(study: Study, design: Design) -> Iterator[str]:
    rules = design.rules
    for model in design.models():
        if model.api_key_env and not os.environ.get(model.api_key_env):
            yield f'The model "{model.name}" has no key. Set {model.api_key_env} in .env, and restart.'
        if model.price is None and rules.participant_max_tokens is None and study.max_tokens is None:
            yield f'The model "{model.name}" has no known price. Enter one, or give the study a token cap.'
        if rules.participant_max_cost > study.max_cost:
            yield "A participant's budget is larger than the study's. Raise the study's."


CHECKS: list[Check] = [
    factors_do_not_collide,
    names_differ,
    cells_can_be_filled,
    steps_are_sound,
    everything_is_shown,
    levels_make_a_difference,
    models_can_be_called,
]


def problems_of(study: Study, design: Design) -> list[str]:
    # The other checks walk through every condition.
    problems = list(factors_can_be_crossed(study, design))
    return problems or list(dict.fromkeys(problem for check in CHECKS for problem in check(study, design)))


def _plans(design: Design) -> Iterator[tuple[Levels, list[Stop]]]:
    """For each cell, a plan with each within-participant condition in all its rounds."""
    for cell in crossed(design, within=False):
        for condition in crossed(design, within=True):
            yield cell, plan_for(design, cell, [condition])


def _experience(design: Design, level: Levels) -> list[Any]:
    return [
        [
            (
                stop.step.name,
                [item.name for item in stop.items],
                as_played(design, design.treatment(stop.levels, stop.step))
                if kind_of(stop.step).has_rounds
                else None,
            )
            for stop in plan_for(design, cell, [condition])
        ]
        for cell in crossed(design, within=False)
        for condition in crossed(design, within=True)
        if level.items() <= (cell | condition).items()
    ]


def _scales(stop: Stop) -> set[str]:
    return {item.scale for item in stop.items if item.scale}


def _repeated(names: Iterable[Any]) -> list[Any]:
    return [name for name, count in Counter(names).items() if count > 1]
