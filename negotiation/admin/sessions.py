import json
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from negotiation.models import Session
from negotiation.timeline import timeline
from parley.paged_admin import PagedAdmin
from parley.people.owned_admin import RecordAdmin


@admin.register(Session)
class SessionAdmin(RecordAdmin, PagedAdmin):
    menu_icon = "forum"
    list_display = ("__str__", "status", "move_count", "started_at", "departures", "scope")
    list_filter = ("status",)
    search_fields = ("title", "scope")
    pages = {"progress/": "progress"}
    progress_template = "negotiation/admin/session_progress.html"

    def departures(self, session: Session) -> str:
        return ", ".join(session.flags)

    def progress_context(self, row: Session) -> dict[str, Any]:
        return {"entries": timeline(row)}

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        session = self.row(request, object_id)
        setup = json.dumps(session.frozen_setup, indent=2, ensure_ascii=False)
        return self.page(request, "session", session, watched=self.watched(session), setup=setup)
