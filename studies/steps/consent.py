from collections.abc import Iterable
from random import Random
from typing import TYPE_CHECKING

from studies.design.document import Design
from studies.steps.base import AFTER_PREPARING, FormData, Go, Place, StepKind, Verdict
from studies.ways_out import WayOut

if TYPE_CHECKING:
    from studies.design.plan import Stop


class Consent(StepKind):
    name = "consent"
    label = "Consent"
    description = "Your information sheet, with a button to agree and one to decline."
    default_title = "Taking part"
    template = "studies/steps/consent.html"
    goes_before = ("instructions", "bonus", "comprehension", "survey", *AFTER_PREPARING)

    def problems(self, design: Design, stop: "Stop") -> Iterable[str]:
        if not stop.step.text.strip():
            yield "There is no text to consent to. Write it."

    def submit(self, place: Place, data: FormData) -> Verdict:
        verdicts: dict[object, Verdict] = {"yes": Go.NEXT, "no": WayOut.NO_CONSENT}
        return verdicts.get(data.get("consent"), Go.STAY)

    def bot_turn(self, place: Place, rng: Random) -> dict[str, list[str]]:
        return {"consent": ["yes"]}
