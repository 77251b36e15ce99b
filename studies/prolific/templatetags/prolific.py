from typing import Any

from django import template

from studies.exit_statuses import ExitStatus
from studies.models import Participant
from studies.pay.models import Bonus
from studies.pay.rule import Breakdown
from studies.prolific.codes import code_for
from studies.prolific.models import Entry

register = template.Library()


@register.filter
def clock(seconds: int | None) -> str:
    return "" if seconds is None else f"{seconds // 60}:{seconds % 60:02}"


@register.inclusion_tag("studies/prolific/ending.html")
def bonus_and_code(participant: Participant) -> dict[str, Any]:
    """For a participant whose way out was read from the database. An erased one's page is open to all."""
    entry = Entry.objects.filter(participant=participant).first()
    bonus = Bonus.objects.filter(participant=participant).first() if participant.guest_id else None
    return {
        "code": code_for(participant, entry.recruitment) if entry else None,
        "is_from_prolific": entry is not None,
        "has_returned": participant.exit_status == ExitStatus.RETURNED,
        "bonus": bonus,
        "breakdown": Breakdown(**bonus.breakdown) if bonus else None,
    }
