"""Messages from templates, for strategies that only make offers."""

import functools
from dataclasses import replace
from importlib.resources import files
from random import Random

from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import InvalidOffer, Outcome
from negotiation.models import Seat
from parley.documents import read_yaml
from parley.speech import spoken

NEAR_THE_END = 0.85
SITUATIONS = {
    MoveKind.ACCEPT: "accepting",
    MoveKind.REJECT: "rejecting",
    MoveKind.ENTER: "entering",
    MoveKind.END: "ending",
}


@functools.cache
def _templates() -> dict[str, list[str]]:
    return read_yaml((files("negotiation") / "bundled/talk.yaml").read_bytes(), "talk.yaml")


def with_talk(seat: Seat, decision: Decision) -> Decision:
    """A strategy's own words stay."""
    if decision.message:
        return decision
    session = seat.session
    if decision.kind == MoveKind.OFFER:
        try:
            situation, words = _situation(seat, session.domain.validate(decision.offer))
        except InvalidOffer:
            return decision
    else:
        situation, words = SITUATIONS[decision.kind], {}
    return replace(decision, message=_line(seat, situation).format(**words))


def small_talk(seat: Seat) -> Decision:
    """It cannot read, so it says only what fits whatever they wrote."""
    floor = seat.session.floor
    if not floor.last_moves[seat.role]:
        situation = "greeting"
    elif floor.messages_due(seat.session.setup):
        situation = "chatting"
    else:
        situation = "waiting" if floor.proposer == seat.role else "inviting"
    return Decision(MoveKind.SAY, message=_line(seat, situation))


def _line(seat: Seat, situation: str) -> str:
    # Taking turns through the list keeps it from saying the same thing twice running.
    templates = _templates()[situation]
    index = Random(seat.session.setup.seed).randrange(1000) + seat.session.move_count // 2
    return spoken(templates[index % len(templates)])


def _situation(seat: Seat, offer: Outcome) -> tuple[str, dict[str, str]]:
    session = seat.session
    if not session.floor.offers[seat.role]:
        return ("first_reply" if session.offer else "opening"), {}
    if session.relative_time(session.turn_started_at) >= NEAR_THE_END:
        return "closing", {}
    before = session.moves.filter(role=seat.role, kind=MoveKind.OFFER).latest("number").offer or {}
    changed = [issue for issue in session.domain.issues if offer[issue.name] != before[issue.name]]
    if not changed:
        return "holding", {}
    matched = [issue for issue in changed if offer[issue.name] == (session.offer or {}).get(issue.name)]
    issue = (matched or changed)[0]
    words = {"issue": issue.name, "value": session.domain.describe_value(issue, offer[issue.name])}
    situation = "matching" if matched else "moving"
    return (f"{situation}_item" if issue.count else situation), words
