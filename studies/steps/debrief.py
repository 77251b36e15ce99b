from studies.steps.base import StepKind


class Debrief(StepKind):
    name = "debrief"
    label = "Debrief"
    description = "What the study was about. Whoever closes the browser here has still finished."
    default_title = "About this study"
    asks_nothing = True
    goes_before = ()
