"""Arranging a seat's tools. Each function takes the session's lock."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from negotiation.actions.locks import lock_seat
from negotiation.actions.record import log_activity
from negotiation.decisions import Actor
from negotiation.models import Seat
from negotiation.state import is_persons_to_arrange, layout_state
from negotiation.tabs import PANES, tools_by_name
from parley.commands import Refused
from parley.events.actions import NewEvent, emit
from parley.jobs.actions import enqueue


@transaction.atomic
def switch_tool(seat: Seat, actor: Actor, name: str, **switches: bool) -> str:
    """Set a tab's `visible`, `enabled` or both. Returns its title."""
    seat = lock_seat(seat)
    tab = _find_tab(seat, actor, name)
    tab.update(switches, was_arranged=True)
    _save(seat, actor, "tool_switched", tool=tab["name"], **switches)
    return _title(tab)


@transaction.atomic
def move_tool(seat: Seat, actor: Actor, name: str, pane: str | None, position: int | None) -> str:
    """Put a tab at a position among all the tabs of a pane, from 0, by default last. Returns its title."""
    seat = lock_seat(seat)
    tab = _find_tab(seat, actor, name)
    if pane not in (None, *PANES):
        raise Refused("invalid", f"The panes are: {', '.join(PANES)}.")
    if position is not None and position < 0:
        raise Refused("invalid", "Positions start at 0.")
    tab.update(pane=pane or tab["pane"], was_arranged=True)
    seat.layout.remove(tab)
    neighbours = [index for index, other in enumerate(seat.layout) if other["pane"] == tab["pane"]]
    position = len(neighbours) if position is None else min(position, len(neighbours))
    seat.layout.insert([*neighbours, len(seat.layout)][position], tab)
    _save(seat, actor, "tool_moved", tool=tab["name"], pane=tab["pane"], position=position)
    return _title(tab)


@transaction.atomic
def switch_view(seat: Seat, view: str) -> None:
    seat = lock_seat(seat)
    if not seat.setup.may_switch_view:
        raise Refused("forbidden", _("The view is fixed in this negotiation."))
    seat.view = view
    tools = tools_by_name()
    for tab in seat.layout:
        tab["visible"] = tab["name"] in tools and (view == "full" or tools[tab["name"]].in_simple_view)
    _save(seat, Actor.PERSON, "view_switched", view=view)


@transaction.atomic
def store_tool_data(seat: Seat, name: str, data: dict[str, Any]) -> None:
    """Keep a tool's data for this seat, and have its tab load again."""
    seat = lock_seat(seat)
    revision = seat.tool_data.get(name, {}).get("revision", 0) + 1
    seat.tool_data[name] = {**data, "revision": revision}
    seat.save(update_fields=["tool_data"])
    emit(
        seat.session.stream_id,
        [NewEvent(seat.audience, "tool_data", {"set": {"layout": layout_state(seat)}})],
    )


@transaction.atomic
def request_generated_offer(seat: Seat, name: str) -> None:
    """Have a worker ask the seat's offer generator, unless it is being asked already."""
    seat = lock_seat(seat)
    data = seat.tool_data.get(name, {})
    if not data.get("pending"):
        store_tool_data(seat, name, {"pending": True})
        key = f"generate:{seat.pk}:{name}:{data.get('revision', 0)}"
        arguments = {"session": str(seat.session_id), "role": seat.role, "tool": name}
        enqueue("negotiation.jobs.GenerateOffer", key, seat.ownership, arguments)


def _find_tab(seat: Seat, actor: Actor, name: str) -> dict[str, Any]:
    wanted = name.strip().casefold().replace(" ", "_")
    for tab in seat.layout:
        if wanted in (tab["name"].casefold(), _title(tab).casefold().replace(" ", "_")):
            if actor == Actor.PERSON and not is_persons_to_arrange(seat, tab):
                raise Refused("forbidden", _("That tool is not part of this view."))
            return tab
    known = ", ".join(tab["name"] for tab in seat.layout)
    raise Refused("invalid", f'There is no tool "{name[:80]}". The tools are: {known}.')


def _title(tab: dict[str, Any]) -> str:
    tool = tools_by_name().get(tab["name"])
    return str(tool.title) if tool else tab["name"]


def _save(seat: Seat, actor: Actor, kind: str, **value: Any) -> None:
    seat.save(update_fields=["layout", "view"])
    log_activity(seat, actor, "Tools", kind, **value)
    data = {"set": {"layout": layout_state(seat)}, "tool": value.get("tool"), "by": str(actor)}
    emit(seat.session.stream_id, [NewEvent(seat.audience, "layout", data)])
