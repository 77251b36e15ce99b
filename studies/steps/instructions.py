from studies.steps.base import AFTER_PREPARING, StepKind


class Instructions(StepKind):
    name = "instructions"
    label = "Instructions"
    description = "A page of text."
    default_title = "Instructions"
    may_repeat = True
    goes_before = ("comprehension", *AFTER_PREPARING)
