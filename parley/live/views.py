from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from parley.commands import Body, command, read_body
from parley.live.actions import mark_read
from parley.live.models import Notice
from parley.people.guests import guest_id_in


class Reading(Body):
    id: int


def unread_notices(request: HttpRequest) -> QuerySet[Notice]:
    if (guest_id := guest_id_in(request.COOKIES)) is None:
        return Notice.objects.none()
    return Notice.objects.filter(guest_id=guest_id, read_at=None).exclude(deadline__lt=timezone.now())


@require_safe
@never_cache
def notices(request: HttpRequest) -> HttpResponse:
    return render(request, "parley/notices.html", {"notices": unread_notices(request)})


@command
def read(request: HttpRequest) -> None:
    if guest_id := guest_id_in(request.COOKIES):
        mark_read(guest_id, pk=read_body(request, Reading).id)
