"""The draft at a glance, with previews, and publishing it."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import capfirst
from pydantic import ValidationError

from parley.commands import Refused
from parley.documents import DocumentError
from parley.people.guests import ensure_guest, remember_guest
from studies.actions.copying import clone_study
from studies.actions.drafting import move_step
from studies.actions.enrolment import enrol_test
from studies.actions.publishing import checked_version
from studies.admin.frame import render_page, whole_number
from studies.design.conditions import crossed, label_of, orders
from studies.design.differences import differences
from studies.design.document import Design, Timing
from studies.design.treatment import ROUNDS, settings_in
from studies.drafts.checks import factors_can_be_crossed, problems_of, warnings_of
from studies.drafts.freezing import freeze
from studies.models import RoundSettings, Step, Study
from studies.prolific.assistant_switch import POSITIONS, is_undecided, publish_with_switch
from studies.step_kind import step_kinds

ALWAYS_SHOWN = [*settings_in(ROUNDS), "view", "assistant", "autopilot"]


def overview(request: Any, study: Study) -> HttpResponse:
    if request.method == "POST":
        return _act(request, study)
    design, problems = _draft(study)
    context = {
        "problems": problems,
        "warnings": warnings_of(design) if design and not problems else [],
        "is_published": _is_published(study, design),
        "has_rounds": any(step_kinds()[step.kind].has_rounds for step in study.steps.all()),
        "settings": _common_settings(study),
        "steps": [_step_row(step) for step in study.steps.prefetch_related("only_for__factor")],
        "kinds": step_kinds().values(),
        "factors": [
            (factor, [(level, _settings_in_words(level, factor.changes)) for level in factor.levels.all()])
            for factor in study.factors.prefetch_related("levels")
        ],
    }
    if design and not any(factors_can_be_crossed(study, design)):
        context["cells"] = [label_of(cell) or "everyone" for cell in crossed(design, within=False)]
        context["orders"] = [" → ".join(map(label_of, order)) for order in orders(design) if len(order) > 1]
    return render_page(request, study, "design", "Design", context)


def publishing(request: Any, study: Study) -> HttpResponse:
    if request.method == "POST":
        with transaction.atomic():
            draft = checked_version(study)
            if request.POST.get("draft", draft.design.digest) != draft.design.digest:
                raise Refused(
                    "stale", "Nothing was published, since the draft has changed. Look at it again."
                )
            version = publish_with_switch(study, request.user, request.POST.get("assistant_starts"))
        messages.success(request, f"{version} is published.")
        return redirect("admin:study_invite", study.pk)
    design, problems = _draft(study)
    current = study.current_version
    context = {
        "problems": problems,
        "warnings": warnings_of(design) if design and not problems else [],
        "is_published": _is_published(study, design),
        "switch_positions": POSITIONS if design and not problems and is_undecided(design) else None,
        "design": design,
        "changes": differences(current.design, design) if current and design else [],
        "versions": [
            (version, version.participants.filter(is_test=False).count())
            for version in study.versions.filter(number__isnull=False).defer("document").order_by("-number")
        ],
    }
    return render_page(request, study, "publish", "Publish", context)


def _act(request: Any, study: Study) -> HttpResponse:
    form = request.POST
    if "preview" in form:
        return _preview(request, study, whole_number(form["preview"]), whole_number(form.get("order", "0")))
    if "clone" in form:
        if not request.user.has_perm("studies.add_study"):
            raise PermissionDenied
        copy = clone_study(study, request.user)
        messages.success(request, "This is the copy. It has no participants, and is not published.")
        return redirect("admin:study_design", copy.pk)
    direction = "up" if "up" in form else "down"
    step = get_object_or_404(study.steps, pk=whole_number(form.get(direction)))
    move_step(step, -1 if direction == "up" else 1)
    return redirect(f"{request.path}#steps")


def _preview(request: Any, study: Study, cell: int, order: int) -> HttpResponse:
    version = checked_version(study)
    cells = crossed(version.design, within=False)
    if cell >= len(cells) or order >= len(orders(version.design)):
        raise Refused("stale", "The conditions have changed. Choose one again.")
    guest = ensure_guest(request)
    response = redirect(enrol_test(version, guest, cell=cells[cell], order=order))
    remember_guest(response, guest)
    return response


def _draft(study: Study) -> tuple[Design | None, list[str]]:
    try:
        design = freeze(study)
    except DocumentError as error:
        return None, [str(error)]
    return design, problems_of(study, design)


def _is_published(study: Study, design: Design | None) -> bool:
    return study.current_version is not None and study.current_version.design == design


def _step_row(step: Step) -> dict[str, Any]:
    kind = step_kinds()[step.kind]
    try:
        details = kind.summary(step.options)
    except ValidationError:
        # The problems at the top of the page say what is wrong.
        details = []
    if kind.has_items and (not kind.has_rounds or step.items.exists()):
        details.append(f"questions: {step.items.count()}")
    if step.timing != Timing.ONCE:
        details.append(step.timing.replace("_", " "))
    details += [f"{name.lower()}: {value}" for name, value in _settings_in_words(step, step.changes)]
    if levels := step.only_for.all():
        details.append(f"only for {', '.join(map(str, levels))}")
    details += [f"if {line}" for line in step.show_if.splitlines()]
    return {"step": step, "kind": kind.label, "details": details}


def _common_settings(study: Study) -> list[tuple[str, str]]:
    varied_by = {name: factor.name for factor in study.factors.all() for name in factor.changes}
    return [
        (label, f"Varies with {varied_by[name]}" if name in varied_by else value)
        for name, (label, value) in zip(ALWAYS_SHOWN, _settings_in_words(study, ALWAYS_SHOWN), strict=True)
    ]


def _settings_in_words(row: RoundSettings, names: list[str]) -> list[tuple[str, str]]:
    words = []
    for name in names:
        column: Any = row._meta.get_field(name)
        value = getattr(row, f"get_{name}_display")() if column.choices else getattr(row, name)
        if isinstance(value, list):
            value = ", ".join(value) or "none"
        elif isinstance(value, bool):
            value = "yes" if value else "no"
        elif value is None:
            value = "as usual" if column.get_internal_type() == "JSONField" else "none"
        elif name == "time_limit":
            value = f"{value} s"
        words.append((capfirst(column.verbose_name), str(value)))
    return words
