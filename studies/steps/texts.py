from studies.step_kind import AFTER_PREPARING, StepKind


class Instructions(StepKind):
    name = "instructions"
    label = "Instructions"
    description = "A page of text."
    default_title = "Instructions"
    may_repeat = True
    may_be_skipped = True
    goes_before = ("comprehension", *AFTER_PREPARING)


class Debrief(StepKind):
    name = "debrief"
    label = "Debrief"
    description = "What the study was about. Whoever closes the browser here has still finished."
    default_title = "About this study"
    asks_nothing = True
    may_be_skipped = True
    goes_before = ()
