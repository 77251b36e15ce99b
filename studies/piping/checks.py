"""Refusing a variable that is unknown, not yet set, or private to the other side."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches

from studies.design.document import Design
from studies.design.items import WITH_OPTIONS, ItemSpec
from studies.design.panels import TURNED_AWAY, names_in
from studies.design.plan import PlannedStep
from studies.design.variables import ORDERINGS, tests_in, variables_in
from studies.exit_statuses import ExitStatus
from studies.piping.values import RESULTS
from studies.step_kind import kind_of

OF_RESULTS = {f"result.{name}" for name in RESULTS}
OF_ROLES = {"role", "partner_role"}
WAYS_OUT = (*ExitStatus.values, TURNED_AWAY)
FAMILIES = {"id", "code", "round", "return_link", *OF_ROLES, "url", "factor", "answer", "scale", "result"}
FILLED_PROMPTS = {"assistant": "system_prompt", "partner": "prompt"}


def _of_link(design: Design) -> set[str]:
    return {"id", *(f"url.{name}" for name in names_in(design.rules.url_parameters))}


def _set_by(items: Iterable[ItemSpec]) -> dict[str, ItemSpec]:
    return {
        name: item
        for item in items
        for name in (f"answer.{item.name}", *[f"scale.{item.scale}"] * bool(item.scale))
    }


@dataclass
class Known:
    """What is set so far, on the way through one plan."""

    design: Design
    names: set[str]
    asked: dict[str, ItemSpec] = field(default_factory=dict)
    # What a partner must not be told.
    private: set[str] = field(default_factory=lambda: {"result.points", "result.total_points"})

    def problems(
        self, names: Iterable[str], also: Iterable[str] = (), role: str | None = None
    ) -> Iterator[str]:
        """`role` is the only one that reads them, if there is just one."""
        usable = {*self.names, *self.asked, *also}
        for name in names:
            if name not in usable:
                yield self._why_not(name)
            elif name in self.asked and (asked_of := self.asked[name].role) not in (None, role):
                yield (
                    f"{{{{{name}}}}} is private to the {asked_of} role, and the other could meet it here. "
                    "Use it in a question for that role, or ask both."
                )

    def condition_problems(self, text: str, also: Iterable[str], role: str | None) -> Iterator[str]:
        for test in tests_in(text):
            yield from self.problems([test.variable], also, role)
            item = self.asked.get(test.variable) if test.variable.startswith("answer.") else None
            if item and item.kind in WITH_OPTIONS and test.sign not in ORDERINGS:
                options = {"", *(option.casefold() for option in item.options)}
                for wanted in (text for text in test.wanted if text.casefold() not in options):
                    yield f'"{wanted}" is no option of "{item.name}". It has: {", ".join(item.options[:12])}.'

    def _why_not(self, name: str) -> str:
        design, shown = self.design, f"{{{{{name}}}}}"
        everything = {
            *("code", "round", "return_link", *OF_ROLES, *OF_RESULTS, *_of_link(design)),
            *(f"factor.{factor.name}" for factor in design.factors),
            *_set_by(item for step in design.steps for item in step.items),
        }
        if name in everything:
            return f"{shown} is not yet set here, or not for everybody. Use it after the step that sets it."
        if name.startswith(("partner.", "partner_", "result.partner")):
            return f"{shown} is private to the other side. Remove it."
        if name.startswith("url."):
            return f'{shown} is not kept. Add "{name[4:]}" to the URL parameters in the settings.'
        close = get_close_matches(name, everything, 1, 0.5)
        return f"{shown} is no variable. " + (
            f"Write {{{{{close[0]}}}}}, or remove it." if close else "Remove it."
        )


def unfilled_variables(design: Design) -> Iterator[str]:
    """People and models would read them as they are written."""
    places = {
        "the title and the settings": design.model_dump_json(include={"title", "defaults", "factors"}),
        **{
            f'the {kind} "{key}"': material.model_dump_json(exclude={FILLED_PROMPTS.get(kind, "")})
            for kind, materials in design.materials
            for key, material in materials.items()
        },
    }
    found = {place: set(variables_in(text)) for place, text in places.items()}
    for step in design.steps:
        kind = kind_of(step)
        filled = "\n".join([*kind.texts(step), *(partner.prompt for partner in kind.opponents(step))])
        written = json.dumps([step.options, step.changes], default=str)
        found[f'the settings of step "{step.name}"'] = set(variables_in(written)) - set(variables_in(filled))
    for place, names in found.items():
        for name in sorted(name for name in names if name.partition(".")[0] in FAMILIES):
            yield f"{{{{{name}}}}} would not be filled in {place}. Move it to a step's text, or remove it."


def variable_problems(design: Design, cell: dict[str, str], plan: list[PlannedStep]) -> Iterator[str]:
    at_entry = {"code", *_of_link(design), *(f"factor.{name}" for name in cell)}
    known = Known(design, set(at_entry))
    for planned in plan:
        for problem in _problems_at(known, planned, plan):
            yield f'Step "{planned.step.name}": {problem}'
    known.names -= OF_ROLES
    for problem in known.problems(variables_in(design.rules.completion_text)):
        yield f"The completion text: {problem}"
    for way, link in design.rules.redirects.items():
        if way not in WAYS_OUT:
            yield f'"{way}" is no way out. A redirect can be for: {", ".join(WAYS_OUT)}.'
        early = Known(design, _of_link(design) if way == TURNED_AWAY else at_entry)
        for problem in (known if way == ExitStatus.DONE else early).problems(variables_in(link)):
            yield f'The redirect for "{way}": {problem}'


def _problems_at(known: Known, planned: PlannedStep, plan: list[PlannedStep]) -> Iterator[str]:
    """It also adds to `known` what the stop sets."""
    design, step, kind = known.design, planned.step, kind_of(planned.step)
    here, role = {*kind.own_variables, *(f"factor.{name}" for name in planned.levels)}, None
    if planned.round_position is not None:
        its_round = plan[planned.round_position]
        here |= OF_ROLES | ({"round"} if planned.round_number else set())
        fixed = design.treatment(its_round.levels, its_round.step).role
        role = None if kind_of(its_round.step).needs_group or fixed == "alternating" else fixed
        yield from known.condition_problems(its_round.step.show_if, here, role)
    yield from known.condition_problems(step.show_if, here, role)
    yield from known.problems(variables_in("\n".join([step.title, step.text, *kind.texts(step)])), here, role)
    for item in planned.items:
        if item.role and not (here | known.names) >= OF_ROLES:
            yield f'"{item.name}" is for one role, but people have none yet. Ask it in or around a round.'
        yield from known.condition_problems(item.show_if, here, item.role or role)
        yield from known.problems(
            variables_in("\n".join([item.text, item.image_alt, *item.options])), here, item.role or role
        )
    known.asked |= _set_by(planned.items)
    if kind.has_rounds:
        known.private |= _set_by(planned.items).keys()
        yield from _prompt_problems(known, planned, here, role)
        known.names |= OF_RESULTS | OF_ROLES


def _prompt_problems(known: Known, planned: PlannedStep, here: set[str], role: str | None) -> Iterator[str]:
    treatment, materials = known.design.treatment(planned.levels, planned.step), known.design.materials
    if assistant := materials.assistant.get(treatment.assistant or ""):
        for problem in known.problems(variables_in(assistant.system_prompt), here, role):
            yield f"In the assistant's prompt, {problem}"
    usual = materials.partner.get(treatment.partner or "")
    for partner in filter(None, [usual, *kind_of(planned.step).opponents(planned.step)]):
        for name in variables_in(partner.prompt):
            if name in known.private or kind_of(planned.step).needs_group:
                yield f"In the partner's prompt, {{{{{name}}}}} is private to the other side. Remove it."
            else:
                yield from (f"In the partner's prompt, {each}" for each in known.problems([name], here, role))
