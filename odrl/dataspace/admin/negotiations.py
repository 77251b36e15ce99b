from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect

from odrl.dataspace import reports
from odrl.dataspace.actions import stewarding
from odrl.dataspace.actions.sending import terms_on_the_table
from odrl.dataspace.models import Decider, Negotiation
from odrl.dataspace.protocol.states import State
from parley.commands import Refused
from parley.paged_admin import PagedAdmin, download
from parley.people.guests import ensure_guest, remember_guest
from parley.people.scopes import erase_scope
from parley.text import storable


@admin.register(Negotiation)
class NegotiationAdmin(PagedAdmin):
    menu_icon = "contract"
    researchers_may = ("view", "change", "delete")
    list_display = ("target", "partner", "role", "state", "waits_for", "started_at")
    list_filter = ("state", "role")
    list_select_related = ("partner", "session")
    search_fields = ("target", "partner__uid", "agreement_id")
    actions = None
    pages = {"progress/": "progress", "command/": "command", "agreement.json": "agreement"}
    pk_type = "uuid"
    progress_template = "dataspace/admin/negotiation_progress.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and (obj is None or obj.is_over)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return (
            [f"{each}, with its messages and any agreement" for each in objs],
            {"negotiations": len(objs)},
            set(),
            [],
        )

    def delete_model(self, request: HttpRequest, obj: Negotiation) -> None:
        erase_scope(obj.scope)

    def waits_for(self, negotiation: Negotiation) -> str:
        session = negotiation.session
        if negotiation.is_over:
            return ""
        if negotiation.awaits_approval:
            return "Your approval"
        if session.is_running and session.role_to_move == negotiation.role:
            return "You, at the desk" if negotiation.decider == Decider.PERSON else "Bambon"
        return "The partner"

    def stage(self, row: Negotiation) -> tuple[str, bool]:
        is_live = not row.is_over or row.may_fall_back
        has_desk = row.decider == Decider.PERSON and row.session.is_running
        return f"{row.is_over} {is_live} {row.awaits_approval} {has_desk} {bool(row.ending)}", is_live

    def progress_context(self, row: Negotiation) -> dict[str, Any]:
        return {
            "entries": list(reports.entries(row)),
            "waits_for": self.waits_for(row),
            "obstacles": reports.obstacles(row) if row.state == State.TERMINATED else [],
        }

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        row = self.row(request, object_id)
        watched = self.watched(row)
        has_deal = row.awaits_approval or row.state == State.FINALIZED
        return self.page(
            request,
            "negotiation",
            row,
            watched=watched,
            deal=reports.in_words(row.terms.read(terms_on_the_table(row))) if has_deal else [],
            may_command=self.has_change_permission(request, row)
            and not (row.is_over or row.ending or row.is_committed),
            may_delete=self.has_delete_permission(request, row),
        )

    def command(self, request: HttpRequest, negotiation: Negotiation) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        if not self.has_change_permission(request, negotiation):
            raise PermissionDenied
        try:
            match request.POST.get("command"):
                case "approve":
                    stewarding.approve(negotiation.pk, request.user.get_username())
                case "terminate":
                    stewarding.terminate(negotiation.pk, storable(request.POST.get("reason", "")))
                case "desk":
                    stewarding.take_seat(negotiation.pk, guest := ensure_guest(request))
                    remember_guest(response := redirect(negotiation.session), guest)
                    return response
        except Refused as refusal:
            messages.error(request, str(refusal))
        return redirect(self.url_of(negotiation, "change"))

    def agreement(self, request: HttpRequest, negotiation: Negotiation) -> HttpResponse:
        if negotiation.state != State.FINALIZED:
            raise Http404
        return download(reports.agreement_file(negotiation), "agreement.json", "application/ld+json")
