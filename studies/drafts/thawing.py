"""From a design back to rows that a researcher can edit."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Model

from negotiation.models import Scenario
from parley.documents import DocumentError, parse
from studies.design.document import Design, Materials, StepSpec, Timing
from studies.design.items import ItemSpec, OnlyFor
from studies.drafts.materials import row_for
from studies.models import Factor, Item, Level, RoundSettings, Step, Study
from studies.step_kind import step_kinds


def thaw(design: Design, study: Study, user: User | None) -> None:
    """Fill an unsaved study, and save it. Call it in a transaction, since it may raise `DocumentError`."""
    columns = _Columns(design.materials, user)
    for name, value in [("title", design.title), *design.rules, *columns.of(dict(design.defaults)).items()]:
        setattr(study, name, value)
    _save(study)
    for factor in design.factors:
        varied = list(dict.fromkeys(name for level in factor.levels for name in level.changes))
        row = _save(Factor(study=study, name=factor.name, within=factor.within, changes=varied))
        unchanged = {name: getattr(design.defaults, name) for name in varied}
        for level in factor.levels:
            _save(Level(factor=row, name=level.name, **columns.of(unchanged | level.changes)))
    thaw_steps(study, design.steps, user, columns)


def thaw_steps(
    study: Study, steps: Iterable[StepSpec], user: User | None, columns: "_Columns | None" = None
) -> None:
    columns = columns or _Columns(Materials(), user)
    for position, step in enumerate(steps):
        _check_fits_kind(step)
        kind = step_kinds()[step.kind]
        options = parse(kind.Options, step.options, f'step "{step.name}"').model_dump(mode="json")
        row = Step(
            study=study,
            position=position,
            **step.model_dump(include={"name", "kind", "title", "text", "timing", "show_if"}, mode="json"),
            options=kind.thaw_options(options, user),
            changes=list(step.changes),
            **columns.of(step.changes),
        )
        _save(row).only_for.set(_levels(study, step.only_for))
        thaw_items(row, step.items, first_position=1)


def thaw_items(step: Step, items: Iterable[ItemSpec], *, first_position: int) -> None:
    for position, item in enumerate(items, first_position):
        lines = {
            "options": "\n".join(item.options),
            "correct": "\n".join(item.correct),
            "scale": item.scale or "",
            "role": item.role or "",
        }
        row = Item.objects.create(
            step=step, position=position, **item.model_dump(exclude={"only_for"}) | lines
        )
        if item.only_for:
            row.only_for.set(_levels(step.study, item.only_for))


class _Columns:
    def __init__(self, materials: Materials, user: User | None) -> None:
        self.materials, self.user = materials, user
        self.rows: dict[tuple[str, str], Model] = {}

    def of(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {name: self.value(name, value) for name, value in settings.items()}

    def value(self, setting: str, value: Any) -> Any:
        if value is None:
            return None if RoundSettings._meta.get_field(setting).null else ""
        if setting not in Materials.model_fields:
            return list(value) if isinstance(value, tuple) else value
        if (setting, value) not in self.rows:
            self.rows[setting, value] = self.material(setting, value)
        return self.rows[setting, value]

    def material(self, setting: str, key: str) -> Model:
        if spec := getattr(self.materials, setting).get(key):
            return row_for(spec, self.user)
        if setting == "scenario" and (bundled := Scenario.objects.filter(is_bundled=True, slug=key).first()):
            return bundled
        raise DocumentError(f'the {setting} "{key}" is not under "materials". Add it there.')


def _check_fits_kind(step: StepSpec) -> None:
    kind = step_kinds().get(step.kind)
    if kind is None:
        raise DocumentError(
            f'step "{step.name}": "{step.kind}" is no kind of step. Use one of: {", ".join(step_kinds())}.'
        )
    for part, is_used, is_allowed in [
        ("items", step.items, kind.has_items),
        ("changes", step.changes, kind.has_rounds),
        ("timing", step.timing != Timing.ONCE, kind.may_repeat),
        ("show_if", step.show_if, kind.may_be_skipped),
    ]:
        if is_used and not is_allowed:
            raise DocumentError(f'step "{step.name}": a {step.kind} step takes no "{part}". Remove it.')


def _levels(study: Study, only_for: OnlyFor) -> list[Level]:
    known = {(level.factor.name, level.name): level for level in Level.objects.filter(factor__study=study)}
    wanted = [(factor, name) for factor, names in only_for.items() for name in names]
    for factor, name in wanted:
        if (factor, name) not in known:
            raise DocumentError(f'"only_for" names {factor}={name}, which is no level of this study.')
    return [known[key] for key in wanted]


def _save(row: Any) -> Any:
    hidden = [field.name for field in row._meta.fields if not field.editable]
    try:
        row.full_clean(exclude=hidden)
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        place = "" if field == "__all__" else f", {field}"
        raise DocumentError(f'{row._meta.verbose_name} "{row}"{place}: {messages[0]}') from None
    row.save()
    return row
