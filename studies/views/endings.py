"""The pages on which a study ends for somebody. They show committed rows, so a reload keeps them."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from studies.exit_statuses import PAGES, ExitStatus, Refusal
from studies.models import Participant, Study
from studies.piping.values import Variables, filled_link
from studies.views.parameters import link_for_the_turned_away


def onward_link(participant: Participant, way_out: str) -> str:
    """An erased participant's page is open to all, and has no id left to send."""
    link = participant.design.rules.redirects.get(way_out, "") if participant.guest_id else ""
    return link and filled_link(link, Variables(participant))


def exit_page(request: HttpRequest, participant: Participant, onward: str = "") -> HttpResponse:
    heading, text = map(str, PAGES[ExitStatus(participant.exit_status)])
    dropped = participant.tickets.filter(dropped_at__lt=participant.left_at or timezone.now())
    if participant.exit_status == ExitStatus.TIMED_OUT and dropped.exists():
        text = _("You were not ready in time, so your group could not wait for you. Thank you for your time.")
    context = {"heading": heading, "text": text, "participant": participant, "design": participant.design}
    if participant.guest_id:
        context |= {"values": Variables(participant)}
    context["onward"] = onward or onward_link(participant, participant.exit_status)
    return render(request, "studies/exit.html", context)


def refusal_page(request: HttpRequest, study: Study, refusal: Refusal) -> HttpResponse:
    heading, text = PAGES[refusal]
    design = study.current_version.design if study.current_version else None
    has_no_room = refusal in (Refusal.FULL, Refusal.PAUSED, Refusal.CLOSED)
    onward = link_for_the_turned_away(request, study) if has_no_room else ""
    context = {"heading": heading, "text": text, "design": design, "onward": onward}
    return render(request, "studies/message.html", context)


def message_page(request: HttpRequest, heading: str, text: str, *, status: int) -> HttpResponse:
    return render(request, "studies/message.html", {"heading": heading, "text": text}, status=status)
