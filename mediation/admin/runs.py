from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from mediation import archive
from mediation.admin.reading import reading_of
from mediation.errors import InputError
from mediation.experiments import actions
from mediation.models import StoredRun, StoredScenario
from mediation.runs.files import read_runs, run_as_json
from parley.documents import DocumentError
from parley.paged_admin import PagedAdmin, download
from parley.people.models import Ownership

MAX_UPLOAD_BYTES = 20_000_000


class ImportForm(forms.Form):
    file = forms.FileField(
        widget=UnfoldAdminFileFieldWidget,
        help_text="A run's file, CaSiNo's JSON, or a CSV with the columns speaker and text.",
    )
    topics = forms.CharField(
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 4}),
        help_text="For a CSV: what the talk is about, one topic a line.",
    )
    scenario = forms.ModelChoiceField(
        StoredScenario.objects.none(),
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text="For a CSV, in place of topics: the scenario that the speakers played.",
    )

    def clean(self) -> None:
        if self.errors:
            return
        upload, played = self.cleaned_data["file"], self.cleaned_data["scenario"]
        topics = [line.strip() for line in self.cleaned_data["topics"].splitlines() if line.strip()]
        try:
            if upload.size > MAX_UPLOAD_BYTES:
                raise InputError(
                    f"{upload.name}: it is over the limit of {MAX_UPLOAD_BYTES:,} bytes. Split it."
                )
            self.runs = read_runs(upload.read(), upload.name, topics, played.scenario if played else None)
        except (InputError, DocumentError) as error:
            raise forms.ValidationError(str(error)) from None


@admin.register(StoredRun)
class RunAdmin(PagedAdmin):
    menu_icon = "forum"
    researchers_may = ("view", "add", "delete")
    list_display = ("__str__", "arm", "difficulty", "seed", "status", "turns", "agreement", "judges")
    list_filter = ("source", "arm", "difficulty", "status", "agreement")
    search_fields = ("title", "experiment__name", "scope")
    ordering = ("-pk",)
    actions = ("judge_selected",)
    pages = {"run.json": "file", "draft/": "draft"}

    def get_queryset(self, request: HttpRequest) -> QuerySet[StoredRun]:
        return super().get_queryset(request).defer("record")

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "trials__experiment" or super().lookup_allowed(lookup, value, request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_experiment_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("mediation.add_experiment")

    def judges(self, stored: StoredRun) -> str:
        return ", ".join(stored.observations) or "–"

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
        scenarios = self.admin_site.get_model_admin(StoredScenario).get_queryset(request)
        form.fields["scenario"].queryset = scenarios  # type: ignore[attr-defined]
        if not form.is_valid():
            return self.page(request, "import", None, form=form, title="Import conversations")
        rows = archive.store_runs(form.runs, Ownership(request.user.pk))
        if len(rows) == 1:
            return redirect("admin:mediation_storedrun_change", rows[0].pk)
        messages.success(request, f"Imported {len(rows)} conversations. Select them to have them judged.")
        return redirect("admin:mediation_storedrun_changelist")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        stored = self.row(request, object_id)
        may_draft = self.has_experiment_permission(request) and stored.status == "complete"
        return self.page(
            request,
            "run",
            stored,
            may_draft=may_draft,
            may_fork=may_draft and stored.source == "simulation",
            **reading_of(stored.read(), request.GET.get("judge")),
        )

    def file(self, request: HttpRequest, stored: StoredRun) -> HttpResponse:
        return download(run_as_json(stored.read()), f"run-{stored.pk}.json", "application/json")

    def draft(self, request: HttpRequest, stored: StoredRun) -> HttpResponse:
        """Design a fork at the posted turn, or with no turn, a judging."""
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        if not self.has_experiment_permission(request):
            raise PermissionDenied
        turn = request.POST.get("turn", "")[:9]
        try:
            if turn.isdecimal():
                experiment = actions.draft_fork(stored, int(turn), request.user.pk)
            else:
                experiment = actions.draft_judging([stored.pk], request.user.pk)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("admin:mediation_storedrun_change", stored.pk)
        return redirect("admin:mediation_experiment_edit", experiment.pk)

    @admin.action(description="Have a judge read the selected runs", permissions=["experiment"])
    def judge_selected(self, request: HttpRequest, runs: QuerySet[StoredRun]) -> HttpResponse | None:
        try:
            experiment = actions.draft_judging(list(runs.values_list("pk", flat=True)), request.user.pk)
        except InputError as error:
            messages.error(request, str(error))
            return None
        return redirect("admin:mediation_experiment_edit", experiment.pk)
