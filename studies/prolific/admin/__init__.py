from studies.prolific.admin import accounts

__all__ = ["accounts"]
