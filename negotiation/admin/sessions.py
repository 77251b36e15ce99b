import json
from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from negotiation.models import Session
from negotiation.timeline import timeline
from parley.people.owned_admin import RecordAdmin

REFRESH_SECONDS = "5"


@admin.register(Session)
class SessionAdmin(RecordAdmin):
    menu_icon = "forum"
    list_display = ("__str__", "status", "move_count", "started_at", "departures", "scope")
    list_filter = ("status",)
    search_fields = ("title", "scope")

    def departures(self, session: Session) -> str:
        return ", ".join(session.flags)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        session = self.get_object(request, object_id)
        if session is None or not self.has_view_permission(request, session):
            raise Http404
        context = {
            **self.admin_site.each_context(request),
            "title": str(session),
            "opts": self.opts,
            "session": session,
            "entries": timeline(session),
            "setup": json.dumps(session.frozen_setup, indent=2, ensure_ascii=False),
        }
        headers = {"Refresh": REFRESH_SECONDS} if session.is_running else None
        return TemplateResponse(request, "negotiation/admin/session.html", context, headers=headers)
