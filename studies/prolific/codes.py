"""The link and the completion codes that Prolific needs."""

import base64
import hmac
from dataclasses import dataclass
from typing import Any

from studies.design.panels import TURNED_AWAY
from studies.exit_statuses import ExitStatus
from studies.models import Participant
from studies.prolific.models import Recruitment
from studies.steps.wave import waves_reached

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
LINK_QUERY = "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)

CODE_TYPES: dict[str, str] = {
    ExitStatus.DONE: "COMPLETED",
    ExitStatus.NO_CONSENT: "NO_CONSENT",
    ExitStatus.FAILED_ATTENTION: "FAILED_ATTENTION_CHECK",
}
# Every other code leaves the decision to the researcher. None approves or rejects.
RETURN_REASONS: dict[str, str] = {
    ExitStatus.NO_CONSENT: "You did not consent to take part.",
    ExitStatus.FAILED_CHECK: "You did not pass the comprehension check.",
    ExitStatus.TIMED_OUT: "You did not finish the study.",
    ExitStatus.UNMATCHED: "We found you no group. Any pay for your wait comes as a bonus.",
    TURNED_AWAY: "The study could not take you.",
}


@dataclass(frozen=True)
class Code:
    ending: str
    label: str
    text: str
    url: str

    @property
    def type(self) -> str:
        return CODE_TYPES.get(self.ending, "OTHER")

    @property
    def asks_for_return(self) -> bool:
        return self.ending in RETURN_REASONS

    def for_prolific(self) -> dict[str, Any]:
        action = (
            {"action": "REQUEST_RETURN", "return_reason": RETURN_REASONS[self.ending]}
            if self.asks_for_return
            else {"action": "MANUALLY_REVIEW"}
        )
        return {"code": self.text, "code_type": self.type, "actions": [action]}


def codes_of(recruitment: Recruitment) -> dict[str, Code]:
    """By way out. Whoever returned the study has no submission left to enter a code in."""
    labels = {way.value: way.label for way in ExitStatus if way != ExitStatus.RETURNED}
    labels |= {ExitStatus.DONE: "Finished", TURNED_AWAY: "Found the study full, paused or closed"}
    return {ending: _code(recruitment, ending, label) for ending, label in labels.items()}


def follow_up_code(recruitment: Recruitment, wave: str) -> Code:
    """For the follow-up study that covers the steps after this one."""
    return _code(recruitment, f"after:{wave}", f'Finished the part after "{wave}"')


def follow_up_key(recruitment: Recruitment) -> str:
    return _derived(recruitment, "follow-up")[:24].lower()


def code_for(participant: Participant, recruitment: Recruitment) -> Code | None:
    """Each wave is a study of its own on Prolific, which is finished on reaching the next."""
    waves = waves_reached(participant)
    passed = [wave for wave in waves if wave.finished_at]
    is_between = waves != passed and participant.exit_status in ("", ExitStatus.TIMED_OUT)
    ending = ExitStatus.DONE if is_between else participant.exit_status
    if passed:
        return follow_up_code(recruitment, passed[-1].step) if ending == ExitStatus.DONE else None
    return codes_of(recruitment).get(ending)


def _code(recruitment: Recruitment, ending: str, label: str) -> Code:
    text = _derived(recruitment, ending)[:8]
    return Code(ending, label, text, f"{recruitment.site}/submissions/complete?cc={text}")


def _derived(recruitment: Recruitment, purpose: str) -> str:
    return base64.b32encode(hmac.digest(recruitment.code_seed.encode(), purpose.encode(), "sha256")).decode()
