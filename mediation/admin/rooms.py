from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminSelectWidget

from mediation.admin.experiments import MODELS_NOTE, RoleModelsAdmin
from mediation.admin.pages import PagedAdmin
from mediation.admin.reading import reading_of
from mediation.catalogue import mediator_names
from mediation.models import Room, RoomDesign
from mediation.rooms import lifecycle, oversight
from mediation.rooms.record import judgments_of, run_of, talk_of
from mediation.rooms.setup import MAX_MESSAGE_LENGTH
from parley.commands import Refused
from parley.events.actions import cursor_of
from parley.llm.models import Budget
from parley.people.guests import ensure_guest, remember_guest
from parley.people.models import Ownership
from parley.people.scopes import erase_scope

TRIAL_BUDGET = {"max_cost": 5, "max_tokens": 5_000_000}


@admin.register(RoomDesign)
class RoomDesignAdmin(RoleModelsAdmin):
    menu_icon = "design_services"
    list_display = ("name", "scenario", "mediator", "minutes", "try_it")
    search_fields = ("name",)
    save_as = True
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
    ]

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
    pages = {"live/": "live", "command/": "command"}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Room]:
        return super().get_queryset(request).defer("setup_document", "judgments")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def status(self, room: Room) -> str:
        return room.get_end_reason_display() or "Open"

    def delete_model(self, request: HttpRequest, obj: Room) -> None:
        erase_scope(obj.scope)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Room]) -> None:
        for scope in list(queryset.values_list("scope", flat=True)):
            erase_scope(scope)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        room = self.row(request, object_id)
        return self.page(request, "room", room, max_length=MAX_MESSAGE_LENGTH, **self._watched(request, room))

    def live(self, request: HttpRequest, room: Room) -> HttpResponse:
        if request.GET.get("cursor") == str(cursor_of(room.stream_id)):
            return HttpResponse(status=204)
        if not room.is_open and request.GET.get("open"):
            return HttpResponse(headers={"HX-Refresh": "true"})
        return render(
            request, "mediation/admin/room_live.html", {"original": room, **self._watched(request, room)}
        )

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

    def _watched(self, request: HttpRequest, room: Room) -> dict[str, Any]:
        cursor = cursor_of(room.stream_id)
        room.refresh_from_db()
        reading = reading_of(run_of(room, judgments_of(room)))
        talk = talk_of(room)
        table = talk.on_the_table
        return reading | {
            "cursor": cursor,
            "is_changing": room.is_open or bool(room.busy_roles),
            "may_change": room.is_open and self.has_change_permission(request, room),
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
