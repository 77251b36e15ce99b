"""Where participants arrive from Prolific, and where Prolific's events do."""

import hashlib
import re
from collections.abc import Callable
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import BaseModel, ValidationError

from parley.commands import Refused
from parley.jobs.actions import enqueue
from parley.people.guests import ensure_guest
from parley.people.models import Guest
from studies.exit_statuses import PAGES, Refusal
from studies.models import Participant, PersonalLink, Study
from studies.prolific.actions.access import recruitment_of
from studies.prolific.actions.entering import NO_EARLIER_PART, admit, readmit
from studies.prolific.actions.verifying import EXPIRED, NOT_CONFIRMED, OVER, Link
from studies.prolific.codes import PARAMETERS, TURNED_AWAY, codes_of
from studies.prolific.models import Account, Entry, Recruitment, key_of
from studies.prolific.replies import ID_PATTERN, Id
from studies.prolific.signatures import is_signed_event
from studies.views.cookies import cookie_handshake
from studies.views.endings import message_page
from studies.views.parameters import kept_parameters

MAX_EVENT_BYTES = 64_000

OPEN_IT_AGAIN = _("Go back to Prolific, and open the study from there.")
LINK_PAGES = {
    EXPIRED: (_("This link from Prolific has expired"), _("It works for two minutes only.")),
    NOT_CONFIRMED: (
        _("Prolific did not confirm this link"),
        _("Prolific has no submission of yours with this link. A researcher's preview has none either."),
    ),
}


def is_from_prolific(request: HttpRequest) -> bool:
    """Other panels have a session_id or a study_id too, but Prolific writes its own in capitals."""
    names = {name.upper() for name in request.GET}
    return "PROLIFIC_PID" in names or ("ID" not in names and any(name in PARAMETERS for name in request.GET))


def enter_from_prolific(
    request: HttpRequest, study: Study, invitation: PersonalLink | None = None
) -> HttpResponse:
    recruitment = recruitment_of(study)
    return _follow_link(request, recruitment, lambda link, guest: admit(recruitment, link, guest, invitation))


def return_from_prolific(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
    return _follow_link(request, recruitment, lambda link, guest: readmit(recruitment, link, guest))


def _follow_link(
    request: HttpRequest, recruitment: Recruitment, let_in: Callable[[Link, Guest], Participant]
) -> HttpResponse:
    query = {name.upper(): request.GET.get(name, "").strip() for name in request.GET}
    if fault := _fault_in(query, needs_submission=recruitment.account is not None):
        heading = _("This link from Prolific is incomplete")
        return message_page(request, str(heading), f"{fault} {OPEN_IT_AGAIN}", status=400)
    if response := cookie_handshake(request):
        return response
    pid, submission_id, token = (
        query.get(name, "") for name in ("PROLIFIC_PID", "SESSION_ID", "PROLIFIC_TOKEN")
    )
    link = Link(pid, submission_id, token, kept_parameters(request, recruitment.study))
    try:
        return redirect(let_in(link, ensure_guest(request)))
    except Refused as refusal:
        return _refusal_page(request, recruitment, refusal)


def _fault_in(query: dict[str, str], *, needs_submission: bool) -> str:
    for name in PARAMETERS:
        value = query.get(name, "")
        if "{" in value or name in value:
            text = _("Prolific did not fill in %(name)s: the link still holds its placeholder.")
        elif value and not re.fullmatch(ID_PATTERN, value):
            text = _("Its %(name)s is not an id as Prolific makes them.")
        elif not value and (name == "PROLIFIC_PID" or (name == "SESSION_ID" and needs_submission)):
            text = _("It has no %(name)s, which Prolific adds.")
        else:
            continue
        return text % {"name": name}
    return ""


def _refusal_page(request: HttpRequest, recruitment: Recruitment, refusal: Refused) -> HttpResponse:
    if refusal.code in LINK_PAGES:
        heading, text = LINK_PAGES[refusal.code]
        return message_page(request, str(heading), f"{text} {OPEN_IT_AGAIN}", status=403)
    if refusal.code == NO_EARLIER_PART:
        text = _("It is for people who finished the part before. Please return the study on Prolific.")
        return message_page(request, str(_("This is a later part of a study")), str(text), status=403)
    if refusal.code == OVER:
        text = _("Prolific says that it was returned or has run out of time.")
        return message_page(request, str(_("Your submission is over")), str(text), status=403)
    if refusal.code not in Refusal.values:
        return message_page(request, str(_("Please wait a moment")), str(refusal), status=429)
    heading, text = PAGES[Refusal(refusal.code)]
    version = recruitment.study.current_version
    # Whoever has a session in another browser must not be led to return the study.
    code = None if refusal.code == Refusal.TAKEN_PART else codes_of(recruitment)[TURNED_AWAY]
    context = {"heading": heading, "text": text, "design": version and version.design, "code": code}
    return render(request, "studies/prolific/turned_away.html", context)


class Event(BaseModel):
    resource_id: Id


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, name: UUID) -> HttpResponse:
    """An event only says which submission to read, so one that is late or repeated changes nothing."""
    account = get_object_or_404(Account, webhook_name=name)
    body = request.read(MAX_EVENT_BYTES + 1)
    if len(body) > MAX_EVENT_BYTES:
        return HttpResponse(status=413)
    timestamp = request.headers.get("X-Prolific-Request-Timestamp", "")
    signature = request.headers.get("X-Prolific-Request-Signature", "")
    if not is_signed_event(account.webhook_secret, timestamp, body, signature):
        return HttpResponse(status=403)
    try:
        key = key_of(Event.model_validate_json(body).resource_id)
    except ValidationError:
        return HttpResponse(status=204)
    for entry in Entry.objects.filter(recruitment__account=account, key=key).exclude(submission_id=""):
        # By the signature, since X-Event-ID is not signed and a replay could vary it.
        job = f"prolific-event:{entry.pk}:{hashlib.sha256(signature.encode()).hexdigest()}"
        enqueue("studies.prolific.jobs.ReadEntry", job, entry.participant.ownership, {"entry": entry.pk})
    return HttpResponse(status=204)
