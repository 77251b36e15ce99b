"""The link and the completion codes that Prolific needs."""

import base64
import hmac
from dataclasses import dataclass
from typing import Any

from studies.prolific.models import Recruitment
from studies.ways_out import WayOut

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
LINK_QUERY = "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)
TURNED_AWAY = "turned_away"

CODE_TYPES: dict[str, str] = {
    WayOut.DONE: "COMPLETED",
    WayOut.NO_CONSENT: "NO_CONSENT",
    WayOut.FAILED_ATTENTION: "FAILED_ATTENTION_CHECK",
}
# Every other code leaves the decision to the researcher. None approves or rejects.
RETURN_REASONS: dict[str, str] = {
    WayOut.NO_CONSENT: "You did not consent to take part.",
    WayOut.FAILED_CHECK: "You did not pass the comprehension check.",
    WayOut.TIMED_OUT: "You did not finish the study.",
    WayOut.UNMATCHED: "We found you no group. Any pay for your wait comes as a bonus.",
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
    labels = {way.value: way.label for way in WayOut if way != WayOut.RETURNED}
    labels |= {WayOut.DONE: "Finished", TURNED_AWAY: "Found the study full, paused or closed"}
    codes = {}
    for ending, label in labels.items():
        text = base64.b32encode(hmac.digest(recruitment.code_seed.encode(), ending.encode(), "sha256"))[:8]
        url = f"{recruitment.site}/submissions/complete?cc={text.decode()}"
        codes[ending] = Code(ending, label, text.decode(), url)
    return codes
