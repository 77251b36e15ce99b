from studies.admin import factors, participants, steps, studies

__all__ = ["factors", "participants", "steps", "studies"]
