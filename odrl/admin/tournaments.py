import time
from typing import Any

import yaml
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_POST

from odrl.actions import resume_tournament, start_tournament, stop_tournament
from odrl.admin.tournament_form import TournamentForm
from odrl.models import Tournament
from odrl.tournament.metrics import METRICS
from odrl.tournament.results import as_csv
from parley.events.actions import cursor_of
from parley.people.models import Ownership
from parley.people.owned_admin import OwnedAdmin
from parley.people.scopes import erase_scope

_CAPTIONS = {
    "outcomes": "How each agent's encounters end, with the share of lawful deals and its 95% interval.",
    "rivals": "Lawful deals and utility per deal against each rival.",
    "sweep": "Lawful deals and utility per deal as one of Bambon's parameters changes, with 95% intervals.",
}


@admin.register(Tournament)
class TournamentAdmin(OwnedAdmin):
    menu_icon = "emoji_events"
    researchers_may = ("view", "add", "delete")
    form = TournamentForm
    fieldsets = [
        (
            None,
            {
                "description": "Saving starts the tournament. It calls no language model.",
                "fields": ["name", "design", "reading", "scenarios", "changes"],
            },
        )
    ]
    list_display = ("name", "status", "scenarios_played", "created_at")
    list_filter = ("status",)
    search_fields = ("name",)

    def scenarios_played(self, tournament: Tournament) -> str:
        return f"{tournament.played_count} of {tournament.scenario_count}"

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        form.may_name_code = request.user.is_superuser
        return form

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        context = {
            "title": "Start a tournament",
            "show_save_and_continue": False,
            "show_save_and_add_another": False,
        }
        return super().add_view(request, form_url, context)

    def save_model(self, request: HttpRequest, obj: Tournament, form: Any, change: bool) -> None:
        obj.pk = start_tournament(obj.name, form.cleaned_data["config"], Ownership(request.user.pk)).pk

    def response_add(
        self, request: HttpRequest, obj: Tournament, post_url_continue: Any = None
    ) -> HttpResponse:
        return redirect("admin:odrl_tournament_change", obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Names the tournaments alone, not each of their hundreds of scenarios."""
        return [f"{each}, with its results" for each in objs], {"tournaments": len(objs)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Tournament) -> None:
        erase_scope(obj.scope)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Tournament]) -> None:
        for tournament in queryset:
            erase_scope(tournament.scope)

    def get_urls(self) -> list[URLPattern]:
        views = {
            "state": ("state/", self.state_view),
            "steer": ("steer/", require_POST(self.steer_view)),
            "rows": ("rows.csv", self.rows_view),
            "figure": ("figures/<str:name>", self.figure_view),
        }
        own = [
            path(f"<int:pk>/{route}", self.admin_site.admin_view(view), name=f"odrl_tournament_{name}")
            for name, (route, view) in views.items()
        ]
        return own + super().get_urls()

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        tournament = self._visible(request, object_id)
        page = _page(tournament)
        drawn = set(tournament.figures.values_list("name", flat=True))
        context = {
            **self.admin_site.each_context(request),
            "title": tournament.name,
            "opts": self.opts,
            "original": tournament,
            "tournament": tournament,
            "page": page,
            "figures": {name: caption for name, caption in _CAPTIONS.items() if f"{name}.png" in drawn},
            "metrics": METRICS,
            "config": yaml.safe_dump(tournament.config, sort_keys=False, default_flow_style=None),
            "may_steer": self.has_add_permission(request),
            "may_delete": self.has_delete_permission(request, tournament),
        }
        return TemplateResponse(request, "odrl/tournament.html", context)

    def state_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return JsonResponse(_page(self._visible(request, pk)))

    def steer_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        tournament = self._visible(request, pk)
        if not self.has_add_permission(request):
            raise PermissionDenied
        (resume_tournament if "resume" in request.POST else stop_tournament)(tournament.pk)
        return redirect("admin:odrl_tournament_change", pk)

    def rows_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        disposition = {"Content-Disposition": f'attachment; filename="tournament-{pk}.csv"'}
        return HttpResponse(
            as_csv(self._visible(request, pk).rows()), "text/csv; charset=utf-8", headers=disposition
        )

    def figure_view(self, request: HttpRequest, pk: int, name: str) -> HttpResponse:
        figure = get_object_or_404(self._visible(request, pk).figures, name=name)
        return HttpResponse(
            bytes(figure.content), "image/png" if name.endswith(".png") else "application/pdf"
        )

    def _visible(self, request: HttpRequest, pk: int | str) -> Tournament:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (tournament := self.get_object(request, str(pk))) is None:
            raise Http404
        return tournament


def _page(tournament: Tournament) -> dict[str, Any]:
    cursor = cursor_of(tournament.stream_id)
    # Read again, so that the state is at least as new as the cursor.
    tournament.refresh_from_db()
    return {
        "state": tournament.progress(),
        "cursor": cursor,
        "now": round(time.time() * 1000),
        "socket": f"/ws/watch/{tournament.stream_id}/",
        "refresh": reverse("admin:odrl_tournament_state", args=[tournament.pk]),
    }
