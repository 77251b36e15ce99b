from django.contrib import admin
from django.contrib.contenttypes.models import ContentType
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect


def view_on_site(request: HttpRequest, content_type_id: str, object_id: str) -> HttpResponse:
    """In place of the admin's own, which tells any staff the address of any row, such as a personal link."""
    if not content_type_id.isdecimal():
        raise Http404
    model = get_object_or_404(ContentType, pk=content_type_id).model_class()
    if model is None or not admin.site.is_registered(model):
        raise Http404
    model_admin = admin.site.get_model_admin(model)
    row = model_admin.get_object(request, object_id)
    if not (row and hasattr(row, "get_absolute_url") and model_admin.has_view_permission(request, row)):
        raise Http404
    return redirect(row.get_absolute_url())
