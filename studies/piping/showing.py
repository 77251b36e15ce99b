"""Which steps and questions a participant is shown, and in what order."""

from parley.numbers import read_number
from studies.design.items import ItemSpec
from studies.design.variables import all_hold
from studies.models import Participant
from studies.piping.values import Variables, role_at
from studies.step_kind import CurrentStep, FormData, kind_of, stop_at
from studies.surveys.forms import SurveyForm, read_as_at_the_desk

ROLES = ("first", "second")


def is_skipped(participant: Participant) -> bool:
    """Whether the stop that they have reached is not for them. A round's pages go with their round."""
    plan, position = participant.plan, participant.position
    planned, its_round = plan[position], plan[position].round_position
    conditions = planned.step.show_if
    if its_round is not None and plan[its_round].step.show_if:
        if its_round > position:
            conditions += f"\n{plan[its_round].step.show_if}"
        elif its_round < position and not participant.visits.filter(position=its_round).exists():
            return True
    return not all_hold(conditions, Variables(participant, stop_at(participant, position)))


def shown_items(current: CurrentStep) -> list[ItemSpec]:
    """The same for as long as they are at this stop."""
    values, items = Variables(current.participant, current), current.planned.items
    its_round = current.round if any(item.role for item in items) else None
    role = its_round and ROLES[role_at(its_round)]
    items = [item for item in items if item.role in (None, role) and all_hold(item.show_if, values)]
    if current.step.options.get("shuffle"):
        current.random("items").shuffle(items)
    return items


def form_at(current: CurrentStep, data: FormData) -> SurveyForm:
    items = shown_items(current)
    orders = {
        item.name: current.random(f"options:{item.name}").sample(
            range(1, len(item.options) + 1), len(item.options)
        )
        for item in items
        if item.shuffle_options
    }
    return SurveyForm(
        items, data, orders, read_as_at_the_desk if kind_of(current.step).has_rounds else read_number
    )
