"""Drawing pairs who have not met, with each person in the role that they did not have last."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from studies.lobby.models import Seating, Ticket

# Of each kind, for each person. More would slow a lecture hall's draw, and all but never add a pair.
CANDIDATES = 12
# A seat that is None goes to an agent.
Seats = tuple[Ticket | None, Ticket | None]


@dataclass
class Past:
    groups: set[int] = field(default_factory=set)
    role: int | None = None
    was_alone: bool = False

    def has_met(self, other: "Past") -> bool:
        return not self.groups.isdisjoint(other.groups)

    def can_swap_with(self, other: "Past") -> bool:
        return self.role is None or self.role != other.role


def pasts_of(tickets: Sequence[Ticket]) -> dict[Ticket, Past]:
    pasts: dict[int, Past] = defaultdict(Past)
    earlier = Ticket.objects.filter(participant__in=[t.participant_id for t in tickets], group__isnull=False)
    for person, group, people in earlier.values_list("participant", "group", "group__people"):
        pasts[person].groups.add(group)
        pasts[person].was_alone |= people == 1
    for person, role in (
        Seating.objects.filter(ticket__in=earlier).order_by("pk").values_list("ticket__participant", "role")
    ):
        pasts[person].role = role
    return {ticket: pasts[ticket.participant_id] for ticket in tickets}


def draw_pairs(pasts: dict[Ticket, Past], rng: Random, *, must_swap: bool = False) -> list[Seats]:
    """As many pairs as can be had, and among those draws the one with most swaps.

    Somebody who has already had an agent is the last to be left over.
    """
    import networkx

    people, graph = rng.sample(list(pasts), len(pasts)), networkx.Graph()
    past = [pasts[ticket] for ticket in people]
    for one in range(len(people)):
        others = [
            other for other in range(len(people)) if other != one and not past[one].has_met(past[other])
        ]
        for swaps in (True,) if must_swap else (True, False):
            fitting = [other for other in others if past[one].can_swap_with(past[other]) == swaps]
            for other in rng.sample(fitting, min(CANDIDATES, len(fitting))):
                graph.add_edge(
                    one, other, weight=1 + swaps + 2 * (past[one].was_alone + past[other].was_alone)
                )
    matching = sorted(map(sorted, networkx.max_weight_matching(graph, maxcardinality=True)))
    return [seated(people[one], people[other], pasts, rng) for one, other in matching]


def seated(one: Ticket, other: Ticket | None, pasts: dict[Ticket, Past], rng: Random) -> Seats:
    def repeated_roles(seats: Seats) -> int:
        return sum(ticket is not None and pasts[ticket].role == role for role, ticket in enumerate(seats))

    orders: list[Seats] = [(one, other), (other, one)]
    return min(rng.sample(orders, 2), key=repeated_roles)
