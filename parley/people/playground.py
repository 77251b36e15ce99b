"""Who may start something without a study."""

import functools
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

View = Callable[[HttpRequest], HttpResponse]


def playground_required(view: View) -> View:
    """On a public server only staff get in, until PARLEY_OPEN_PLAYGROUND lets everyone."""

    @functools.wraps(view)
    def respond(request: HttpRequest) -> HttpResponse:
        if settings.OPEN_PLAYGROUND or request.user.is_staff:
            return view(request)
        return render(request, "parley/playground_closed.html", status=403)

    return respond
