from contextlib import suppress
from datetime import timedelta

from negotiation.actions.layout import store_tool_data
from negotiation.actions.moves import end_if_overdue, make_move
from negotiation.actions.record import flag_session, log_activity
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Seat, Session
from negotiation.partners.llm import decide_by_model
from negotiation.partners.playing import decide
from negotiation.partners.strategies import PartnerFailed
from parley.commands import Refused
from parley.jobs.models import Queue
from parley.jobs.work import Superseded, Work
from parley.llm.actions import LoggedCompletion
from parley.statements import select

# Longer than two calls at a model's longest time-out and most retries.
LLM_TIME_LIMIT = timedelta(minutes=65)


class SeatWork(Work):
    """A job about the seat that its arguments `session` and `role` name."""

    def load_seat(self) -> Seat:
        sessions = select(Session, pk=self.arguments["session"])
        seats = sessions[0].read_seats() if sessions else []
        if not seats:
            raise Superseded
        return seats[self.arguments["role"]]


class Deadline(Work):
    max_attempts = 20

    def run(self) -> None:
        if session := Session.objects.filter(pk=self.arguments["session"]).first():
            end_if_overdue(session)


class PartnerTurn(SeatWork):
    time_limit = timedelta(minutes=3)

    def run(self) -> None:
        seat = self.load_seat()
        partner = seat.setup.partner
        if partner is None or not seat.has_turn or seat.session.move_count != self.arguments["seen"]:
            return
        try:
            decision = decide(seat, partner, self.claim, "partner")
        except PartnerFailed as failure:
            with self.claim.finishing():
                self.give_up(str(failure))
            return
        with self.claim.finishing():
            try:
                self.move(decision)
            except Refused as refusal:
                if refusal.code in ("invalid", "breach"):
                    self.give_up(f"Its move was illegal. {refusal}")

    def give_up(self, error: str) -> None:
        with suppress(Refused):
            self.move(Decision(MoveKind.FAILURE))
            flag_session(self.arguments["session"], "partner_failed", error)

    def move(self, decision: Decision) -> None:
        arguments = self.arguments
        make_move(arguments["session"], arguments["role"], Actor.PARTNER, arguments["seen"], decision)


class LLMPartnerTurn(PartnerTurn):
    queue = Queue.LLM
    time_limit = LLM_TIME_LIMIT


class GenerateOffer(SeatWork):
    queue = Queue.LLM
    time_limit = LLM_TIME_LIMIT

    def run(self) -> None:
        seat = self.load_seat()
        generator = seat.setup.generator
        assert generator is not None
        complete = LoggedCompletion(generator.model, seat.ownership, "offer generator", self.claim)
        try:
            decision = decide_by_model(
                seat, complete, generator.prompt, generator.temperature, [MoveKind.OFFER]
            )
        except PartnerFailed as failure:
            with self.claim.finishing():
                self.give_up(str(failure))
            return
        with self.claim.finishing():
            suggestion = {"offers": [decision.offer], "message": decision.message}
            store_tool_data(seat, self.arguments["tool"], suggestion)
            log_activity(seat, Actor.SYSTEM, "Tools", "offer_generated", **suggestion)

    def give_up(self, error: str) -> None:
        seat = self.load_seat()
        store_tool_data(seat, self.arguments["tool"], {"failed": True})
        flag_session(seat.session_id, "generator_failed", error)
