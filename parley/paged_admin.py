"""An admin whose rows have pages of their own."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.http import content_disposition_header

from parley.events.actions import live_page
from parley.people.owned_admin import OwnedAdmin


class PagedAdmin(OwnedAdmin):
    """`pages` maps a path below a row to the name of a method, which gets the request and the row."""

    pages: dict[str, str] = {}
    pk_type = "str"
    # For rows with a stream and a status, whose `pages` has "progress".
    progress_template: str
    progress_context: Callable[..., dict[str, Any]]

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                f"<{self.pk_type}:pk>/{route}",
                self.admin_site.admin_view(self._for_a_row(getattr(self, name))),
                name=f"{self.opts.app_label}_{self.opts.model_name}_{name}",
            )
            for route, name in self.pages.items()
        ]
        return [*own, *super().get_urls()]

    def row(self, request: HttpRequest, pk: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (row := self.get_object(request, pk)) is None:
            raise Http404
        return row

    def page(self, request: HttpRequest, template: str, row: Any, **context: Any) -> HttpResponse:
        shared = {**self.admin_site.each_context(request), "opts": self.opts, "original": row, "title": row}
        return TemplateResponse(
            request, f"{self.opts.app_label}/admin/{template}.html", {**shared, **context}
        )

    def url_of(self, row: Any, name: str) -> str:
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_{name}", args=[row.pk])

    def stage(self, row: Any) -> tuple[str, bool]:
        """A word at whose change the page reloads, and whether anything may still happen."""
        return row.status, row.status == "running"

    def watched(self, row: Any, request: HttpRequest | None = None) -> dict[str, Any]:
        """For "parley/admin/watched.html", which shows `progress_template` anew after each event."""

        def state() -> dict[str, Any]:
            row.refresh_from_db()
            status, is_live = self.stage(row)
            context = {"original": row, **self.progress_context(row)}
            return {
                "status": status,
                "is_live": is_live,
                "html": render_to_string(self.progress_template, context, request),
            }

        return live_page(row.stream_id, self.url_of(row, "progress"), state, is_watched=True)

    def progress(self, request: HttpRequest, row: Any) -> HttpResponse:
        return JsonResponse(self.watched(row, request) if row.stream_id else {})

    def _for_a_row(self, method: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        def view(request: HttpRequest, pk: str, **arguments: Any) -> HttpResponse:
            return method(request, self.row(request, str(pk)), **arguments)

        return view


def download(content: str | bytes, name: str, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})
