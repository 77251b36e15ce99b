from collections import Counter
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect

from parley.batches import actions
from parley.batches.models import Batch
from parley.events.models import Stream
from parley.paged_admin import PagedAdmin


class BatchAdmin(PagedAdmin):
    """A page includes "parley/admin/watched.html" with `watched(row)`, and posts `command` to `command/`."""

    pages = {"progress/": "progress", "command/": "command"}
    progress_template = "batches/progress.html"
    # As in "3 of 8 runs done".
    tasks_are = "runs done"

    def progress_context(self, batch: Any) -> dict[str, Any]:
        statuses = list(batch.tasks.values_list("status", flat=True))
        counts = Counter(statuses[:-1] if batch.ends_with_summary else statuses)
        return {"counts": counts, "size": counts.total(), "tasks_are": self.tasks_are}

    def done(self, batch: Batch) -> str:
        return "{counts[done]} of {size}".format(**BatchAdmin.progress_context(self, batch))

    def response_post_save_add(self, request: HttpRequest, obj: Batch) -> HttpResponse:
        return redirect(self.url_of(obj, "change"))

    response_post_save_change = response_post_save_add

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Names the batches alone, not each of their hundreds of tasks."""
        return (
            [f"{each}, with its results" for each in objs],
            {self.opts.verbose_name_plural: len(objs)},
            set(),
            [],
        )

    def command(self, request: HttpRequest, batch: Any) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        if not self.has_add_permission(request):
            raise PermissionDenied
        return self.carry_out(request, batch) or redirect(self.url_of(batch, "change"))

    def carry_out(self, request: HttpRequest, batch: Any, /) -> HttpResponse | None:
        if request.POST.get("command") == "cancel":
            actions.stop(self.model, batch.pk, f"Cancelled by {request.user}.")
        elif request.POST.get("command") == "resume":
            actions.resume(self.model, batch.pk)
        return None

    def delete_model(self, request: HttpRequest, obj: Batch) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        Stream.objects.filter(pk__in=list(queryset.values_list("stream", flat=True))).delete()
        queryset.delete()
