"""A seat's negotiation in words and points, for a model's prompt.

The standing part never changes in a session, so it goes first and providers can cache it.
Only the situation quotes the partner.
"""

import json
from typing import Any

from negotiation.decisions import MoveKind
from negotiation.domains.base import Outcome
from negotiation.knowledge import PAYOFFS, Fact
from negotiation.viewpoint import RECENT_MOVES, IssueKnown, Viewpoint

# How many of the latest moves to tell of, each time that a prompt proves too long for the model.
SHORTER_HISTORIES = (RECENT_MOVES, 6, 2, 1)
FREE_TALK = (
    'There are no turns. Either side may "say" something, "offer" a deal, "reject" the offer that stands, or '
    '"end" with no deal. A new offer replaces the last.'
)
CLOSINGS = {
    "accept": 'To "accept" their offer closes the deal.',
    "private_entry": 'To close, each side must "enter" the deal in private. Entries that differ are no deal.',
}
DEEDS = {
    MoveKind.SAY: "wrote",
    MoveKind.REJECT: "rejected the offer",
    MoveKind.ENTER: "entered a deal in private",
}


def standing_brief(view: Viewpoint) -> str:
    setup, words = view.seat.session.setup, view.scale.words
    worths = "points" if not view.scale.unit else "amount"
    lines = [
        f"# {view.seat.session.title}",
        view.story.strip(),
        f"Our side: {view.role.name}. The other side: {view.partner_name}.",
        f"{FREE_TALK} {CLOSINGS[setup.closing]}" if setup.is_free_talk else "",
        "# Our private brief",
        view.brief,
        f"Issues, each option with the {worths} that it gives us:"
        if view.table
        else "Issues and their values:",
        *(_issue_line(view, known) for known in view.known_issues),
        *(f"Hard limit: {limit}" for limit in view.hard_limits),
        f"Our best deal is {offer_with_worth(view, view.best_outcome())}."
        if Fact.VALUES in view.facts
        else "",
        ""
        if view.reserved_value is None
        else f"No deal gives {words(view.reserved_value)}: that is our reserved value.",
        ""
        if view.facts >= PAYOFFS
        else "You are not told all of our payoffs. Do not guess figures: ask the person.",
        f"Our points shrink with time, to {view.discount:g} of them at the end." if view.discount < 1 else "",
    ]
    return "\n".join(filter(None, lines))


def situation(view: Viewpoint, recent: int = RECENT_MOVES) -> str:
    seat, offer = view.seat, view.partner_offer
    moves = [move for move in view.moves if move.kind in (MoveKind.OFFER, *DEEDS)]
    lines = ["# Offers so far" if moves else "Nobody has made an offer yet."]
    if len(moves) > recent:
        lines.append(f"({len(moves) - recent} earlier offers are left out.)")
    for move in moves[-recent:]:
        side = "We" if move.role == seat.role else "They"
        deed = DEEDS.get(MoveKind(move.kind)) or f"offered {offer_with_worth(view, move.offer or {})}"
        words = f", saying {quoted(move.message)}" if move.message else ""
        lines.append(f"{side} {deed}{words}")
    snapshot = view.snapshot()
    lines.append("# Now")
    for example in snapshot.get("example_offers", []):
        lines.append(f"A lawful offer: {offer_with_worth(view, example['offer'])}")
    steps = f"Step {snapshot['step'] + 1} of {view.n_steps}. " if view.n_steps else ""
    is_free = seat.session.setup.is_free_talk
    if not seat.may_offer:
        lines.append(
            "We can make no more offers."
            if is_free
            else "Their offer is final: we can only accept it or end."
        )
    elif Fact.STEPS in view.facts:
        lines.append(f"{steps}{snapshot['relative_time']:.0%} of the time is gone.")
    if offer and view.knows_total:
        lines.append(f"Their latest offer gives us {_worth_compared(view, offer)}.")
    lines += [f"It cannot be accepted. {breach}" for breach in snapshot["partner_offer_breaches"]]
    if not is_free:
        lines.append("It is our turn." if seat.has_turn else "It is their turn.")
    elif due := snapshot["messages_due"]:
        lines.append(f"There can be no deal until {due} more messages have been written.")
    return "\n".join(lines)


def offer_with_worth(view: Viewpoint, offer: Outcome) -> str:
    worth = view.worth(offer)
    return quoted(offer) if worth is None else f"{quoted(offer)} ({view.scale.words(worth)} for us)"


def quoted(value: Any) -> str:
    """On one line and in quotes, so that what the partner says cannot pass for a line of ours."""
    return json.dumps(value, ensure_ascii=False)


def _worth_compared(view: Viewpoint, offer: Outcome) -> str:
    """Small models cannot be trusted to subtract."""
    worth, best, figure = view.utility(offer), view.utility(view.best_outcome()), view.scale.figure
    side = "LESS" if view.seat.is_below_reserved(offer) else "more"
    floor = (
        ""
        if view.reserved_value is None
        else f"{figure(abs(worth - view.reserved_value))} {side} than no deal, and "
    )
    return f"{view.scale.words(worth)}: {floor}{figure(max(0, best - worth))} less than our best deal"


def _issue_line(view: Viewpoint, known: IssueKnown) -> str:
    issue, options = known.issue, [quoted(value) for value in known.values]
    if issue.count:
        options = [f"{quoted(value)} ({view.describe_value(issue, value)})" for value in known.values]
    if known.gains:
        options = [
            f"{one} = {view.scale.figure(gain)}" for one, gain in zip(options, known.gains, strict=True)
        ]
    elif known.ratings:
        options = [f"{one} (rated {rating:.0%})" for one, rating in zip(options, known.ratings, strict=True)]
    listed = ", ".join(options)
    if issue.span:
        listed = (
            f"any number in steps of {issue.span.words(issue.span.step)}, evenly from {' to '.join(options)}"
        )
    if known.stake is not None and not known.gains:
        listed += f". At stake for us: {view.scale.words(known.stake)}"
    return f"- {issue.name}: {listed}. {issue.description}".rstrip()
