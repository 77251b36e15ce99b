"""A tool's tab, and the forms in it. A tool that raises breaks nothing else."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from negotiation.actions.locks import require_running
from negotiation.actions.record import flag_session, log_activity
from negotiation.decisions import Actor
from negotiation.models import Seat
from negotiation.tabs import Tool, tools_by_name
from negotiation.viewpoint import Viewpoint
from negotiation.views.seats import own_seat
from parley.commands import Body, Refused, command, read_body
from parley.people.limits import limit_rate

logger = logging.getLogger(__name__)


class ToolForm(Body):
    values: dict[str, str] = {}


@require_safe
@never_cache
def tool_tab(request: HttpRequest, session_id: UUID, name: str) -> HttpResponse:
    seat = own_seat(request, session_id)
    tool = _open_tool(seat, name)
    try:
        with _contained(seat, name):
            return HttpResponse(tool(Viewpoint(seat)).render())
    except Refused as refusal:
        return HttpResponse(format_html('<p class="notice bad">{}</p>', refusal))


@command
def tool_action(request: HttpRequest, session_id: UUID, name: str) -> None:
    seat, body = own_seat(request, session_id), read_body(request, ToolForm)
    tool = _open_tool(seat, name)
    require_running(seat.session)
    limit_rate(f"tool:{seat.pk}", per_minute=60)
    with _contained(seat, name):
        tool(Viewpoint(seat)).act(body.values)
    log_activity(seat, Actor.PERSON, "Tools", "tool_used", tool=name, values=body.values)


def _open_tool(seat: Seat, name: str) -> type[Tool]:
    tools = tools_by_name()
    is_open = any(tab["name"] == name and tab["enabled"] and tab["visible"] for tab in seat.layout)
    if name not in tools or not is_open:
        raise Http404
    return tools[name]


@contextmanager
def _contained(seat: Seat, name: str) -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except Exception as error:
        logger.exception("The tool %s failed", name)
        flag_session(seat.session_id, "tool_failed", f"{name} raised {error!r}.")
        raise Refused("broken", _("This tool is not working. Everything else is unaffected.")) from None
