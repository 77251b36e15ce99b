from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.widgets import (
    UnfoldAdminCheckboxSelectMultipleWidget,
    UnfoldAdminDecimalFieldWidget,
    UnfoldAdminIntegerFieldWidget,
)

from mediation.admin.report import ReportPages
from mediation.catalogue import mediator_names
from mediation.comparison.report import CONTROLS
from mediation.errors import InputError
from mediation.experiments import actions
from mediation.experiments.estimate import estimate
from mediation.experiments.plan import Plan, plan_of
from mediation.models import Experiment, Trial
from mediation.parties import DIFFICULTIES
from parley.batches.admin import BatchAdmin
from parley.llm.models import Budget, LanguageModel, LLMCall
from parley.paged_admin import PagedAdmin
from parley.people.scopes import within

FAILURES_SHOWN = 10
MODELS_NOTE = "A role with no model is rule-based: free, seeded, and fit for pilots only."
BUDGET = ("Budget", {"fields": [("max_cost", "max_tokens"), "runs_at_once"]})
FIELDSETS: dict[str, Any] = {
    Experiment.Kind.COMPARISON: [
        (None, {"fields": ["name", "scenarios", ("difficulties", "mediators"), ("repeats", "first_seed")]}),
        (
            "Models",
            {
                "description": MODELS_NOTE,
                "fields": ["party_model", "mediator_model", "judge_model", "few_calls"],
            },
        ),
        BUDGET,
        ("Length", {"fields": [("max_turns", "num_thoughts")]}),
    ],
    Experiment.Kind.FORK: [
        (None, {"fields": ["name", ("repeats", "first_seed")]}),
        ("Models", {"description": MODELS_NOTE, "fields": ["party_model", "judge_model", "few_calls"]}),
        BUDGET,
    ],
    Experiment.Kind.JUDGING: [(None, {"fields": ["name", "judge_model", "few_calls"]}), BUDGET],
}


class RoleModelsAdmin(PagedAdmin):
    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_foreignkey(db_field, request, **kwargs)
        if db_field.related_model is LanguageModel:
            field.empty_label = "Rule-based"
        return field


class CapsForm(forms.ModelForm[Experiment]):
    class Meta:
        model = Experiment
        fields = ("max_cost", "max_tokens")
        widgets = {"max_cost": UnfoldAdminDecimalFieldWidget, "max_tokens": UnfoldAdminIntegerFieldWidget}


@admin.register(Experiment)
class ExperimentAdmin(ReportPages, BatchAdmin, RoleModelsAdmin):
    menu_icon = "science"
    list_display = ("name", "kind", "status", "done", "created_at")
    list_filter = ("status", "kind")
    search_fields = ("name",)
    ordering = ("-pk",)
    pages = {**ReportPages.pages, **BatchAdmin.pages, "edit/": "edit"}
    progress_template = "mediation/admin/progress.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Experiment]:
        return super().get_queryset(request).defer("plan")

    def get_fieldsets(self, request: HttpRequest, obj: Experiment | None = None) -> Any:
        return FIELDSETS[obj.kind if obj else Experiment.Kind.COMPARISON]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        names = {"difficulties": list(DIFFICULTIES), "mediators": mediator_names()}.get(db_field.name)
        if names:
            choices = [(name, name) for name in names]
            return forms.MultipleChoiceField(choices=choices, widget=UnfoldAdminCheckboxSelectMultipleWidget)
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "scenarios":
            field.widget = UnfoldAdminCheckboxSelectMultipleWidget(choices=field.choices)
            field.help_text = ""
        return field

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"difficulties": ["medium"], "mediators": ["none", "placebo", "generic", "social"]}

    def save_model(self, request: HttpRequest, obj: Experiment, form: Any, change: bool) -> None:
        # It may have been started in another tab since this request read it.
        drafts = Experiment.objects.select_for_update().filter(pk=obj.pk, status=Experiment.Status.DRAFT)
        if change and not drafts.exists():
            raise PermissionDenied
        super().save_model(request, obj, form, change)

    def edit(self, request: HttpRequest, experiment: Experiment) -> HttpResponse:
        if experiment.status != Experiment.Status.DRAFT:
            messages.warning(request, "It has started, so its design is fixed. Make a copy to change it.")
            return redirect("admin:mediation_experiment_change", experiment.pk)
        return super().change_view(request, str(experiment.pk))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        experiment = self.row(request, object_id)
        watched = self.watched(experiment) if experiment.stream_id else None
        context = {"may_change": self.has_add_permission(request), "watched": watched}
        try:
            plan = plan_of(experiment)
        except InputError as error:
            return self.page(request, "experiment", experiment, problem=str(error), **context)
        lines = estimate(plan)
        return self.page(
            request,
            "experiment",
            experiment,
            plan=plan,
            lines=lines,
            warning=_warning(experiment, plan, lines[-1]),
            caps=CapsForm(instance=experiment),
            has_work_left=experiment.trials.exclude(status=Trial.Status.DONE).exists(),
            **context,
        )

    def progress_context(self, batch: Experiment) -> dict[str, Any]:
        trials = batch.trials.select_related("run").defer("run__record", "run__observations")
        calls = LLMCall.objects.filter(within(batch.scope)).exclude(status=LLMCall.Status.OVER_BUDGET)
        return super().progress_context(batch) | {
            "running": trials.filter(status=Trial.Status.RUNNING),
            "failed": trials.filter(status=Trial.Status.FAILED)[:FAILURES_SHOWN],
            "budget": Budget.objects.filter(scope=batch.scope).first(),
            "calls": calls.count(),
        }

    def carry_out(self, request: HttpRequest, experiment: Experiment, /) -> HttpResponse | None:
        try:
            match request.POST.get("command"):
                case "start":
                    actions.start(experiment.pk, request.POST.get("digest"))
                case "cancel":
                    return super().carry_out(request, experiment)
                case "resume":
                    if not (caps := CapsForm(request.POST)).is_valid():
                        raise InputError("Give the caps as numbers of 0 or more, with at most two decimals.")
                    actions.resume(experiment.pk, **caps.cleaned_data)
                case "copy":
                    copy = actions.draft_copy(experiment.pk, request.user.pk)
                    return redirect("admin:mediation_experiment_edit", copy.pk)
        except InputError as error:
            messages.error(request, str(error))
        return None


def _warning(experiment: Experiment, plan: Plan, total: Any) -> str:
    if total.cost is None and experiment.max_tokens is None:
        return "A model has no known price, so no call will be made until you set a token cap."
    if (total.cost or 0) > experiment.max_cost or total.tokens > (experiment.max_tokens or total.tokens):
        return (
            "The estimate is above the cap. The experiment will stop at the cap, and you can then raise it."
        )
    if plan.mediators and not plan.forked and not {*CONTROLS} & {*plan.mediators}:
        return 'With neither "none" nor "placebo", the report cannot tell whether any mediator helps.'
    return ""
