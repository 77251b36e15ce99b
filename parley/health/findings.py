from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """What a check saw. With a remedy it is a problem."""

    subject: str
    text: str
    remedy: str = ""
