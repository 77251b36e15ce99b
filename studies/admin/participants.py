from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from mediation.rooms.api import Room
from parley.commands import Refused
from parley.live.models import Notice
from studies.actions import oversight
from studies.admin.frame import render_page, whole_number
from studies.admin.round_settings import MEDIA_CSS
from studies.design.conditions import label_of
from studies.models import Participant
from studies.sharing import studies_of


class OwnStudyFilter(admin.SimpleListFilter):
    """Django's own filter would list every study's title."""

    title = "study"
    parameter_name = "study"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(study.slug, study.title) for study in studies_of(request.user)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(study__slug=self.value()) if self.value() else queryset


@admin.register(Participant)
class ParticipantAdmin(ModelAdmin):
    menu_icon = "groups"
    researchers_may = ("view",)
    list_display = ("code", "study", "status", "condition", "source", "enrolled_at")
    list_filter = (OwnStudyFilter, "exit_status", "is_test")
    list_select_related = ("study",)
    search_fields = ("outside_id",)
    search_help_text = "A number such as P0012, or an outside id"
    ordering = ("-pk",)
    actions = None

    class Media:
        css = MEDIA_CSS

    def get_queryset(self, request: HttpRequest) -> QuerySet[Participant]:
        return Participant.objects.filter(study__in=studies_of(request.user)).order_by("-pk")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        found, _ = super().get_search_results(request, queryset, search_term)
        letter, digits = search_term.strip()[:1].upper(), search_term.strip()[1:10]
        if letter in ("P", "T") and digits.isdecimal():
            found |= queryset.filter(is_test=letter == "T", number=int(digits))
        return found, False

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    def code(self, participant: Participant) -> str:
        return format_html('<span class="study-link">{}</span>', participant.code)

    def status(self, participant: Participant) -> str:
        return participant.get_exit_status_display() or "Under way"

    def condition(self, participant: Participant) -> str:
        return label_of(participant.cell)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        participant = self.get_object(request, object_id)
        if participant is None or not self.has_view_permission(request):
            raise Http404
        if request.method == "POST":
            if not request.user.has_perm("studies.change_study"):
                raise PermissionDenied
            try:
                messages.success(request, _act(request, participant))
            except Refused as refusal:
                messages.error(request, str(refusal))
            return redirect(request.path)
        visits = list(participant.visits.select_related("session").prefetch_related("answers"))
        rooms = participant.visits.values("seating__meeting__room")
        context = {
            "participant": participant,
            "cell": label_of(participant.cell),
            "order": [label_of(levels) for levels in participant.order if levels],
            "visits": visits,
            "session": next((v.session for v in visits if v.session and v.session.is_running), None),
            "open_room": Room.objects.filter(ended_at=None, pk__in=rooms).only("pk").first(),
            "notices": Notice.objects.filter(scope=participant.scope, deadline=None),
            "acts": participant.acts.select_related("researcher"),
        }
        return render_page(request, participant.study, "participant", participant.code, context)


def _act(request: Any, participant: Participant) -> str:
    researcher, form = request.user, request.POST
    match form.get("act"):
        case "message":
            oversight.send_message(participant, researcher, form.get("text", ""))
            return "The message is on its way. Below you can see when they have read it."
        case "extend":
            oversight.extend_time(participant, researcher, whole_number(form.get("minutes")))
            return "They have more time."
        case "end":
            oversight.end_session(participant, researcher, form.get("session", ""))
            return "The round has ended."
        case "remove":
            oversight.remove(participant, researcher)
            return f"{participant} is removed, and their place is free."
        case "erase" if form.get("confirm", "").strip().upper() == participant.code:
            oversight.erase_on_request(participant, researcher)
            return f"{participant} is erased."
    raise Refused("invalid", f"Nothing was done. To erase, type {participant.code}.")
