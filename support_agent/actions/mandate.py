"""A turn's right to act. Every effect of an agent, built in or custom, passes through `Mandate.acting`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from negotiation.actions.clock import is_out_of_time
from negotiation.actions.locks import require_running
from negotiation.actions.record import AGENT_COMPONENT, flag_session, log_activity
from negotiation.decisions import Actor
from negotiation.models import Seat
from parley.commands import Refused
from parley.jobs.work import Claim
from support_agent.actions.messages import Author, Channel, add_to_chat, keep_unfinished, lock_assistant
from support_agent.capabilities import Capability
from support_agent.models import Assistant, Turn
from support_agent.permissions import capability_state

# After a refusal with one of these codes, nothing else that the turn tries can succeed.
FINAL_REFUSALS = ("fenced", "over")


@dataclass
class Mandate:
    seat: Seat
    turn: Turn
    claim: Claim
    last_saved: object = field(default=None, init=False, repr=False)

    @property
    def actor(self) -> Actor:
        return Actor.AUTOPILOT if self.turn.kind == Turn.Kind.AUTOPILOT else Actor.AGENT

    @property
    def is_prompted(self) -> bool:
        return self.turn.kind == Turn.Kind.CHAT

    @property
    def seen(self) -> int:
        assert self.turn.seen_moves is not None
        return self.turn.seen_moves

    @property
    def asked_at(self) -> int:
        """The number of moves that the order to move was given on: the person's view, or else the turn's."""
        return self.seen if self.turn.asked_moves is None else self.turn.asked_moves

    @property
    def known_draft_version(self) -> int:
        turn = self.turn
        return (
            (turn.seen_draft_version or 0) if turn.asked_draft_version is None else turn.asked_draft_version
        )

    def read(self) -> Assistant:
        """The assistant as it is now, without a lock."""
        return Assistant.objects.select_related("seat__session").get(seat=self.seat)

    def is_open(self) -> bool:
        """One read and no lock, since hundreds of turns may keep asking while a model hangs."""
        return Turn.objects.filter(pk=self.turn.pk, is_done=False).exists()

    @contextmanager
    def acting(self, *capabilities: Capability) -> Iterator[Assistant]:
        """A transaction under the session's lock, for an open turn that holds the capabilities."""
        with self.claim.writing():
            assistant = lock_assistant(self.seat)
            session, allowed = assistant.seat.session, capability_state(assistant)
            require_running(session)
            if is_out_of_time(session):
                raise Refused("over", "Time has run out.")
            if not (allowed.user_enabled and self.is_open()):
                raise Refused("fenced", "The assistant or autopilot was switched off.")
            if missing := [str(capability) for capability in capabilities if not allowed.has(capability)]:
                raise Refused(
                    "forbidden", f"You are not permitted to do this. It needs: {', '.join(missing)}."
                )
            yield assistant

    def log(self, assistant: Assistant, kind: str, summary: str = "", **value: Any) -> None:
        """Record an effect. The person reads `summary` in the chat."""
        log_activity(assistant.seat, self.actor, AGENT_COMPONENT, kind, turn=self.turn.pk, **value)
        if summary:
            add_to_chat(assistant, Author.AGENT, summary, Channel.ACTION, is_prompted=self.is_prompted)

    def refusal(self, action: str, refused: Refused) -> dict[str, Any]:
        """Record an attempt that had no effect, and word it for the model."""
        with suppress(Refused), self.claim.writing():
            self.log(lock_assistant(self.seat), "refused", action=action, code=refused.code)
        return {"ok": False, "error": str(refused)}

    def has_moved_on(self) -> bool:
        return self.read().seat.session.move_count != self.seen

    def flag(self, flag: str, cause: str) -> None:
        with suppress(Refused), self.claim.writing():
            flag_session(self.seat.session_id, flag, cause)

    def explain(self, problem: str) -> None:
        """Tell the person, in Parley's own voice, why the agent has nothing for them."""
        with suppress(Refused), self.acting() as assistant:
            keep_unfinished(assistant)
            add_to_chat(assistant, Author.SYSTEM, problem, is_prompted=self.is_prompted)

    def save_conversation(self, messages: list[dict[str, Any]], memory: dict[str, Any], rounds: int) -> None:
        if (messages, memory, rounds) == self.last_saved:
            return
        with self.acting() as assistant:
            assistant.messages, assistant.memory, self.turn.rounds = messages, memory, rounds
            assistant.save(update_fields=["messages", "memory"])
            self.turn.save(update_fields=["rounds"])
        self.last_saved = deepcopy((messages, memory, rounds))
