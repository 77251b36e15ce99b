"""The action API: what an agent can do to the draft and the negotiation, with each permission checked."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from django.utils.translation import gettext as _

from negotiation.actions.drafts import change_draft
from negotiation.actions.moves import checked_decision, make_move, require_current
from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import Outcome
from negotiation.knowledge import COMPARISON
from negotiation.models import Seat
from negotiation.viewpoint import Viewpoint
from parley.commands import Refused
from support_agent.actions.autopilot import may_end
from support_agent.actions.mandate import Mandate
from support_agent.actions.messages import lock_assistant, publish
from support_agent.actions.refusals import Result, refusable
from support_agent.actions.words import WordCheck, write_message
from support_agent.capabilities import Capability
from support_agent.models import Advice, Assistant, Turn
from support_agent.permissions import capability_state

ACTION_NAMES = (
    *("set_offer", "set_text", "get_offer", "get_partner_offer", "can_act", "context"),
    *("highlight", "accept", "reject_counter", "end"),
    *("say", "decline", "enter"),
)
BUTTONS = {
    MoveKind.OFFER: "reject",
    MoveKind.ACCEPT: "accept",
    MoveKind.END: "end",
    MoveKind.SAY: "say",
    MoveKind.REJECT: "decline",
    MoveKind.ENTER: "enter",
}
NEEDS = {
    "reject": Capability.SUBMIT_COUNTER,
    "accept": Capability.ACCEPT,
    "end": Capability.END,
    "say": Capability.SUBMIT_COUNTER,
    "decline": Capability.SUBMIT_COUNTER,
    "enter": Capability.ACCEPT,
}


class Actions:
    def __init__(self, mandate: Mandate) -> None:
        self.mandate = mandate
        self.words = WordCheck(mandate)

    def as_dict(self) -> dict[str, Callable[..., Any]]:
        return {name: getattr(self, name) for name in ACTION_NAMES}

    def get_offer(self) -> Outcome | None:
        return self.mandate.read().seat.draft_offer

    def get_partner_offer(self) -> Outcome | None:
        return Viewpoint(self.mandate.read().seat).partner_offer

    def can_act(self) -> bool:
        return bool(self.mandate.read().seat.possible_moves)

    def context(self) -> dict[str, Any]:
        return Viewpoint(self.mandate.read().seat, of_assistant=True).snapshot()

    @refusable
    def set_offer(self, outcome: Mapping[str, Any]) -> Result:
        with self.mandate.acting(Capability.FILL_OFFER) as assistant:
            seat = assistant.seat
            self._require_untouched(seat, seat.offer_edited_version)
            domain, before = seat.session.domain, seat.draft_offer
            issues = {name: domain.find_issue(str(name)) for name in outcome}
            values = {issue.name: outcome[name] for name, issue in issues.items() if issue}
            if not values:
                known = ", ".join(issue.name for issue in domain.issues)
                raise Refused("invalid", f"The outcome names no issue. The issues are: {known}.")
            change_draft(seat, self.mandate.actor, values, None)
            if domain.is_whole(seat.draft_offer) and (
                breaches := domain.breaches(seat.role, seat.draft_offer)
            ):
                raise Refused("breach", " ".join(breaches))
            self._offer_undo(seat, before, seat.draft_message)
            if domain.is_whole(seat.draft_offer):
                self._advise(seat, MoveKind.OFFER, seat.draft_offer, before)
            worth = Viewpoint(seat).worth(seat.draft_offer)
            summary = (
                _("Drafted an offer.")
                if worth is None
                else _("Drafted an offer worth %s.") % domain.scale.words(worth)
            )
            self.mandate.log(assistant, "set_offer", summary)
            return {
                "applied": {name: seat.draft_offer.get(name) for name in values},
                "unrecognised": [name for name, issue in issues.items() if issue is None],
            }

    @refusable
    def set_text(self, text: str) -> Result:
        with self.mandate.acting(Capability.FILL_TEXT) as assistant:
            seat, before = assistant.seat, assistant.seat.draft_message
            self._require_untouched(seat, seat.message_edited_version)
            write_message(assistant, self.mandate.actor, self.words.passed(assistant, text))
            self._offer_undo(seat, seat.draft_offer, before)
            self.mandate.log(assistant, "set_text", _("Drafted your message."), text=seat.draft_message)
            return {}

    @refusable
    def highlight(self, key: str) -> Result:
        if key not in NEEDS:
            raise Refused("invalid", f"The buttons are: {', '.join(NEEDS)}.")
        with self.mandate.acting(NEEDS[key]) as assistant:
            require_current(assistant.seat.session, self.mandate.asked_at)
            self._highlight(assistant, key)
            return {"highlighted": key}

    @refusable
    def reject_counter(self) -> Result:
        note = self._move(MoveKind.OFFER, confirm=False)
        return {"submitted": not note, **note}

    @refusable
    def accept(self, confirm: bool = True) -> Result:
        note = self._move(MoveKind.ACCEPT, confirm=confirm)
        return {"executed": not note, **note}

    @refusable
    def say(self, text: str) -> Result:
        note = self._move(MoveKind.SAY, confirm=False, text=text)
        return {"submitted": not note, **note}

    @refusable
    def decline(self) -> Result:
        note = self._move(MoveKind.REJECT, confirm=False)
        return {"executed": not note, **note}

    @refusable
    def enter(self, confirm: bool = True) -> Result:
        note = self._move(MoveKind.ENTER, confirm=confirm)
        return {"executed": not note, **note}

    @refusable
    def end(self, confirm: bool = True) -> Result:
        note = self._move(MoveKind.END, confirm=confirm)
        return {"executed": not note, **note}

    def _move(self, kind: MoveKind, *, confirm: bool, text: str = "") -> dict[str, str]:
        """Make the move as far as autonomy allows. The result holds a note if it was not made."""
        capability = NEEDS[BUTTONS[kind]]
        with self.mandate.acting(capability) as assistant:
            seat, allowed = assistant.seat, capability_state(assistant)
            decision = self._decision(assistant, kind, text)
            is_guarded = self._is_guarded(assistant, decision)
            is_advised = (
                kind == MoveKind.OFFER and seat.advice.filter(sent_move_number=None, kind=kind).exists()
            )
            if not (is_advised or kind == MoveKind.SAY):
                self._advise(seat, decision.kind, decision.offer, seat.draft_offer)
            executes = allowed.autonomy_allows_execute(capability)
            if not (executes or allowed.autonomy_allows_confirm(capability)):
                if kind == MoveKind.SAY:
                    raise Refused("forbidden", "You may only suggest. Draft the message for the person.")
                self._highlight(assistant, BUTTONS[kind])
                return {"note": "You may only suggest. The button is highlighted for the person to press."}
            # An earlier turn has changed the draft since the person gave this order.
            is_unseen = (
                kind in (MoveKind.OFFER, MoveKind.ENTER)
                and self.mandate.known_draft_version != self.mandate.turn.seen_draft_version
            )
            if confirm or is_guarded or is_unseen or not executes:
                self._ask(assistant, decision, is_below_reserved=is_guarded)
                return {"note": "The person has been asked to confirm it."}
            summaries = {
                MoveKind.OFFER: _("Sent the offer."),
                MoveKind.ACCEPT: _("Accepted the offer."),
                MoveKind.END: _("Ended the negotiation."),
                MoveKind.SAY: _("Sent a message."),
                MoveKind.REJECT: _("Rejected the offer."),
                MoveKind.ENTER: _("Entered a deal in private."),
            }
            self.mandate.log(assistant, f"made_{decision.kind}", summaries[decision.kind])
            make_move(seat.session_id, seat.role, self.mandate.actor, self.mandate.seen, decision)
            return {}

    def _decision(self, assistant: Assistant, kind: MoveKind, text: str) -> Decision:
        seat, decision = assistant.seat, Decision(kind)
        if kind == MoveKind.SAY:
            decision = Decision(
                kind, None, self.words.passed(assistant, text, is_leaving=True, has_offer=False)
            )
        else:
            require_current(seat.session, self.mandate.asked_at)
        if kind == MoveKind.ACCEPT and seat.session.setup.closes_in_private:
            decision = Decision(MoveKind.ENTER, seat.session.offer)
        if kind == MoveKind.ENTER:
            self._require_untouched(seat, seat.offer_edited_version)
            decision = Decision(kind, seat.draft_offer)
        if kind == MoveKind.OFFER:
            self._require_untouched(seat, max(seat.offer_edited_version, seat.message_edited_version))
            decision = Decision(kind, seat.draft_offer, self.words.to_send(assistant))
        if kind == MoveKind.END and assistant.autopilot_on and not may_end(assistant):
            raise Refused("forbidden", "Autopilot may not end a practice round. Make an offer.")
        return checked_decision(seat.session, seat.role, self.mandate.seen, decision)

    def _is_guarded(self, assistant: Assistant, decision: Decision) -> bool:
        spec, seat = assistant.setup.assistant, assistant.seat
        is_on = spec and spec.guard_reserved_value and not seat.setup.assistant_lacks_payoffs
        signed = None if decision.kind == MoveKind.REJECT else decision.offer
        if not (is_on and signed and seat.is_below_reserved(signed)):
            return False
        if assistant.autopilot_on:
            raise Refused("guarded", "That is worth less than the reserved value.")
        return True

    def _require_untouched(self, seat: Seat, edited_version: int) -> None:
        require_current(seat.session, self.mandate.seen)
        if edited_version > self.mandate.known_draft_version:
            raise Refused("edited", "The person has changed the draft since you began, so it stays as it is.")

    def _offer_undo(self, seat: Seat, offer: Outcome, message: str) -> None:
        """One undo takes back all that a turn wrote."""
        # Whatever follows the draft may have changed the assistant's row.
        assistant, turn = lock_assistant(seat), self.mandate.turn.pk
        is_first = (assistant.undo or {}).get("turn") != turn
        if (
            is_first
            and not assistant.autopilot_on
            and (offer, message) != (seat.draft_offer, seat.draft_message)
        ):
            assistant.undo = {"turn": turn, "offer": offer, "message": message}
            publish(assistant)

    def _highlight(self, assistant: Assistant, key: str) -> None:
        summaries = {
            "reject": _("Suggests sending the draft."),
            "accept": _("Suggests accepting."),
            "end": _("Suggests ending the negotiation."),
            "say": _("Suggests sending the message."),
            "decline": _("Suggests rejecting the offer."),
            "enter": _("Suggests entering the deal."),
        }
        assistant.highlight = key
        self.mandate.log(assistant, "highlight", summaries[key], button=key)
        publish(assistant)

    def _ask(self, assistant: Assistant, decision: Decision, *, is_below_reserved: bool) -> None:
        viewpoint, offer = Viewpoint(assistant.seat), decision.offer
        self.mandate.log(assistant, "asked_to_confirm", _("Asked you to confirm."), move=str(decision.kind))
        assistant.confirmation = {
            "id": assistant.seat.chat_messages.latest("pk").pk,
            "seen": self.mandate.seen,
            "kind": str(decision.kind),
            "offer": offer,
            "message": decision.message,
            "terms": [list(term) for term in viewpoint.describe(offer)] if offer else [],
            "utility": viewpoint.worth(offer),
            "is_below_reserved": is_below_reserved and viewpoint.facts >= COMPARISON,
        }
        publish(assistant)

    def _advise(self, seat: Seat, kind: MoveKind, offer: Outcome | None, draft_before: Outcome) -> None:
        """Keep the advice. What autopilot decides is nobody's to adopt."""
        utility = functools.partial(seat.session.domain.utility, seat.role)
        worth = utility(offer) if offer else seat.reserved_value
        if self.mandate.turn.kind != Turn.Kind.AUTOPILOT:
            Advice.objects.create(
                seat=seat,
                moves_made=seat.session.move_count,
                kind=kind,
                draft_before=draft_before,
                draft_before_utility=utility(draft_before)
                if seat.session.domain.is_whole(draft_before)
                else None,
                advised=offer,
                advised_utility=worth,
            )
