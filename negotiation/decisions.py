"""The vocabulary of moves."""

from dataclasses import dataclass

from django.db import models

from negotiation.domains.base import Outcome


class Actor(models.TextChoices):
    PERSON = "person"
    AGENT = "agent"
    AUTOPILOT = "autopilot"
    STALL_NET = "stall_net"
    PARTNER = "partner"
    CLOCK = "clock"
    RESEARCHER = "researcher"
    SYSTEM = "system"


class MoveKind(models.TextChoices):
    OFFER = "offer"
    ACCEPT = "accept"
    END = "end"
    TIMEOUT = "timeout"
    FAILURE = "failure"
    STOP = "stop"
    # Free talk's: a message alone, turning an offer down with no other, and entering the deal in private.
    SAY = "say"
    REJECT = "reject"
    ENTER = "enter"


@dataclass(frozen=True)
class Decision:
    kind: MoveKind
    offer: Outcome | None = None
    message: str = ""
