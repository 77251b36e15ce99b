from typing import Any

import yaml
from django.contrib import admin
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404

from odrl.actions import start_tournament
from odrl.admin.tournament_form import TournamentForm
from odrl.models import Tournament
from odrl.tournament.metrics import METRICS
from odrl.tournament.results import as_csv
from parley.batches.admin import BatchAdmin
from parley.paged_admin import download
from parley.people.models import Ownership
from parley.people.scopes import erase_scope

_CAPTIONS = {
    "outcomes": "How each agent's encounters end, with the share of lawful deals and its 95% interval.",
    "rivals": "Lawful deals and utility per deal against each rival.",
    "sweep": "Lawful deals and utility per deal as one of Bambon's parameters changes, with 95% intervals.",
}


@admin.register(Tournament)
class TournamentAdmin(BatchAdmin):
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
    list_display = ("name", "status", "done", "created_at")
    list_filter = ("status",)
    search_fields = ("name",)
    pages = {**BatchAdmin.pages, "rows.csv": "rows", "figures/<str:name>": "figure"}
    pages |= {"state/": "state", "steer/": "steer"}
    pk_type = "int"
    tasks_are = "scenarios played"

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

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        for tournament in queryset:
            erase_scope(tournament.scope)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        tournament = self.row(request, object_id)
        watched = self.watched(tournament)
        drawn = set(tournament.figures.values_list("name", flat=True))
        return self.page(
            request,
            "tournament",
            tournament,
            watched=watched,
            figures={name: caption for name, caption in _CAPTIONS.items() if f"{name}.png" in drawn},
            metrics=METRICS,
            config=yaml.safe_dump(tournament.config, sort_keys=False, default_flow_style=None),
            may_command=self.has_add_permission(request),
            may_delete=self.has_delete_permission(request, tournament),
        )

    def state(self, request: HttpRequest, tournament: Tournament) -> HttpResponse:
        """For scripts, which know a finished tournament as "done"."""
        page, played = self.watched(tournament), self.progress_context(tournament)["counts"]["done"]
        status = "done" if tournament.status == Tournament.Status.FINISHED else tournament.status
        return JsonResponse(
            page | {"state": {"status": status, "played": played, "total": tournament.scenario_count}}
        )

    def steer(self, request: HttpRequest, tournament: Tournament) -> HttpResponse:
        """For scripts, which post `resume` or `stop`."""
        request.POST = QueryDict(f"command={'resume' if 'resume' in request.POST else 'cancel'}")
        return self.command(request, tournament)

    def rows(self, request: HttpRequest, tournament: Tournament) -> HttpResponse:
        return download(
            as_csv(tournament.rows()), f"tournament-{tournament.pk}.csv", "text/csv; charset=utf-8"
        )

    def figure(self, request: HttpRequest, tournament: Tournament, name: str) -> HttpResponse:
        content = bytes(get_object_or_404(tournament.figures, name=name).content)
        return HttpResponse(content, "image/png" if name.endswith(".png") else "application/pdf")
