"""Who may send what in each state of a negotiation."""

from enum import StrEnum

# As the seats of a session are numbered.
PROVIDER, CONSUMER = 0, 1


class State(StrEnum):
    # Our first request is not acknowledged yet. The protocol has no name for that.
    STARTING = "STARTING"
    REQUESTED = "REQUESTED"
    OFFERED = "OFFERED"
    ACCEPTED = "ACCEPTED"
    AGREED = "AGREED"
    VERIFIED = "VERIFIED"
    FINALIZED = "FINALIZED"
    TERMINATED = "TERMINATED"


class Kind(StrEnum):
    REQUEST = "request"
    OFFER = "offer"
    ACCEPTANCE = "acceptance"
    AGREEMENT = "agreement"
    VERIFICATION = "verification"
    FINALIZATION = "finalization"
    TERMINATION = "termination"


ENDS = (State.FINALIZED, State.TERMINATED)
PROPOSALS = (Kind.OFFER, Kind.REQUEST)
"""How each role proposes terms."""
COMMITMENTS = (Kind.FINALIZATION, Kind.VERIFICATION)
"""The message after which each role can no longer back out."""

STATE_AFTER = {
    Kind.REQUEST: State.REQUESTED,
    Kind.OFFER: State.OFFERED,
    Kind.ACCEPTANCE: State.ACCEPTED,
    Kind.AGREEMENT: State.AGREED,
    Kind.VERIFICATION: State.VERIFIED,
    Kind.FINALIZATION: State.FINALIZED,
    Kind.TERMINATION: State.TERMINATED,
}

# The provider's messages, then the consumer's.
_ALLOWED: dict[str, tuple[set[Kind], set[Kind]]] = {
    State.STARTING: (set(), {Kind.REQUEST}),
    State.REQUESTED: ({Kind.OFFER, Kind.AGREEMENT, Kind.TERMINATION}, {Kind.TERMINATION}),
    State.OFFERED: ({Kind.TERMINATION}, {Kind.REQUEST, Kind.ACCEPTANCE, Kind.TERMINATION}),
    State.ACCEPTED: ({Kind.AGREEMENT, Kind.TERMINATION}, set()),
    State.AGREED: (set(), {Kind.VERIFICATION, Kind.TERMINATION}),
    State.VERIFIED: ({Kind.FINALIZATION, Kind.TERMINATION}, set()),
}


def may_send(state: str, role: int, kind: Kind) -> bool:
    return state in _ALLOWED and kind in _ALLOWED[state][role]
