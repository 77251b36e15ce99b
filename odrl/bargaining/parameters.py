"""Bambon's tunable controls."""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Parameters:
    lr: float = 0.4
    """Scales the weight of each offer as evidence. At 0, nothing of earlier offers is remembered."""
    inertia: float = 0.4
    """How much of the last bid's position carries over into the next."""
    tau_in: float = 0.5
    """One of our labels stays in a bid while its score is at least this."""
    tau_out: float = 0.6
    """A label from outside enters a bid once its score is at least this."""
    max_set_k: int = 3
    """The most labels in a proposed set, unless the hard policy needs more."""
    jaccard_snap_threshold: float = 0.6
    """A set that overlaps the rival's this much becomes the rival's."""
    no_agreement_until: int = 3
    """The first round in which an offer may be accepted."""
    max_rounds: int = 60
    """The last round, when no deadline is known."""
    hopeless_window: int = 10
    """After this many rounds in which the rival came no closer, each further one is hopeless."""
    hopeless_patience: int = 8
    """Bambon withdraws after this many hopeless rounds, when no deadline is known."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is int:
                least = 0 if field.name == "no_agreement_until" else 1
                if not isinstance(value, int) or value < least:
                    raise ValueError(f"{field.name} is {value!r}. Give a whole number, {least} or more.")
            elif not (isinstance(value, int | float) and 0 <= value <= 1):
                raise ValueError(f"{field.name} is {value!r}. Give a number from 0 to 1.")
