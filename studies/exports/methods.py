"""A draft of a paper's methods, from one frozen version and those who took it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from statistics import median
from typing import Any

from django.db.models import Q
from django.utils.text import get_text_list
from django.utils.translation import get_language_info

from studies.design.conditions import applies, crossed, label_of
from studies.design.document import Design, FactorSpec, StepSpec, Timing
from studies.design.items import ItemKind
from studies.design.treatment import Treatment
from studies.exit_statuses import ExitStatus
from studies.exports.reliability import reliabilities
from studies.exports.selection import Selection
from studies.feedback.options import FeedbackOptions
from studies.feedback.step import FeedbackStep
from studies.lobby.options import LOBBY
from studies.models import Participant, Version, Visit
from studies.step_kind import kind_of
from studies.steps.wave import Wave, WaveOptions

PROTOCOLS = {"alternating": "by offers in turn", "free_talk": "in free talk"}


def methods_of(selection: Selection, version: Version) -> str:
    design, taken = version.design, selection.participants.filter(version=version)
    is_test = not taken.filter(is_test=False).exists()
    people = list(taken.filter(is_test=is_test))
    own = replace(selection, only=Q(pk__in=taken.filter(is_test=is_test)))
    others = len(selection.participant_ids) - len(people)
    parts = [
        f"# Methods: {design.title}",
        "A draft for you to check and rewrite (format version 1). "
        f"It describes {str(version).lower()} of the study, whose SHA-256 is {version.hash}."
        + (" **Its participants are previews and pilots.**" if is_test and people else "")
        + (f" The export has {others} more, who took another version or were tests." if others else ""),
        " ".join(
            [
                *_sample(design, people, own),
                *_language(design),
                *_factors(design),
                *_rounds(design),
                *_feedback(design),
                *_waves(design),
                *_measures(own, design),
            ]
        ),
        "## Procedure",
        "\n".join(f"{number}. {_step(step)}" for number, step in enumerate(design.steps, 1)),
        "## Flow of participants",
        _flow(design, people, own),
    ]
    if citations := sorted({item.citation for step in design.steps for item in step.items} - {""}):
        parts += ["## Instruments", "\n".join(f"- {citation}" for citation in citations)]
    return "\n\n".join(parts) + "\n"


def _listed(things: Iterable[Any], last_word: str = "or") -> str:
    return str(get_text_list([str(thing) for thing in dict.fromkeys(things)], last_word))


def _sample(design: Design, people: list[Participant], selection: Selection) -> Iterator[str]:
    done = [person for person in people if person.exit_status == ExitStatus.DONE]
    yield "The study ran in the browser, on Parley."
    yield f"Of {len(people)} people who enrolled, {len(done)} finished it."
    waves = [step.name for step in design.steps if step.kind == Wave.name]
    taken = {p.pk: p.left_at - p.enrolled_at for p in done if p.left_at and p.enrolled_at}
    pauses = Visit.objects.filter(participant__in=selection.participants, step__in=waves)
    for pause in pauses:
        if pause.participant_id in taken and pause.finished_at:
            taken[pause.participant_id] -= pause.finished_at - pause.started_at
    if taken:
        minutes = median(each.total_seconds() for each in taken.values()) / 60
        without = ", without the time between waves" if waves else ""
        yield f"They took a median of {minutes:.1f} minutes{without}."


def _language(design: Design) -> Iterator[str]:
    if design.rules.language:
        yield f"It was in {get_language_info(design.rules.language)['name']}."


def _factors(design: Design) -> Iterator[str]:
    def named(factor: FactorSpec) -> str:
        return f"{factor.name} ({', '.join(level.name for level in factor.levels)})"

    if between := [factor for factor in design.factors if not factor.within]:
        yield (
            f"Between participants, we varied {_listed(map(named, between), 'and')}. Each newcomer went to "
            "the least filled condition, with ties drawn at random."
        )
        if any(step.kind == LOBBY for step in design.steps):
            yield "A factor that a group shared was assigned to the group as a whole."
    if within := [factor for factor in design.factors if factor.within]:
        yield f"Within participants, we varied {_listed(map(named, within), 'and')}."
        yield "The order followed a balanced Latin square."


def _rounds(design: Design) -> Iterator[str]:
    materials = design.materials
    conditions = [
        cell | own for cell in crossed(design, within=False) for own in crossed(design, within=True)
    ]
    for step in (step for step in design.steps if kind_of(step).is_counted):
        kind = kind_of(step)
        met = [design.treatment(levels, step) for levels in conditions if applies(step.only_for, levels)]
        titles = [f"“{materials.scenario[t.scenario].title}”" for t in met if t.scenario]
        partners = kind.opponents(step) or [materials.partner[t.partner] for t in met if t.partner]
        agents = _listed(
            f"the language model {p.model.model}" if p.model else f"the strategy {p.strategy}"
            for p in partners
        )
        count = kind.rounds(step)
        yield (
            f"In “{step.name}”, {_who(step)} negotiated {count} round{'s' * (count > 1)} of "
            f"{_listed(titles) or 'a drawn scenario'} with "
            f"{'another participant' if kind.needs_group else f'a computer partner ({agents})'}, "
            f"{_listed(PROTOCOLS[t.protocol] for t in met)}, limited to {_listed(map(_limits, met))}."
        )
        if step.items:
            yield "They first answered questions under their private brief."
        if helpers := [materials.assistant[t.assistant] for t in met if t.assistant]:
            kinds = _listed(
                f"the language model {a.model.model}" if a.model else "a rule-based coach" for a in helpers
            )
            yield f"{'All' if len(helpers) == len(met) else 'Some'} conditions had an assistant ({kinds})."


def _feedback(design: Design) -> Iterator[str]:
    for step in (step for step in design.steps if step.kind == FeedbackStep.name):
        options = FeedbackOptions(**step.options)
        author = f"the language model {options.model.model}" if options.model else "fixed rules"
        subject = "single turns and on the whole round" if options.comments_on_turns else "the whole round"
        yield f"In “{step.name}”, {_who(step)} got feedback on {subject} from {author}."


def _waves(design: Design) -> Iterator[str]:
    for step in (step for step in design.steps if step.kind == Wave.name):
        wave = WaveOptions(**step.options)
        yield (
            f"At “{step.name}”, {_who(step)} paused for {wave.opens_after_hours:g} hours, "
            f"and then had {wave.open_for_hours:g} hours to come back."
        )


def _who(step: StepSpec) -> str:
    levels = [f"{factor} = {_listed(names)}" for factor, names in step.only_for.items()]
    conditions = _listed([*levels, *step.show_if.splitlines()], "and")
    return f"participants with {conditions}" if conditions else "participants"


def _limits(treatment: Treatment) -> str:
    limits = {"offers a side": treatment.n_steps, "seconds": treatment.time_limit}
    return " and ".join(f"{value} {unit}" for unit, value in limits.items() if value)


def _measures(selection: Selection, design: Design) -> Iterator[str]:
    alphas = reliabilities(selection)
    scaled = sorted(
        (item for step in design.steps for item in step.items if item.scale),
        key=lambda item: item.scale or "",
    )
    for scale, group in groupby(scaled, lambda item: item.scale):
        items = list(group)
        score = "SVO angle" if items[0].kind == ItemKind.ALLOCATION else "sum" if items[0].summed else "mean"
        found = [
            f"α = {each.alpha:.2f}, n = {each.people}"
            for each in alphas
            if each.scale == scale and each.alpha is not None
        ]
        yield (
            f"The scale {scale} was the {score} of {len(items)} item{'s' * (len(items) > 1)}"
            + (f" ({'; '.join(found)})." if found else ".")
        )


def _step(step: StepSpec) -> str:
    kind = kind_of(step)
    details = [
        *([f"questions: {len(step.items)}"] if step.items else []),
        *([step.timing.replace("_", " ")] if step.timing != Timing.ONCE else []),
        *(f"only for {factor} = {_listed(levels)}" for factor, levels in step.only_for.items()),
        *(f"if {line}" for line in step.show_if.splitlines()),
        *(
            _option(field.title or name, value)
            for name, field in kind.Options.model_fields.items()
            # A link can hold a panel's secret, and a prompt is too long for a list.
            if (field.title or name == "model")
            and (value := step.options.get(name))
            and name not in ("redirect", "prompt")
        ),
    ]
    return f"{kind.label} “{step.name}”" + (f" ({'; '.join(details)})" if details else "")


def _option(label: str, value: Any) -> str:
    return label if value is True else f"{label}: {value['model'] if isinstance(value, dict) else value}"


def _flow(design: Design, people: list[Participant], selection: Selection) -> str:
    cells = [label_of(cell) for cell in crossed(design, within=False) if cell]
    cell_of = {person.pk: label_of(person.cell) for person in people}
    rows = {"Enrolled": Counter(cell_of.values())}
    for step in design.steps:
        reached = (
            selection.participants.filter(visits__step=step.name).values_list("pk", flat=True).distinct()
        )
        rows[f"Reached “{step.name}”"] = Counter(cell_of[pk] for pk in reached if pk in cell_of)
    for way, label in [("", "Under way"), *ExitStatus.choices[::-1]]:
        if found := Counter(cell_of[person.pk] for person in people if person.exit_status == way):
            rows[f"**{label}**"] = found
    lines = [["", "All", *cells], ["---"] * (len(cells) + 2)]
    lines += [
        [label, str(counts.total()), *(str(counts[cell]) for cell in cells)] for label, counts in rows.items()
    ]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"{table}\n\nWhoever withdrew has no condition and no steps left, since those were erased."
