"""What must hold before a study is previewed, piloted or published. Each check yields its problems."""

import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, takewhile
from typing import Any

from parley.llm.check_report import last_check
from studies.design.conditions import Levels, crossed, label_of, orders
from studies.design.document import Design, Timing
from studies.design.items import TO_BE_FILLED, ItemKind
from studies.design.plan import PlannedStep, counted_rounds, plan_for
from studies.models import Study
from studies.models.study import has_translation
from studies.piping.checks import unfilled_variables, variable_problems
from studies.setups import as_played
from studies.step_kind import kind_of

CONSENT = "consent"
MAX_CELLS = 64
# As text. A study's file must stay below the size that can be loaded again.
MAX_IMAGES_LENGTH = 800_000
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
        for name in _repeated(
            (planned.round_position, scale) for planned in plan for scale in _scales(planned)
        ):
            yield f'The scale "{name[1]}" is in two steps, so it would get two scores. Rename it in one.'


def questions_are_whole(study: Study, design: Design) -> Iterator[str]:
    for step in design.steps:
        if blank := [
            i.name for i in step.items if any(t.startswith(TO_BE_FILLED) for t in (i.text, *i.options))
        ]:
            yield f'Step "{step.name}": fill in the wording of {", ".join(blank)} from the source.'
        scorings = {(i.scale, i.summed, i.kind == ItemKind.ALLOCATION) for i in step.items if i.scale}
        for scale in _repeated(scoring[0] for scoring in scorings):
            yield f'The scale "{scale}" mixes means, sums or allocations. Score its items in one way.'
    if sum(len(item.image) for step in design.steps for item in step.items) > MAX_IMAGES_LENGTH:
        yield f"The study's images are over {MAX_IMAGES_LENGTH * 3 // 4000} kB together. Make them smaller."


def variables_are_set(study: Study, design: Design) -> Iterator[str]:
    for cell, plan in _plans(design):
        yield from variable_problems(design, cell, plan)
    yield from unfilled_variables(design)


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
        for planned in plan:
            if (key := (planned.step.name, label_of(planned.levels))) not in asked:
                asked.add(key)
                for problem in kind_of(planned.step).problems(design, planned):
                    yield f'Step "{planned.step.name}": {problem}'


def everything_is_shown(study: Study, design: Design) -> Iterator[str]:
    planned_steps = [planned for _, plan in _plans(design) for planned in plan]
    shown_steps = {planned.step.name for planned in planned_steps}
    shown_items = {(planned.step.name, item.name) for planned in planned_steps for item in planned.items}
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
    # A factor that is piped into a text, or decides what is shown, makes its difference there.
    written = design.model_dump_json(include={"steps", "materials"})
    for factor in design.factors:
        if re.search(rf"\bfactor\.{factor.name}\b", written):
            continue
        met = {level.name: _experience(design, {factor.name: level.name}) for level in factor.levels}
        for first, second in combinations(met, 2):
            if met[first] == met[second]:
                yield (
                    f'"{first}" and "{second}" of the factor "{factor.name}" are the same for participants. '
                    "Give them different settings, or limit a step or a question to one of them. "
                    "A round's settings do not reach a room."
                )


def consent_comes_first(study: Study, design: Design) -> Iterator[str]:
    for _, plan in _plans(design):
        before = list(takewhile(lambda planned: planned.step.kind != CONSENT, plan))
        played = [
            each.step.name
            for each in before
            if kind_of(each.step).has_rounds or kind_of(each.step).needs_group
        ]
        if played and len(before) < len(plan):
            yield f'People would negotiate in "{played[0]}" before they consent. Move the consent step up.'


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
    questions_are_whole,
    variables_are_set,
    cells_can_be_filled,
    steps_are_sound,
    everything_is_shown,
    levels_make_a_difference,
    consent_comes_first,
    models_can_be_called,
]


def problems_of(study: Study, design: Design) -> list[str]:
    # The other checks walk through every condition.
    problems = list(factors_can_be_crossed(study, design))
    return problems or list(dict.fromkeys(problem for check in CHECKS for problem in check(study, design)))


def warnings_of(design: Design) -> list[str]:
    """What a researcher should know before publishing, though it does not prevent it."""
    warnings = []
    if not all(any(each.step.kind == CONSENT for each in plan) for _, plan in _plans(design)):
        warnings.append(
            "Nobody, or not everybody, is asked for consent. Add a consent step, unless you ask elsewhere."
        )
    if (language := design.rules.language) and not has_translation(language):
        warnings.append(f'Parley has no translation for "{language}", so its own words stay in English.')
    for model in design.models():
        unchecked = f'"{model.name}" has not been checked. Check it on its page under Language models.'
        warnings.append(last_check(model) or unchecked)
    return warnings


def _plans(design: Design) -> Iterator[tuple[Levels, list[PlannedStep]]]:
    """For each cell, a plan with each within-participant condition in all its rounds."""
    for cell in crossed(design, within=False):
        for condition in crossed(design, within=True):
            yield cell, plan_for(design, cell, [condition])


def _experience(design: Design, level: Levels) -> list[Any]:
    kinds = [kind_of(step) for step in design.steps]
    # Round settings do not reach a room, and a practice round before it is not what is analysed.
    only_rooms_count = any(kind.needs_group for kind in kinds) and not any(kind.is_counted for kind in kinds)
    return [
        [
            (
                planned.step.name,
                [item.name for item in planned.items],
                as_played(design, design.treatment(planned.levels, planned.step))
                if kind_of(planned.step).has_rounds and not only_rooms_count
                else None,
            )
            for planned in plan_for(design, cell, [condition])
        ]
        for cell in crossed(design, within=False)
        for condition in crossed(design, within=True)
        if level.items() <= (cell | condition).items()
    ]


def _scales(planned: PlannedStep) -> set[str]:
    return {item.scale for item in planned.items if item.scale}


def _repeated(names: Iterable[Any]) -> list[Any]:
    return [name for name, count in Counter(names).items() if count > 1]
