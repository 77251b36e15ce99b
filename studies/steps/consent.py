from collections.abc import Iterable
from random import Random

from studies.design.document import Design
from studies.design.plan import PlannedStep
from studies.exit_statuses import ExitStatus
from studies.step_kind import AFTER_PREPARING, CurrentStep, FormData, StepKind, Transition, Verdict


class Consent(StepKind):
    name = "consent"
    label = "Consent"
    description = "Your information sheet, with a button to agree and one to decline."
    default_title = "Taking part"
    template = "studies/steps/consent.html"
    goes_before = ("instructions", "bonus", "comprehension", "survey", *AFTER_PREPARING)

    def problems(self, design: Design, planned: PlannedStep) -> Iterable[str]:
        if not planned.step.text.strip():
            yield "There is no text to consent to. Write it."

    def submit(self, current: CurrentStep, data: FormData) -> Verdict:
        verdicts: dict[object, Verdict] = {"yes": Transition.NEXT, "no": ExitStatus.NO_CONSENT}
        return verdicts.get(data.get("consent"), Transition.STAY)

    def bot_turn(self, current: CurrentStep, rng: Random) -> dict[str, list[str]]:
        return {"consent": ["yes"]}
