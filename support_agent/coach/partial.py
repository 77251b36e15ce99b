"""What the coach can say when it has only a part of the seat's payoffs."""

from typing import Any

from django.utils.translation import gettext as _

from support_agent.coach.strategy import Offer, Position


def favourites(position: Position) -> Offer:
    """The best option of each issue whose options it can rank."""
    ranked = (
        (issue, issue.get("my_utilities") or issue.get("my_ratings")) for issue in position.snapshot["issues"]
    )
    return {issue["name"]: issue["values"][worths.index(max(worths))] for issue, worths in ranked if worths}


def what_it_knows(position: Position) -> list[str]:
    snapshot = position.snapshot
    lines = [_("I cannot work out what an offer is worth to you.")]
    stakes = {issue["name"]: stake for issue in snapshot["issues"] if (stake := _stake(issue)) is not None}
    if stakes:
        listed = sorted(stakes, key=lambda name: -stakes[name])
        lines.append(
            _("At stake for you: %s.")
            % ", ".join(f"{n} ({position.scale.figure(stakes[n])})" for n in listed)
        )
    if best := favourites(position):
        lines.append(_("Best for you: %s.") % "; ".join(f"{name}: {value}" for name, value in best.items()))
    if snapshot["reserved_value"] is not None:
        lines.append(_("No deal gives you %s.") % position.scale.words(snapshot["reserved_value"]))
    return lines


def _stake(issue: dict[str, Any]) -> float | None:
    gains = issue.get("my_utilities")
    return max(gains) - min(gains) if gains else issue.get("my_stake")
