"""The coach's side of a conversation: tool calls first, then words about what came of them."""

import json
import re
from enum import Enum, auto
from typing import Any

from django.utils.translation import gettext as _

from negotiation.points import points
from parley.llm.core import Message
from support_agent.capabilities import Capability, CapabilityState
from support_agent.coach.strategy import Position
from support_agent.models import Turn


class Wish(Enum):
    OPINION = auto()
    DRAFT = auto()
    SEND_DRAFT = auto()
    DRAFT_AND_SEND = auto()
    ACCEPT = auto()
    END = auto()


# A move cannot be undone, so only a whole message that plainly orders it counts.
ORDERS = {
    Wish.ACCEPT: r"accept( it| (the|this|that|their) (offer|deal))?",
    Wish.END: r"end (it|the negotiation)|walk away",
    Wish.SEND_DRAFT: r"(send|submit) (it|this|that|(the|my|this|that) (draft|offer|counter[- ]?offer))",
    Wish.DRAFT_AND_SEND: r"((draft|make|write) and )?(send|submit) an? (\w+ )?(counter[- ]?)?(offer)?"
    r"|(draft|make|write) an? (\w+ )?(counter[- ]?)?(offer)? and (send|submit) it",
}
ASKS_FOR_DRAFT = r"\b(counter|draft|propos|suggest|trade|recommend|(i|to) (offer|send|ask))"
ASKS_FOR_OPINION = r"\b(good|fair|bad|worth|rate|accept|think|priorit|care|want|who|hello|hi|thanks?)"


def read_wish(text: str) -> Wish:
    text = text.casefold().strip()
    for wish, order in ORDERS.items():
        if re.fullmatch(rf"((ok|okay|yes|please|now)[, ]+)*({order})([, ]+(please|now|for me))*[.! ]*", text):
            return wish
    is_opinion = re.search(ASKS_FOR_OPINION, text) and not re.search(ASKS_FOR_DRAFT, text)
    return Wish.OPINION if is_opinion else Wish.DRAFT


def coach_reply(
    snapshot: dict[str, Any],
    messages: list[Message],
    tools: list[dict[str, Any]],
    allowed: CapabilityState,
    kind: str,
) -> Message:
    position = Position(snapshot)
    asked_at = max(index for index, message in enumerate(messages) if message["role"] == "user")
    results = [json.loads(message["content"]) for message in messages[asked_at:] if message["role"] == "tool"]
    wish = _wish(position, kind, messages[asked_at]["content"])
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
    if kind == Turn.Kind.AUTOPILOT:
        return Wish.ACCEPT if position.should_accept else Wish.DRAFT_AND_SEND if may_counter else Wish.END
    wish = read_wish(text) if kind == Turn.Kind.CHAT else Wish.OPINION
    return Wish.OPINION if wish == Wish.DRAFT and not may_counter else wish


def _calls(position: Position, wish: Wish, allowed: CapabilityState) -> list[tuple[str, dict[str, Any]]]:
    if wish not in (Wish.DRAFT, Wish.DRAFT_AND_SEND):
        tool = {
            Wish.ACCEPT: "accept_offer",
            Wish.END: "end_negotiation",
            Wish.SEND_DRAFT: "submit_counter_offer",
        }
        return [(tool[wish], {})] if wish in tool else []
    if not allowed.has(Capability.FILL_OFFER):
        return []
    offer, _worth = position.trade_off()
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
    opinion = [_rating(position), _priorities(position)]
    if wish == Wish.OPINION:
        return opinion
    if results:
        drafted = _("I drafted a trade-off worth %s points: it gives way where that costs you least.")
        worth = position.snapshot["draft_offer_utility"]
        return [*opinion, drafted % points(worth) + " " + _("Look it over, then send it.")]
    offer, worth = position.trade_off()
    terms = "\n".join(f"- {name}: {value}" for name, value in offer.items())
    return [*opinion, _("I would offer this, which is worth %s points:") % points(worth), terms]


def _rating(position: Position) -> str:
    snapshot = position.snapshot
    worth, reserved = snapshot["partner_offer_utility"], snapshot["reserved_value"]
    figures = {
        "worth": points(worth or 0),
        "reserved": points(reserved),
        "aim": points(round(position.aim, 2)),
    }
    if worth is None:
        words = _(
            "There is no offer for you to answer. No deal gives you %(reserved)s points; aim for %(aim)s."
        )
    elif snapshot["partner_offer_breaches"]:
        words = _("Their offer breaks your hard limits, so you cannot accept it.")
    elif worth < reserved:
        words = _(
            "Their offer is worth %(worth)s points, less than no deal (%(reserved)s). Do not accept it."
        )
    elif position.should_accept:
        words = _(
            "Their offer is worth %(worth)s points, against %(reserved)s for no deal. I would accept it."
        )
    else:
        words = _("Their offer is worth %(worth)s points, against %(reserved)s for no deal. Try for %(aim)s.")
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
