from studies.admin import factors, participants, steps, studies
from studies.admin.prolific import accounts

__all__ = ["accounts", "factors", "participants", "steps", "studies"]
