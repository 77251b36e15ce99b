"""The message that goes to the other side: whose words they are, and whether a model's fit its offer."""

from contextlib import suppress

from negotiation.actions.drafts import change_draft
from negotiation.actions.moves import checked_message
from negotiation.actions.record import flag_session
from negotiation.claims import WORDS_FLAG, Fault, contradictions, disclosures, without
from negotiation.decisions import Actor
from negotiation.knowledge import Fact
from parley.commands import Refused
from support_agent.actions.mandate import Mandate
from support_agent.models import Assistant


def write_message(assistant: Assistant, actor: Actor, text: str) -> None:
    """Needs the session's lock."""
    change_draft(assistant.seat, actor, {}, text)
    assistant.drafted_message = assistant.seat.draft_message
    assistant.save(update_fields=["drafted_message"])


class WordCheck:
    """A model gets one chance in a turn to repair its words. After that they are dropped, and flagged."""

    def __init__(self, mandate: Mandate) -> None:
        self.mandate = mandate
        self.may_repair = True

    def passed(
        self, assistant: Assistant, message: str, *, is_leaving: bool = False, has_offer: bool = True
    ) -> str:
        """Needs the session's lock."""
        faults = _faults(assistant, checked_message(message), is_leaving, has_offer)
        if not faults:
            return message
        if self.may_repair:
            self.may_repair = False
            raise Refused("words", f"{faults[0].reason} Correct the offer or the message, and call again.")
        session = assistant.seat.session
        flag_session(session.pk, WORDS_FLAG, f"After move {session.move_count}. {faults[0].reason}")
        return without(faults, message)

    def to_send(self, assistant: Assistant) -> str:
        """The person's own words go as they are, but not under autopilot, nor from a chat box.

        Needs the session's lock."""
        message = assistant.seat.draft_message
        if message == assistant.drafted_message:
            return self.passed(assistant, message, is_leaving=True)
        return "" if assistant.autopilot_on or assistant.seat.session.setup.is_free_talk else message

    def sweep_draft(self) -> None:
        """At the end of a turn, which may have changed the offer under words that it wrote earlier."""
        self.may_repair = False
        drafted = Assistant.objects.filter(seat=self.mandate.seat, undo__turn=self.mandate.turn.pk)
        if not drafted.exists():
            return
        with suppress(Refused), self.mandate.acting() as assistant:
            seat = assistant.seat
            is_untouched = seat.offer_edited_version <= self.mandate.known_draft_version
            if is_untouched and drafted.exists() and seat.draft_message == assistant.drafted_message:
                write_message(assistant, self.mandate.actor, self.passed(assistant, seat.draft_message))


def _faults(assistant: Assistant, message: str, is_leaving: bool, has_offer: bool) -> list[Fault]:
    spec, seat = assistant.setup.assistant, assistant.seat
    if spec is None or spec.model is None:
        return []
    keeps_secret = is_leaving and spec.guard_reserved_value and spec.model.prompt_version > 1
    knows_secret = Fact.RESERVED_VALUE in seat.setup.told_to_assistant
    secrets = disclosures(seat.reserved_value, message) if keeps_secret and knows_secret else []
    # In free talk, a drafted message may be sent by itself.
    goes_with_offer = has_offer and (is_leaving or not seat.session.setup.is_free_talk)
    if not (goes_with_offer and seat.session.domain.is_whole(seat.draft_offer)):
        return secrets
    return contradictions(seat.session.domain, seat.draft_offer, message) + secrets
