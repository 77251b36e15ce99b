from studies.steps.base import AFTER_PREPARING
from studies.steps.rounds import Rounds


class Practice(Rounds):
    name = "practice"
    label = "Practice round"
    description = (
        "A negotiation that is recorded but not counted. Within-participant factors do not reach it."
    )
    default_title = "Practice"
    is_counted = False
    goes_before = AFTER_PREPARING
