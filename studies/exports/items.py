"""Single answers, which go beside the scales in the wide tables."""

from collections import Counter, defaultdict
from typing import Any

from studies.design.items import WITH_RANGE, ItemKind, ItemSpec
from studies.exports.answers import Given
from studies.exports.scales import is_asked_each_round
from studies.exports.selection import Batch, Selection
from studies.exports.tables import Column
from studies.models import Participant

# By the names of the step and of the question.
Answers = dict[tuple[str, str], Given]
AS_TEXT = (ItemKind.TEXT, ItemKind.MULTIPLE)


def answers_of(batch: Batch, participant: Participant) -> dict[int | None, Answers]:
    """The last tries, by the position of their round, and under None those asked once."""
    items = {(step.name, item.name): item for step in participant.design.steps for item in step.items}
    found: dict[int | None, Answers] = defaultdict(dict)
    for visit in batch.visits[participant.pk].values():
        for answer in batch.answers[visit.pk]:
            key = (visit.step, answer.item)
            found[visit.round_position][key] = Given(answer, items[key], None)
    return found


def item_columns(selection: Selection, *, each_round: bool) -> list[Column]:
    """They read `given` of the row's subject. A name that several steps use has the step's in front."""
    versions: dict[tuple[str, str], list[ItemSpec]] = defaultdict(list)
    for version in selection.versions.values():
        for step in version.design.steps:
            for item in step.items if is_asked_each_round(step) == each_round else ():
                versions[step.name, item.name].append(item)
    uses = Counter(name for _, name in versions)
    return [
        _column(f"item_{name}" if uses[name] == 1 else f"item_{step}__{name}", (step, name), items)
        for (step, name), items in versions.items()
    ]


def _column(name: str, key: tuple[str, str], versions: list[ItemSpec]) -> Column:
    """An option's place means nothing where versions differ in their options, so then it is given as text."""
    item = versions[-1]
    is_coded = item.kind not in AS_TEXT and len({(each.kind, each.options) for each in versions}) == 1
    is_number = all(each.kind in WITH_RANGE for each in versions)

    def read(subject: Any) -> Any:
        given = subject.given.get(key)
        if given is None:
            return None
        return given.number if is_coded or is_number or given.text is None else given.text

    if is_number or not is_coded:
        return Column(name, "number" if is_number else "text", item.text, read)
    labels = dict(enumerate(item.options, 1))
    return Column(name, "integer", item.text + (" (before reversing)" if item.reverse else ""), read, labels)
