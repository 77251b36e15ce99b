"""What the admin's own pages share."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header

from parley.people.owned_admin import OwnedAdmin


class PagedAdmin(OwnedAdmin):
    """`pages` maps a path below a row to the name of a method, which gets the request and the row."""

    pages: dict[str, str] = {}

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                f"<str:pk>/{route}",
                self.admin_site.admin_view(self._for_a_row(getattr(self, name))),
                name=f"mediation_{self.opts.model_name}_{name}",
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
        return TemplateResponse(request, f"mediation/admin/{template}.html", {**shared, **context})

    def _for_a_row(self, method: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        def view(request: HttpRequest, pk: str, **arguments: Any) -> HttpResponse:
            return method(request, self.row(request, pk), **arguments)

        return view


def download(content: str | bytes, name: str, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})
