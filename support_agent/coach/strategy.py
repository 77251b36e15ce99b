"""What the coach makes of a snapshot. Needs no Django set-up."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from negotiation.points import Scale
from negotiation.priorities import Priority, estimate_priorities
from parley.welfare import TOLERANCE

Offer = dict[str, Any]

# The share of the room above the reserved value that the coach asks for, at the start and at the deadline.
FIRST_AIM, LAST_AIM = 0.85, 0.1
PATIENCE = 1.5


@dataclass
class Position:
    snapshot: dict[str, Any]
    # Options that the person has named.
    asked_for: Offer = field(default_factory=dict)
    scale: Scale = field(default_factory=Scale)

    @property
    def knows_figures(self) -> bool:
        snapshot = self.snapshot
        has_table = "example_offers" in snapshot or "my_utilities" in snapshot["issues"][0]
        return has_table and None not in (snapshot["reserved_value"], snapshot["best_utility"])

    @cached_property
    def priorities(self) -> list[Priority]:
        return estimate_priorities(
            [issue["name"] for issue in self.snapshot["issues"]], self.offers("partner")
        )

    @property
    def aim(self) -> float:
        reserved, best = self.snapshot["reserved_value"], self.snapshot["best_utility"]
        share = FIRST_AIM - (FIRST_AIM - LAST_AIM) * self.snapshot["relative_time"] ** PATIENCE
        return reserved + share * max(0, best - reserved)

    @property
    def should_accept(self) -> bool:
        worth = self.snapshot["partner_offer_utility"]
        if worth is None or self.snapshot["partner_offer_breaches"]:
            return False
        return worth >= (self.aim if self.snapshot["may_counter"] else self.snapshot["reserved_value"])

    def offers(self, by: str) -> list[Offer]:
        return [
            move["offer"]
            for move in self.snapshot["history"]
            if move["by"] == by and move["offer"] and move.get("kind", "offer") == "offer"
        ]

    def requested(self) -> Offer:
        return self.snapshot["draft_offer"] | self.asked_for

    def trade_off(self) -> tuple[Offer, float]:
        """An offer that meets the aim and gives the partner as much as can be guessed, with its utility."""
        floor = max(self.aim, self.snapshot["partner_offer_utility"] or self.aim)
        if examples := self.snapshot.get("example_offers"):
            enough = [example for example in examples if example["utility"] >= floor] or examples[:1]
            chosen = max(enough, key=lambda example: (self._appeal(example["offer"]), -example["utility"]))
            return chosen["offer"], chosen["utility"]
        return self._concede_cheaply(floor)

    def _appeal(self, offer: Offer) -> float:
        return sum(priority.weight * priority.wish_for(offer[priority.issue]) for priority in self.priorities)

    def _concede_cheaply(self, floor: float) -> tuple[Offer, float]:
        """From the best outcome, keep making the change that buys the most goodwill for each point."""
        options = {issue["name"]: self._options(issue) for issue in self.snapshot["issues"]}
        chosen = {name: max(listed, key=lambda option: option[:2]) for name, listed in options.items()}
        while True:
            spare = sum(option[0] for option in chosen.values()) - floor
            changes = [
                (
                    (theirs - chosen[name][1]) / (chosen[name][0] - mine + TOLERANCE),
                    name,
                    (mine, theirs, value),
                )
                for name, listed in options.items()
                for mine, theirs, value in listed
                if theirs > chosen[name][1] and 0 <= chosen[name][0] - mine <= spare
            ]
            if not changes:
                return {name: option[2] for name, option in chosen.items()}, spare + floor
            _rate, name, option = max(changes, key=lambda change: change[0])
            chosen[name] = option

    def _options(self, issue: dict[str, Any]) -> list[tuple[float, float, Any]]:
        """Each value with its worth to us and a guess for the partner: half their offers, half our loss."""
        priority = next(priority for priority in self.priorities if priority.issue == issue["name"])
        best, worst = max(issue["my_utilities"]), min(issue["my_utilities"])
        return [
            (mine, priority.weight * (priority.wish_for(value) + (best - mine) / (best - worst or 1)), value)
            for value, mine in zip(issue["values"], issue["my_utilities"], strict=True)
        ]
