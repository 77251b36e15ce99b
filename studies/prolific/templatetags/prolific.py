from typing import Any

from django import template

from studies.models import Participant
from studies.prolific.bonus_rule import Working
from studies.prolific.codes import codes_of
from studies.prolific.models import Bonus, Entry
from studies.prolific.money import as_money, with_currency

register = template.Library()

register.filter("money", as_money)
register.filter("with_currency", with_currency)


@register.filter
def clock(seconds: int | None) -> str:
    return "" if seconds is None else f"{seconds // 60}:{seconds % 60:02}"


@register.inclusion_tag("studies/prolific/ending.html")
def bonus_and_code(participant: Participant) -> dict[str, Any]:
    """For a participant whose way out was read from the database. An erased one's page is open to all."""
    entry = Entry.objects.filter(participant=participant).first()
    bonus = Bonus.objects.filter(participant=participant).first() if participant.guest_id else None
    return {
        "code": codes_of(entry.recruitment).get(participant.way_out) if entry else None,
        "is_from_prolific": entry is not None,
        "bonus": bonus,
        "working": Working(**bonus.working) if bonus else None,
    }
