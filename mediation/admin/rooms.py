from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminSelectWidget

from mediation.admin.experiments import MODELS_NOTE, RoleModelsAdmin
from mediation.admin.reading import reading_of
from mediation.catalogue import mediator_names
from mediation.models import Room, RoomDesign
from mediation.room_setup import MAX_MESSAGE_LENGTH
from mediation.rooms.actions import lifecycle, oversight
from mediation.rooms.record import judgments_of, run_of, talk_of
from mediation.scenarios.pools import pool_of
from parley.commands import Refused
from parley.events.actions import cursor_of
from parley.llm.models import Budget
from parley.paged_admin import PagedAdmin
from parley.people.guests import ensure_guest, remember_guest
from parley.people.models import Ownership
from parley.people.scopes import erase_scope
from parley.pool_admin import PoolForm, example_table, pool_section

TRIAL_BUDGET = {"max_cost": 5, "max_tokens": 5_000_000}


class RoomDesignForm(PoolForm):
    def check_instance(self) -> None:
        self.instance.freeze().check_pool()


@admin.register(RoomDesign)
class RoomDesignAdmin(RoleModelsAdmin):
    menu_icon = "design_services"
    list_display = ("name", "scenario", "mediator", "minutes", "try_it")
    search_fields = ("name",)
    save_as = True
    form = RoomDesignForm
    readonly_fields = ("pool_columns",)
    pages = {"try/": "try_out"}
    fieldsets = [
        (None, {"fields": ["name", "scenario", "minutes"]}),
        (
            "Mediator",
            {
                "description": MODELS_NOTE,
                "fields": ["mediator", "mediator_model", "mediator_gap_seconds", "silence_seconds"],
            },
        ),
        (
            "Simulated parties",
            {
                "fields": [
                    "party_model",
                    "difficulty",
                    "pace_seconds",
                    "replace_after_seconds",
                    "disclose_simulated",
                ]
            },
        ),
        (
            "Consensus",
            {
                "description": "The rule-based judge reads packages and votes. Words need a model.",
                "fields": ["judge_model", "show_consensus"],
            },
        ),
        pool_section("pool_columns"),
    ]

    @admin.display(description="Columns that a table can have")
    def pool_columns(self, design: RoomDesign) -> str:
        return (
            example_table(pool_of(design.scenario.scenario)) if design.scenario_id else "Save it to see them."
        )

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "mediator":
            choices = [(name, name) for name in mediator_names()]
            return forms.ChoiceField(
                choices=choices, initial=db_field.default, widget=UnfoldAdminSelectWidget
            )
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    @admin.display(description="")
    def try_it(self, design: RoomDesign) -> str:
        url = reverse("admin:mediation_roomdesign_try_out", args=[design.pk])
        return format_html('<a class="parley-button" href="{}">Try it</a>', url)

    def try_out(self, request: HttpRequest, design: RoomDesign) -> HttpResponse:
        setup = design.freeze()
        if request.POST.get("party") not in setup.party_ids:
            return self.page(
                request, "try_room", design, parties=setup.scenario.parties, cap=TRIAL_BUDGET["max_cost"]
            )
        guest, ownership = ensure_guest(request), Ownership(request.user.pk, f"room-design:{design.pk}")
        Budget.objects.get_or_create(
            scope=ownership.scope, defaults={"owner_id": request.user.pk, **TRIAL_BUDGET}
        )
        occupant = lifecycle.Occupant(
            request.POST["party"], guest.pk, reverse("admin:mediation_room_changelist")
        )
        response = redirect(lifecycle.open_room(setup, ownership, [occupant]))
        remember_guest(response, guest)
        return response


@admin.register(Room)
class RoomAdmin(PagedAdmin):
    menu_icon = "groups"
    researchers_may = ("view", "change")
    list_display = ("__str__", "title", "opened_at", "status", "turn_count", "scope")
    list_filter = ("end_reason",)
    search_fields = ("title", "scope")
    view_on_site = False
    pages = {"live/": "live", "progress/": "progress", "command/": "command"}
    progress_template = "mediation/admin/room_live.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Room]:
        return super().get_queryset(request).defer("setup_document", "judgments")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Room | None = None) -> bool:
        """Any other room is part of somebody's data, and goes with that."""
        is_trial = obj is None or obj.scope.startswith(("playground/", "room-design:"))
        return is_trial and super().has_delete_permission(request, obj)

    def status(self, room: Room) -> str:
        return room.get_end_reason_display() or "Open"

    def delete_model(self, request: HttpRequest, obj: Room) -> None:
        erase_scope(obj.scope)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Room]) -> None:
        for scope in list(queryset.values_list("scope", flat=True)):
            erase_scope(scope)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        room = self.row(request, object_id)
        watched = self.watched(room, request)
        may_change = room.is_open and self.has_change_permission(request, room)
        return self.page(
            request, "room", room, max_length=MAX_MESSAGE_LENGTH, may_change=may_change, watched=watched
        )

    def live(self, request: HttpRequest, room: Room) -> HttpResponse:
        """For scripts: the part that changes, or nothing if `cursor` is still the latest."""
        if request.GET.get("cursor") == str(cursor_of(room.stream_id)):
            return HttpResponse(status=204)
        return HttpResponse(self.watched(room, request)["state"]["html"])

    def command(self, request: HttpRequest, room: Room) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        if not self.has_change_permission(request, room):
            raise PermissionDenied
        try:
            _act(room, request.user, request.POST)
        except Refused as refusal:
            messages.error(request, str(refusal))
        return redirect("admin:mediation_room_change", room.pk)

    def stage(self, room: Room) -> tuple[str, bool]:
        """The judge may still be reading a room that has ended."""
        return room.end_reason, room.is_open or bool(room.busy_roles)

    def progress_context(self, room: Room) -> dict[str, Any]:
        reading = reading_of(run_of(room, judgments_of(room)))
        talk = talk_of(room)
        table = talk.on_the_table
        return reading | {
            "table": table and talk.agenda.describe(table.package),
            "occupants": [
                (seat, table.votes.get(seat.party) if table else None) for seat in room.seats.all()
            ],
            "turns": reading["turns"][::-1] if room.is_open else reading["turns"],
        }


def _act(room: Room, researcher: Any, form: QueryDict) -> None:
    if "remove" in form:
        oversight.remove(room.pk, researcher, form.get("remove", ""))
    elif "close" in form:
        oversight.close(room.pk, researcher)
    elif minutes := form.get("minutes", "")[:4]:
        oversight.add_time(room.pk, researcher, int(minutes) if minutes.isdecimal() else 0)
    else:
        oversight.post_notice(room.pk, researcher, form.get("notice", ""))
