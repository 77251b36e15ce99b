import logging
from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError

from negotiation.actions.outside import hand_turn
from negotiation.jobs import LLM_TIME_LIMIT, SeatWork
from negotiation.partners.playing import decide
from negotiation.strategies import PartnerFailed
from parley.commands import Refused
from parley.jobs.models import Queue
from parley.llm.core import Failure, LLMError
from support_agent.actions.autopilot import drive, give_up_driving
from support_agent.actions.mandate import FINAL_REFUSALS, Mandate
from support_agent.actions.messages import lock_assistant
from support_agent.actions.running import begin_turn, finish_turn
from support_agent.autopilot import has_to_drive, negotiator_named
from support_agent.models import Assistant, Turn
from support_agent.runtime import SupportAgent, load_agent_class
from support_agent.wording import explain_failure

logger = logging.getLogger(__name__)


class AgentTurn(SeatWork):
    queue = Queue.LLM
    time_limit = LLM_TIME_LIMIT

    def run(self) -> None:
        seat = self.load_seat()
        with self.claim.writing():
            turn = begin_turn(lock_assistant(seat), self.arguments["turn"])
        if turn is None:
            return
        mandate = Mandate(seat, turn, self.claim)
        try:
            play(mandate)
        except DatabaseError:
            raise
        except LLMError as error:
            flag = "assistant_over_budget" if error.failure == Failure.BUDGET else "assistant_failed"
            mandate.flag(flag, f"{error.failure}: {error}")
            mandate.explain(explain_failure(error.failure))
        except Exception as error:
            if not (isinstance(error, Refused) and error.code in FINAL_REFUSALS):
                logger.exception("The agent failed in turn %d", turn.pk)
                mandate.flag("assistant_failed", f"The agent raised {error!r}.")
                mandate.explain(explain_failure(None))
        with self.claim.finishing():
            finish_turn(lock_assistant(seat), turn.pk)

    def give_up(self, error: str) -> None:
        with suppress(Refused):
            finish_turn(lock_assistant(self.load_seat()), self.arguments["turn"], error)


def play(mandate: Mandate) -> None:
    agent, turn = build_agent(mandate), mandate.turn
    match turn.kind:
        case Turn.Kind.DRAFT:
            # It runs beside the conversation's turns, so it must not save what it read of them.
            agent.warn_if_draft_below_reserved()
            return
        case Turn.Kind.CHAT:
            agent.handle_user_message(turn.text)
        case Turn.Kind.EVENT:
            agent.on_event(turn.text)
        case Turn.Kind.AUTOPILOT:
            agent.take_autopilot_turn()
    mandate.save_conversation(agent.messages, agent.memory, turn.rounds)


def build_agent(mandate: Mandate) -> SupportAgent:
    spec = mandate.read().setup.assistant
    assert spec is not None
    agent_class, problem = load_agent_class(spec.agent_class)
    if agent_class is not SupportAgent:
        try:
            return agent_class(mandate)
        except DatabaseError:
            raise
        except Exception as error:
            problem = f"{spec.agent_class} cannot be built: {error!r}."
    if problem:
        logger.warning("The built-in agent stands in. %s", problem)
        mandate.flag("agent_class_fallback", problem)
    return SupportAgent(mandate)


class NegotiatorTurn(SeatWork):
    time_limit = timedelta(minutes=3)

    def run(self) -> None:
        seat = self.load_seat()
        if not self.is_wanted(seat.assistant):
            return
        if (autopilot := seat.assistant.setup.autopilot) and autopilot.agent:
            with self.claim.finishing():
                if self.is_wanted(assistant := lock_assistant(seat)):
                    hand_turn(assistant.seat, autopilot.agent)
            return
        try:
            decision = decide(seat, negotiator_named(seat.assistant.driver), self.claim, "autopilot")
        except PartnerFailed as failure:
            with self.claim.finishing():
                self.give_up(str(failure))
            return
        with self.claim.finishing():
            if decision and self.is_wanted(assistant := lock_assistant(seat)):
                drive(assistant, self.arguments["seen"], decision)

    def give_up(self, error: str) -> None:
        if self.is_wanted(assistant := lock_assistant(self.load_seat())):
            give_up_driving(assistant, error)

    def is_wanted(self, assistant: Assistant) -> bool:
        seat = assistant.seat
        asked_at = (self.arguments["epoch"], self.arguments["seen"])
        return (
            assistant.autopilot_on
            and has_to_drive(seat)
            and (assistant.epoch, seat.session.move_count) == asked_at
        )
