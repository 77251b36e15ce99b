"""Asking a language model for a move. It is prompted from the history, and never replayed."""

import json
import re
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, Field

from negotiation.decisions import MAX_MESSAGE_LENGTH, Decision, MoveKind
from negotiation.domains.base import InvalidOffer
from negotiation.models import Seat
from negotiation.partners.strategies import PartnerFailed
from negotiation.viewpoint import Viewpoint
from parley.documents import DocumentError, parse, read_json
from parley.llm.core import Completion, LLMError, Request

MAX_REPLY_TOKENS = 1500
FORMAT = (
    'Answer with one JSON object and nothing else: {{"action": {actions}, '
    '"offer": {{"<issue>": <value>, ...}}, "message": "<what you say to the other side>"}}. '
    'For the action "offer", give every issue one of its listed values.'
)


class Answer(BaseModel):
    action: str = "offer"
    offer: dict[str, Any] | None = None
    message: str | None = Field(default="", max_length=MAX_MESSAGE_LENGTH)


def possible_moves(seat: Seat) -> list[MoveKind]:
    session = seat.session
    possible = {MoveKind.OFFER: session.may_offer, MoveKind.ACCEPT: session.offer, MoveKind.END: True}
    return [kind for kind, is_possible in possible.items() if is_possible]


def decide_by_model(
    seat: Seat, complete: Completion, prompt: str, temperature: float | None, allowed: Collection[MoveKind]
) -> Decision:
    """A legal move. A bad answer is sent back once with its fault; a second raises `PartnerFailed`."""
    actions = " | ".join(f'"{kind}"' for kind in allowed)
    messages = [
        {"role": "system", "content": f"{prompt}\n\n{FORMAT.format(actions=actions)}"},
        {"role": "user", "content": json.dumps(Viewpoint(seat).snapshot(), ensure_ascii=False)},
    ]
    for _attempt in range(2):
        try:
            reply = complete(Request(messages, MAX_REPLY_TOKENS, temperature))
        except LLMError as error:
            raise PartnerFailed(f"Its model failed ({error.failure}): {error}") from error
        try:
            return _read_decision(seat, reply.content, allowed)
        except (DocumentError, InvalidOffer) as error:
            fault = str(error)
        messages = [
            *messages,
            {"role": "assistant", "content": reply.content or "(nothing)"},
            {"role": "user", "content": f"{fault} Answer again, with the JSON object only."},
        ]
    raise PartnerFailed(f"Its model gave no legal move in two tries. {fault}")


def _read_decision(seat: Seat, text: str, allowed: Collection[MoveKind]) -> Decision:
    # Models wrap JSON in prose or a code fence.
    braces = re.search(r"\{.*\}", text, re.DOTALL)
    answer = parse(Answer, read_json(braces[0] if braces else text, "The answer"), "The answer")
    if answer.action.lower() not in allowed:
        raise InvalidOffer(f"The action must be one of: {', '.join(allowed)}.")
    kind, domain = MoveKind(answer.action.lower()), seat.session.domain
    offer = domain.validate(answer.offer) if kind == MoveKind.OFFER else None
    signed = seat.session.offer if kind == MoveKind.ACCEPT else offer
    if signed and (breaches := domain.breaches(seat.role, signed)):
        raise InvalidOffer(" ".join(breaches))
    return Decision(kind, offer, answer.message or "")
