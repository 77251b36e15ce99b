"""Messages from templates, for strategies that only make offers."""

import functools
from dataclasses import replace
from importlib.resources import files
from random import Random

from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import InvalidOffer, Outcome
from negotiation.models import Seat
from parley.documents import read_yaml

NEAR_THE_END = 0.85


@functools.cache
def _templates() -> dict[str, list[str]]:
    return read_yaml((files("negotiation") / "bundled/talk.yaml").read_bytes(), "talk.yaml")


def with_talk(seat: Seat, decision: Decision) -> Decision:
    session = seat.session
    if decision.kind == MoveKind.OFFER:
        try:
            situation, words = _situation(seat, session.domain.validate(decision.offer))
        except InvalidOffer:
            return decision
    else:
        situation, words = "accepting" if decision.kind == MoveKind.ACCEPT else "ending", {}
    # Taking turns through the list keeps it from saying the same thing twice running.
    templates = _templates()[situation]
    index = Random(session.setup.seed).randrange(1000) + session.move_count // 2
    return replace(decision, message=templates[index % len(templates)].format(**words))


def _situation(seat: Seat, offer: Outcome) -> tuple[str, dict[str, str]]:
    session = seat.session
    if session.move_count < 2:
        return ("first_reply" if session.offer else "opening"), {}
    if session.relative_time(session.move_count, session.turn_started_at) >= NEAR_THE_END:
        return "closing", {}
    before = session.moves.get(number=session.move_count - 1).offer or {}
    changed = [issue for issue in session.domain.issues if offer[issue.name] != before[issue.name]]
    if not changed:
        return "holding", {}
    matched = [issue for issue in changed if offer[issue.name] == (session.offer or {})[issue.name]]
    issue = (matched or changed)[0]
    words = {"issue": issue.name, "value": session.domain.describe_value(issue, offer[issue.name])}
    return ("matching" if matched else "moving"), words
