"""Uploads and downloads."""

import tempfile
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from parley.commands import Refused
from parley.documents import MAX_YAML_BYTES, DocumentError
from studies.actions import copying
from studies.actions.drafting import add_items
from studies.actions.log import log_act
from studies.admin.pages.frame import render_page, whole_number
from studies.bundling import BUNDLED, bundled_file
from studies.design.files import write_study
from studies.exports import TABLES
from studies.exports.selection import Selection
from studies.exports.writing import write_zip
from studies.models import Study
from studies.sharing import share_materials
from studies.steps import KINDS
from studies.surveys.item_files import read_items


def import_study(request: Any) -> HttpResponse:
    if not request.user.has_perm("studies.add_study"):
        raise PermissionDenied
    if request.method == "POST":
        example = request.POST.get("example")
        try:
            content, name = (bundled_file(example), example) if example in BUNDLED else _upload(request)
            study = copying.import_study(content, name, request.user)
        except (Refused, DocumentError) as error:
            messages.error(request, str(error))
            return redirect(request.path)
        share_materials(study)
        messages.success(request, f'"{study}" is added as a draft.')
        return redirect("admin:study_design", study.pk)
    context = {"title": "Import a study", "opts": Study._meta, "examples": BUNDLED}
    return render(request, "studies/admin/import.html", admin.site.each_context(request) | context)


def import_items(request: Any, study: Study) -> HttpResponse:
    with_items = study.steps.filter(kind__in=[name for name, kind in KINDS.items() if kind.has_items])
    step = get_object_or_404(with_items, pk=whole_number(request.GET.get("step")))
    if request.method != "POST":
        return render_page(request, study, "items", "Import questions", {"step": step})
    items, ignored = read_items(*_upload(request))
    add_items(step, items)
    messages.success(request, f"Added to the step: {', '.join(item.name for item in items)}.")
    if ignored:
        messages.warning(
            request, f"These columns mean nothing to Parley, and were left out: {', '.join(ignored)}."
        )
    return redirect("admin:studies_step_change", step.pk)


def download_study(request: Any, study: Study) -> HttpResponse:
    response = HttpResponse(write_study(study), content_type="application/yaml; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{study.slug}.yaml") or ""
    return response


def export(request: Any, study: Study) -> Any:
    if request.method != "POST":
        people = study.participants
        counts = {
            "people": people.filter(is_test=False).count(),
            "tests": people.filter(is_test=True).count(),
        }
        return render_page(request, study, "export", "Export", {"tables": TABLES, **counts})
    selection = Selection(study, "include_test" in request.POST, "include_ids" in request.POST)
    if selection.include_ids:
        log_act(study, request.user, "exported_outside_ids")
    # The response closes it.
    archive = tempfile.TemporaryFile()  # noqa: SIM115
    write_zip(selection, archive)
    archive.seek(0)
    return FileResponse(archive, as_attachment=True, filename=f"{study.slug}.zip")


def _upload(request: Any) -> tuple[bytes, str]:
    file = request.FILES.get("file")
    if file is None:
        raise Refused("invalid", "Choose a file first.")
    # One byte past the limit is enough for a reader to refuse it.
    return file.read(MAX_YAML_BYTES + 1), file.name
