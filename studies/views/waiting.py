from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from studies.lobby.pages import waiting_page
from studies.models import Participant
from studies.views.taking_part import for_participant


@require_safe
@for_participant
def waiting_state(request: HttpRequest, participant: Participant) -> HttpResponse:
    position = request.GET.get("at", "")[:6]
    visit = participant.visits.filter(position=position).first() if position.isdecimal() else None
    if visit is None or (page := waiting_page(visit)) is None:
        raise Http404
    return JsonResponse(page)
