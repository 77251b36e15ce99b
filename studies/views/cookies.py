from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from parley.commands import Refused
from parley.door import IS_ADMITTED, IS_CROWDED
from parley.people.guests import guest_id_in, remember_guest
from parley.people.limits import limit_arrivals
from parley.people.models import Guest
from studies.views.endings import message_page

COOKIE_WAS_SET = "cookie"


def cookie_handshake(request: HttpRequest) -> HttpResponse | None:
    """None for a browser that keeps our cookie. Link previews and crawlers do not, and so take no places."""
    if request.method == "HEAD":
        return HttpResponse()
    if guest_id_in(request.COOKIES) is None:
        if COOKIE_WAS_SET in request.GET:
            text = _(
                "The study needs one cookie to remember your place. Allow cookies, and open the link again."
            )
            return message_page(request, _("Cookies are blocked"), text, status=400)
        query = request.GET.copy()
        query[COOKIE_WAS_SET] = "1"
        response: HttpResponse = redirect(f"{request.path}?{query.urlencode()}")
        remember_guest(response, Guest())
        return response
    scope = getattr(request, "scope", {})
    if request.method == "GET" and scope.get(IS_CROWDED):
        text = _("Very many people are arriving. This page tries again by itself, and no clock is running.")
        response = message_page(request, _("One moment, please"), text, status=503)
        response["Refresh"] = response["Retry-After"] = "1"
        return response
    try:
        limit_arrivals(request)
    except Refused:
        text = _("Very many people have just come from your network. Wait a minute, and reload this page.")
        return message_page(request, _("One moment, please"), text, status=429)
    scope[IS_ADMITTED] = True
    return None
