"""The assistant starts switched off for people from Prolific, which a researcher must choose knowingly."""

from django.contrib.auth.models import User
from django.db import transaction

from parley.commands import Refused
from studies.actions.locks import lock_study
from studies.actions.log import log_act
from studies.actions.publishing import checked_version, publish
from studies.design.conditions import crossed, orders
from studies.design.document import Design
from studies.design.plan import plan_for
from studies.models import Level, Study, Version
from studies.step_kind import kind_of

POSITIONS = {
    "on": "On for everyone",
    "off": "Off for everyone",
    "usual": "Off for people from Prolific, and on for everyone else",
}


def is_undecided(design: Design) -> bool:
    treatments = (
        design.treatment(planned.levels, planned.step)
        for cell in crossed(design, within=False)
        for planned in plan_for(design, cell, orders(design)[0])
        if kind_of(planned.step).has_rounds
    )
    return any(each.assistant and each.assistant_starts_on is None for each in treatments)


@transaction.atomic
def publish_with_switch(study: Study, researcher: User | None, position: str | None) -> Version:
    """Publish, with `position` wherever the draft leaves the switch as usual. Takes the study's lock."""
    study = lock_study(study)
    draft = checked_version(study)
    if draft.pk == study.current_version_id or not is_undecided(draft.design):
        return publish(study, researcher)
    if position not in POSITIONS:
        raise Refused(
            "invalid",
            "People from Prolific would find the assistant switched off, and many would never use it. "
            "Choose how its switch starts: on, off or usual (--assistant-starts in a command).",
        )
    if position != "usual":
        for rows in (
            Study.objects.filter(pk=study.pk),
            study.steps,
            Level.objects.filter(factor__study=study),
        ):
            rows.filter(assistant_starts_on=None).update(assistant_starts_on=position == "on")
    version = publish(study, researcher)
    study.refresh_from_db()
    log_act(study, researcher, "chose_the_assistants_switch", starts=position)
    return version
