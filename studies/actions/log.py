"""The log of what researchers do. Write to it in the transaction of the act."""

from typing import Any

from django.contrib.auth.models import User

from studies.models import Act, Study
from studies.step_kind import CurrentStep


def log_act(study: Study, researcher: User | None, kind: str, **value: Any) -> None:
    Act.objects.create(
        study=study, version_id=study.current_version_id, researcher=researcher, kind=kind, value=value
    )


def log_act_on(current: CurrentStep, researcher: User | None, kind: str, **value: Any) -> None:
    participant = current.participant
    Act.objects.create(
        study_id=participant.study_id,
        version_id=participant.version_id,
        participant=participant,
        position=current.visit.position,
        session_id=current.visit.session_id,
        researcher=researcher,
        kind=kind,
        value=value,
    )
