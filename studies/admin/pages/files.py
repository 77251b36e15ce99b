"""Uploads and downloads."""

from io import BytesIO
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import FileResponse, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from parley.commands import Refused
from parley.documents import MAX_YAML_BYTES, DocumentError
from parley.events.actions import live_page
from studies.actions import copying
from studies.actions.drafting import add_items
from studies.actions.exporting import start_export
from studies.actions.log import log_act
from studies.admin.frame import render_page, whole_number
from studies.bundling import BUNDLED, bundled_file
from studies.drafts.files import write_study
from studies.exports.formats import can_write_spss
from studies.exports.selection import Selection
from studies.exports.tables import installed_tables
from studies.exports.writing import write_zip
from studies.models import Export, Study
from studies.sharing import share_materials
from studies.step_kind import step_kinds
from studies.surveys.item_files import read_items
from studies.surveys.library import instruments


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
    with_items = study.steps.filter(kind__in=[name for name, kind in step_kinds().items() if kind.has_items])
    step = get_object_or_404(with_items, pk=whole_number(request.GET.get("step")))
    if request.method != "POST":
        return render_page(
            request, study, "items", "Add questions", {"step": step, "instruments": instruments()}
        )
    instrument = instruments().get(request.POST.get("instrument", ""))
    items, ignored = (instrument.questions(), []) if instrument else read_items(*_upload(request))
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
    if request.method == "POST":
        return _start_export(request, study)
    latest = Export.objects.filter(study=study).defer("archive").first()
    if "download" in request.GET:
        if not request.user.has_perm("studies.change_study"):
            raise PermissionDenied
        return _as_zip(study, get_object_or_404(Export, study=study, status="finished").archive)
    watched = latest and _watched(latest, request.path)
    if "progress" in request.GET:
        return JsonResponse(watched or {"state": {"status": "gone"}})
    counts = dict(study.participants.order_by().values_list("is_test").annotate(Count("pk")))
    context = {"tables": installed_tables(), "people": counts.get(False, 0), "tests": counts.get(True, 0)}
    return render_page(
        request, study, "export", "Export", context | {"watched": watched, "has_spss": can_write_spss()}
    )


def _start_export(request: Any, study: Study) -> HttpResponse:
    options = {name: name in request.POST for name in ("include_test", "include_ids")}
    if options["include_ids"]:
        log_act(study, request.user, "exported_outside_ids")
    if "in_background" in request.POST:
        start_export(study, **options)
        return redirect(request.path)
    # A script that posts here gets the zip as its answer.
    write_zip(Selection(study, options["include_test"], options["include_ids"]), archive := BytesIO())
    return _as_zip(study, archive.getvalue())


def _watched(latest: Export, url: str) -> dict[str, Any]:
    def state() -> dict[str, Any]:
        latest.refresh_from_db(fields=["status", "percent"])
        return {
            "status": latest.status,
            "is_live": latest.status == "running",
            "html": render_to_string("studies/admin/export_progress.html", {"export": latest}),
        }

    return live_page(latest.stream_id, f"{url}?progress", state, is_watched=True)


def _as_zip(study: Study, archive: bytes | memoryview) -> Any:
    return FileResponse(BytesIO(archive), as_attachment=True, filename=f"{study.slug}.zip")


def _upload(request: Any) -> tuple[bytes, str]:
    file = request.FILES.get("file")
    if file is None:
        raise Refused("invalid", "Choose a file first.")
    # One byte past the limit is enough for a reader to refuse it.
    return file.read(MAX_YAML_BYTES + 1), file.name
