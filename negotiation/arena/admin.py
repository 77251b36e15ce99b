from typing import Any

from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from unfold.widgets import UnfoldAdminTextareaWidget

from negotiation.arena import actions
from negotiation.arena.models import Arena
from negotiation.arena.plans import Plan, bundled_config, read_plan
from negotiation.arena.report import done_in, report_of, write_encounters
from parley.batches.admin import BatchAdmin
from parley.documents import DocumentError
from parley.paged_admin import download
from parley.people.scopes import erase_scope

ENCOUNTERS_A_PAGE = 50
HELP = (
    "An agent is a strategy's name, {name: Firm, model: MODEL, prompt: …} or {agent: OUTSIDE-AGENT}. "
    "A scenario is named by its slug. Saving only shows the cost."
)


class ArenaForm(forms.ModelForm):
    config = forms.CharField(
        initial=lambda: (bundled_config("quick") or b"").decode(),
        help_text=HELP,
        widget=UnfoldAdminTextareaWidget({"rows": 12}),
    )
    user: Any

    def clean_config(self) -> Plan:
        try:
            return read_plan(self.cleaned_data["config"], "The config", self.user)
        except DocumentError as error:
            raise forms.ValidationError(str(error)) from None


@admin.register(Arena)
class ArenaAdmin(BatchAdmin):
    menu_icon = "stadium"
    researchers_may = ("view", "add", "delete")
    form = ArenaForm
    fields = ("name", "config")
    list_display = ("name", "status", "done", "created_at")
    pages = {**BatchAdmin.pages, "encounters.csv": "rows"}
    tasks_are = "encounters done"

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return type("Form", (super().get_form(request, obj, change, **kwargs),), {"user": request.user})

    def save_model(self, request: HttpRequest, obj: Arena, form: Any, change: bool) -> None:
        obj.owner_id = request.user.pk
        actions.add_arena(obj, form.cleaned_data["config"])

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        arena = self.row(request, object_id)
        done = done_in(arena)
        shown = Paginator(done, ENCOUNTERS_A_PAGE).get_page(request.GET.get("page"))
        watched = self.watched(arena) if arena.stream_id else None
        return self.page(request, "arena", arena, watched=watched, encounters=shown, **report_of(arena, done))

    def rows(self, request: HttpRequest, arena: Arena) -> HttpResponse:
        response = download("", "encounters.csv", "text/csv; charset=utf-8")
        write_encounters(done_in(arena), response)
        return response

    def carry_out(self, request: HttpRequest, arena: Arena, /) -> HttpResponse | None:
        if request.POST.get("command") == "start":
            actions.start(arena.pk)
        return super().carry_out(request, arena)

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        for arena in queryset:
            erase_scope(arena.scope)
