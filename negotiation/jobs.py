from contextlib import suppress
from datetime import timedelta

from negotiation.actions.clock import give_time_back
from negotiation.actions.layout import store_tool_data
from negotiation.actions.locks import lock_seat, lock_session
from negotiation.actions.moves import end_if_overdue, make_move
from negotiation.actions.outside import end_turn_limit, hand_turn, start_turn_limit
from negotiation.actions.record import flag_session, log_activity
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Seat, Session
from negotiation.partners.llm import decide_by_model
from negotiation.partners.playing import decide
from negotiation.scripts import is_scripted
from negotiation.strategies import PartnerFailed
from parley.commands import Refused
from parley.jobs.models import Queue
from parley.jobs.work import Superseded, Work
from parley.live.absence import was_outage
from parley.statements import first

# Longer than two calls at a model's longest time-out and most retries.
LLM_TIME_LIMIT = timedelta(minutes=65)


class SeatWork(Work):
    """A job about the seat that its arguments `session` and `role` name."""

    def load_seat(self) -> Seat:
        session = first(Session, pk=self.arguments["session"])
        if session is None or not (seats := session.read_seats()):
            raise Superseded
        return seats[self.arguments["role"]]


class Deadline(Work):
    max_attempts = 20

    def run(self) -> None:
        with self.claim.finishing():
            if Session.objects.filter(pk=self.arguments["session"]).exists():
                session = lock_session(self.arguments["session"])
                give_time_back(session)
                end_if_overdue(session)


class PartnerTurn(SeatWork):
    time_limit = timedelta(minutes=3)

    def run(self) -> None:
        seat = self.load_seat()
        partner = seat.setup.partner
        if partner is None or not seat.has_turn or seat.session.move_count != self.arguments["seen"]:
            return
        if partner.agent and not is_scripted(partner, seat.session.floor.offers[seat.role]):
            with self.claim.finishing():
                if not self.is_overtaken():
                    hand_turn(seat, partner.agent)
            return
        try:
            decision = decide(seat, partner, self.claim, "partner")
        except PartnerFailed as failure:
            with self.claim.finishing():
                self.give_up(str(failure))
            return
        with self.claim.finishing():
            try:
                # In free talk the other side may have gone on, and the job for that move answers it all.
                if decision and not (seat.session.setup.is_free_talk and self.is_overtaken()):
                    self.move(decision)
            except Refused as refusal:
                if refusal.code in ("invalid", "breach"):
                    self.give_up(f"Its move was illegal. {refusal}")

    def is_overtaken(self) -> bool:
        return lock_session(self.arguments["session"]).move_count != self.arguments["seen"]

    def give_up(self, error: str) -> None:
        with suppress(Refused):
            self.move(Decision(MoveKind.FAILURE))
            flag_session(self.arguments["session"], "partner_failed", error)

    def move(self, decision: Decision) -> None:
        arguments = self.arguments
        make_move(arguments["session"], arguments["role"], Actor.PARTNER, arguments["seen"], decision)


class TurnLimit(SeatWork):
    max_attempts = 20

    def run(self) -> None:
        seat = self.load_seat()
        with self.claim.finishing(), suppress(Refused):
            seat, seen = lock_seat(seat), self.arguments["seen"]
            # An agent cannot move while the site is down, so its time starts again.
            if was_outage(self.claim.job.run_after) and seat.session.move_count == seen:
                start_turn_limit(seat, self.arguments["seconds"])
            else:
                end_turn_limit(seat, seen)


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
        try:
            decision = decide_by_model(seat, generator, self.claim, "offer generator", [MoveKind.OFFER])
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
