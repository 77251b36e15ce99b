"""Changing a study's draft. No participant notices until it is published."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from parley.commands import Refused
from parley.llm.budgets import set_budget
from studies.actions.locks import lock_study
from studies.actions.log import log_act
from studies.design.document import MAX_ITEMS
from studies.design.items import ItemSpec
from studies.drafts.thawing import thaw_items
from studies.models import Step, Study

APPLY_AT_ONCE = ("capacity", "needs_personal_link", "max_cost", "max_tokens")


@transaction.atomic
def save_settings(study: Study, changed: Sequence[str], researcher: User) -> None:
    """Write only these fields, so as not to undo a pause that happened meanwhile. Takes the study's lock."""
    lock_study(study)
    columns = {field.name for field in Study._meta.concrete_fields}
    study.save(update_fields=columns.intersection(changed))
    set_budget(study.ownership, max_cost=study.max_cost, max_tokens=study.max_tokens)
    limits: dict[str, Any] = {name: str(getattr(study, name)) for name in APPLY_AT_ONCE if name in changed}
    if limits and study.current_version_id:
        log_act(study, researcher, "changed_limits", **limits)


@transaction.atomic
def place_step(step: Step, after: Step | None) -> None:
    """Save it, new or not, after that step or else first. Takes the study's lock."""
    others = list(lock_study(step.study).steps.exclude(pk=step.pk or 0))
    step.position = others.index(after) + 1 if after in others else 0
    step.save()
    _renumber([*others[: step.position], step, *others[step.position :]])


@transaction.atomic
def move_step(step: Step, by: int) -> None:
    """Takes the study's lock."""
    steps = list(lock_study(step.study).steps.all())
    index = steps.index(step)
    steps.insert(max(0, index + by), steps.pop(index))
    _renumber(steps)


def _renumber(steps: list[Step]) -> None:
    for position, each in enumerate(steps):
        each.position = position
    Step.objects.bulk_update(steps, ["position"])


@transaction.atomic
def add_items(step: Step, items: Sequence[ItemSpec]) -> None:
    """Append all of them or none. Takes the study's lock."""
    lock_study(step.study)
    taken = set(step.items.values_list("name", flat=True))
    if repeated := [item.name for item in items if item.name in taken]:
        raise Refused("invalid", f'This step already has a question named "{repeated[0]}". Rename one.')
    if len(taken) + len(items) > MAX_ITEMS:
        raise Refused("invalid", f"A step can have at most {MAX_ITEMS} questions. Use a second step.")
    thaw_items(step, items, first_position=next_item_position(step))


def next_item_position(step: Step) -> int:
    return (step.items.aggregate(last=Max("position"))["last"] or 0) + 1
