"""Asking a language model for a move. It is prompted from the history, and never replayed."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from negotiation.actions.record import flag_session
from negotiation.briefing import SHORTER_HISTORIES, quoted, situation, standing_brief
from negotiation.claims import WORDS_FLAG, Fault, contradictions, without
from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import InvalidOffer
from negotiation.models import Seat
from negotiation.offer_schema import offer_schema
from negotiation.specs import MAX_MESSAGE_LENGTH, GeneratorSpec, PartnerSpec
from negotiation.strategies import MODEL_FAILED, PartnerFailed
from negotiation.viewpoint import Viewpoint
from parley.documents import parse
from parley.jobs.work import Claim
from parley.llm.actions import FALLBACK_FLAG, SHORTENED_FLAG, LoggedCompletion
from parley.llm.core import Failure, LLMError, Message, Reply, Request, json_format, object_schema
from parley.llm.reply_text import json_object_in
from parley.llm.spec import ModelSpec

MAX_REPLY_TOKENS = 1500
WORDING_FLAG = "wording_failed"
WITH_OFFER = (MoveKind.OFFER, MoveKind.ENTER)
FORMAT = (
    'Answer with one JSON object and nothing else: {{"action": {actions}, '
    '"offer": {{"<issue>": <value>, ...}}, "message": "<what you say to the other side>"}}. '
    'For the action "offer", give every issue one of its listed values.'
)
PRIVACY = (
    "The other side reads the message and sees the offer. So mention no points, and do not list the terms."
)


class Answer(BaseModel):
    action: str = "offer"
    offer: dict[str, Any] | None = None
    message: str | None = Field(default="", max_length=MAX_MESSAGE_LENGTH)


def decide_by_model(
    seat: Seat, spec: PartnerSpec | GeneratorSpec, claim: Claim, purpose: str, allowed: Collection[MoveKind]
) -> Decision:
    """A legal move, or `PartnerFailed`. Call it outside any transaction."""
    assert spec.model is not None
    return _Mover(seat, spec, spec.model, claim, purpose, allowed).decide()


def worded_by_model(
    seat: Seat, spec: PartnerSpec, claim: Claim, purpose: str, decision: Decision
) -> Decision:
    """The same move in the model's words. If it fails, the script's own words go, and that is flagged."""
    assert spec.model is not None
    mover = _Mover(seat, spec, spec.model, claim, purpose, [decision.kind], decision)
    try:
        return mover.decide()
    except PartnerFailed as failure:
        mover.flag(WORDING_FLAG, f"At move {seat.session.move_count + 1}. {failure}")
        return decision


@dataclass
class _Mover:
    seat: Seat
    spec: PartnerSpec | GeneratorSpec
    model: ModelSpec
    claim: Claim
    purpose: str
    allowed: Collection[MoveKind]
    # A move that is settled, and only needs words.
    settled: Decision | None = None

    def decide(self) -> Decision:
        """A bad answer is sent back once. Words that are still at fault are dropped, and the move is made."""
        repair: list[Message] = []
        legal: tuple[Decision, list[Fault]] | None = None
        for _attempt in range(2):
            try:
                reply = self._ask(repair)
            except LLMError as error:
                problem = f"{MODEL_FAILED} ({error.failure}): {error}"
                break
            try:
                decision = self._read(reply)
            except ValueError as error:
                fault = f"{str(error).rstrip('.')}."
            else:
                if not (faults := self._faults(decision)):
                    return decision
                legal, fault = (decision, faults), faults[0].reason
            problem = f"Its model gave no legal move in two tries. {fault}"
            repair = [
                {"role": "assistant", "content": reply.content or "(nothing)"},
                {"role": "user", "content": f"{fault} Answer again, with the JSON object only."},
            ]
        if legal is None:
            raise PartnerFailed(problem)
        decision, faults = legal
        self.flag(WORDS_FLAG, f"At move {self.seat.session.move_count + 1}. {faults[0].reason}")
        return replace(decision, message=without(faults, decision.message))

    def _ask(self, repair: list[Message]) -> Reply:
        seat = self.seat
        ownership = seat.ownership if seat.guest_id else seat.session.ownership
        flag_fallback = partial(self.flag, FALLBACK_FLAG)
        complete = LoggedCompletion(self.model, ownership, self.purpose, self.claim, flag_fallback)
        shape = json_format(self._schema()) if self.model.prompt_version > 1 else None
        for recent in SHORTER_HISTORIES:
            messages = [*self._prompt(recent), *repair]
            try:
                return complete(
                    Request(messages, MAX_REPLY_TOKENS, self.spec.temperature, response_format=shape)
                )
            except LLMError as error:
                if error.failure != Failure.TOO_LONG or recent == SHORTER_HISTORIES[-1]:
                    raise
                self.flag(SHORTENED_FLAG, f"First at move {seat.session.move_count + 1}. {error}")
        raise AssertionError("The last try returns or raises.")

    def _prompt(self, recent: int) -> list[Message]:
        view, prompt = Viewpoint(self.seat), self.spec.prompt
        actions = " | ".join(f'"{kind}"' for kind in self.allowed)
        if self.model.prompt_version == 1:
            snapshot = view.snapshot()
            system = f"{prompt}\n\n{FORMAT.format(actions=actions)}"
            state = json.dumps(snapshot | {"history": snapshot["history"][-recent:]}, ensure_ascii=False)
        else:
            system = f"{prompt}\n\n{standing_brief(view)}\n\n{FORMAT.format(actions='<action>')} {PRIVACY}"
            state = f"{situation(view, recent)} Your action: {actions}."
        if move := self.settled:
            state += f" It is settled, with the offer {quoted(move.offer)}." if move.offer else ""
            state += (
                f" In the message, say this in your own words: {quoted(move.message)}" if move.message else ""
            )
        return [{"role": "system", "content": system}, {"role": "user", "content": state}]

    def _schema(self) -> dict[str, Any]:
        offer = {"offer": offer_schema(self.seat.session.domain, whole=True)}
        return object_schema(
            {
                "action": {"type": "string", "enum": [str(kind) for kind in self.allowed]},
                **(offer if not self.settled and set(WITH_OFFER) & set(self.allowed) else {}),
                "message": {"type": "string"},
            }
        )

    def _read(self, reply: Reply) -> Decision:
        seat = self.seat
        try:
            answer = parse(Answer, json_object_in(reply.content), "The answer")
        except ValueError:
            if reply.is_cut:
                raise ValueError("The answer was cut off at the limit on its length") from None
            raise
        if self.settled:
            return replace(self.settled, message=answer.message or "")
        if answer.action.lower() not in self.allowed:
            raise InvalidOffer(f"The action must be one of: {', '.join(self.allowed)}.")
        kind, domain = MoveKind(answer.action.lower()), seat.session.domain
        offer = domain.validate(answer.offer) if kind in WITH_OFFER else None
        if kind == MoveKind.SAY and not (answer.message or "").strip():
            raise InvalidOffer('The action "say" needs a message.')
        signed = seat.session.offer if kind == MoveKind.ACCEPT else offer
        if signed and (breaches := domain.breaches(seat.role, signed)):
            raise InvalidOffer(" ".join(breaches))
        return Decision(kind, offer, answer.message or "")

    def _faults(self, decision: Decision) -> list[Fault]:
        session = self.seat.session
        signed = session.offer if decision.kind == MoveKind.ACCEPT else decision.offer
        return contradictions(session.domain, signed, decision.message) if signed else []

    def flag(self, flag: str, cause: str) -> None:
        with self.claim.writing():
            flag_session(self.seat.session_id, flag, cause)
