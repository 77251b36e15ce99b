from studies.steps.base import StepKind


class Instructions(StepKind):
    name = "instructions"
    label = "Instructions"
    description = "A page of text."
    default_title = "Instructions"
    may_repeat = True
