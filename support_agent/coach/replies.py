"""The coach's side of a conversation: tool calls first, then words about what came of them."""

import json
from typing import Any

from django.utils.translation import gettext as _

from negotiation.points import Scale
from parley.llm.core import Message
from support_agent.capabilities import Capability, CapabilityState
from support_agent.coach.partial import favourites, what_it_knows
from support_agent.coach.strategy import Position
from support_agent.coach.wishes import Wish, named_options, read_wish
from support_agent.models import Turn


def coach_reply(
    snapshot: dict[str, Any],
    messages: list[Message],
    tools: list[dict[str, Any]],
    allowed: CapabilityState,
    kind: str,
    scale: Scale,
) -> Message:
    asked_at = max(index for index, message in enumerate(messages) if message["role"] == "user")
    typed = messages[asked_at]["content"] if kind == Turn.Kind.CHAT else ""
    position = Position(snapshot, named_options(typed, snapshot["issues"]), scale)
    results = [json.loads(message["content"]) for message in messages[asked_at:] if message["role"] == "tool"]
    wish = _wish(position, kind, typed)
    offered = {tool["function"]["name"] for tool in tools}
    calls = [] if results else [call for call in _calls(position, wish, allowed) if call[0] in offered]
    if calls:
        made = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
        return {"role": "assistant", "content": "", "tool_calls": made}
    paragraphs = _words(position, wish, results)
    if not any(message["role"] == "assistant" and message["content"] for message in messages):
        paragraphs.insert(0, _("I am a rule-based coach, not a language model."))
    return {"role": "assistant", "content": "\n\n".join(filter(None, paragraphs)), "tool_calls": []}


def _wish(position: Position, kind: str, text: str) -> Wish:
    may_counter = position.snapshot["may_counter"]
    if kind == Turn.Kind.AUTOPILOT and "possible_moves" in position.snapshot:
        return _wish_in_free_talk(position)
    if kind == Turn.Kind.AUTOPILOT:
        return Wish.ACCEPT if position.should_accept else Wish.DRAFT_AND_SEND if may_counter else Wish.END
    wish = read_wish(text, names_options=bool(position.asked_for)) if kind == Turn.Kind.CHAT else Wish.OPINION
    return Wish.OPINION if wish == Wish.DRAFT and not may_counter else wish


def _wish_in_free_talk(position: Position) -> Wish:
    snapshot = position.snapshot
    deeds = [move for move in snapshot["history"] if move["kind"] in ("offer", "reject")]
    own_offer_stands = bool(deeds) and (deeds[-1]["by"], deeds[-1]["kind"]) == ("me", "offer")
    they_entered = any(move["kind"] == "enter" for move in snapshot["history"])
    if they_entered:
        return Wish.ACCEPT if own_offer_stands or position.should_accept else Wish.END
    if own_offer_stands or (position.should_accept and snapshot["messages_due"]):
        return Wish.SAY
    return (
        Wish.ACCEPT
        if position.should_accept
        else Wish.DRAFT_AND_SEND
        if snapshot["may_counter"]
        else Wish.END
    )


def _calls(position: Position, wish: Wish, allowed: CapabilityState) -> list[tuple[str, dict[str, Any]]]:
    if wish == Wish.SAY:
        return [("send_message", {"text": _("Let us both look at the offer on the table.")})]
    if wish not in (Wish.DRAFT, Wish.DRAFT_AND_SEND):
        tool = {
            Wish.ACCEPT: "accept_offer",
            Wish.END: "end_negotiation",
            Wish.SEND_DRAFT: "submit_counter_offer",
        }
        return [(tool[wish], {})] if wish in tool else []
    if not allowed.has(Capability.FILL_OFFER):
        return []
    if position.asked_for:
        offer = position.requested()
    elif not (offer := position.trade_off()[0] if position.knows_figures else favourites(position)):
        return []
    # What the person has written stays.
    may_write = allowed.has(Capability.FILL_TEXT) and not position.snapshot["draft_message"]
    message = _("Here is a package that I think could work for both of us.") if may_write else None
    if wish == Wish.DRAFT_AND_SEND and allowed.has(Capability.SUBMIT_COUNTER):
        return [("submit_counter_offer", {"outcome": offer, "message": message})]
    return [
        ("set_offer", {"outcome": offer}),
        *([("set_message_text", {"text": message})] if message else []),
    ]


def _words(position: Position, wish: Wish, results: list[dict[str, Any]]) -> list[str]:
    if results and not results[0]["ok"]:
        return [
            _("I could not do that. The draft or the negotiation may have changed, or it is not allowed now.")
        ]
    if results and "applied" not in results[0]:
        return [_("It is yours to confirm.") if "note" in results[0] else _("Done.")]
    if wish in (Wish.ACCEPT, Wish.END, Wish.SEND_DRAFT):
        return [_("I am not allowed to do that, but you can use the button yourself.")]
    opinion = [
        *([_rating(position)] if position.knows_figures else what_it_knows(position)),
        _priorities(position),
    ]
    if wish == Wish.OPINION:
        return opinion
    if wish == Wish.HELP:
        return [
            _(
                "I have changed nothing. You can ask me whether their offer is good, have me draft a "
                'counter-offer, name an option to put in your draft, or tell me to "send it" or "accept it".'
            )
        ]
    worth = position.snapshot["draft_offer_utility"]
    if not position.knows_figures or (results and worth is None):
        return [*([] if position.asked_for else opinion), _("I have changed your draft.") if results else ""]
    words = position.scale.words
    if results and position.asked_for:
        terms = ", ".join(f"{name}: {value}" for name, value in position.asked_for.items())
        return [_("I put this in your draft, which is now worth %s:") % words(worth) + f" {terms}."]
    if results:
        drafted = _("I drafted a trade-off worth %s: it gives way where that costs you least.")
        return [*opinion, drafted % words(worth) + " " + _("Look it over, then send it.")]
    offer, worth = position.trade_off()
    terms = "\n".join(f"- {name}: {value}" for name, value in offer.items())
    return [*opinion, _("I would offer this, which is worth %s:") % words(worth), terms]


def _rating(position: Position) -> str:
    snapshot = position.snapshot
    worth, reserved = snapshot["partner_offer_utility"], snapshot["reserved_value"]
    figures = {
        "worth": position.scale.words(worth or 0),
        "no_deal": position.scale.words(reserved),
        "reserved": position.scale.figure(reserved),
        "aim": position.scale.figure(position.trade_off()[1]),
    }
    if worth is None:
        words = _("There is no offer for you to answer. No deal gives you %(no_deal)s; aim for %(aim)s.")
    elif snapshot["partner_offer_breaches"]:
        words = _("Their offer breaks your hard limits, so you cannot accept it.")
    elif worth < reserved:
        words = _("Their offer is worth %(worth)s, less than no deal (%(reserved)s). Do not accept it.")
    elif position.should_accept:
        words = _("Their offer is worth %(worth)s, against %(reserved)s for no deal. I would accept it.")
    else:
        words = _("Their offer is worth %(worth)s, against %(reserved)s for no deal. Try for %(aim)s.")
    return words % figures


def _priorities(position: Position) -> str:
    most, least = position.priorities[0], position.priorities[-1]
    if most.weight == least.weight:
        return (
            _("Their offers do not yet show what matters most to them.") if position.offers("partner") else ""
        )
    words = _(
        "They have held on to %(most)s and moved on %(least)s, so %(most)s seems to matter more to them."
    )
    return words % {"most": most.issue, "least": least.issue}
