"""Checking a model in the admin: an estimate first, then progress, then the results."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from unfold import widgets

from parley.batches.admin import BatchAdmin
from parley.documents import DocumentError, read_json
from parley.llm import checks
from parley.llm.check_report import figures_of
from parley.llm.jobs import start_check
from parley.llm.models import LanguageModel, ModelCheck


class CheckForm(forms.ModelForm):
    language_model = forms.ModelChoiceField(
        LanguageModel.objects.all(), label="Model", widget=widgets.UnfoldAdminSelectWidget
    )
    roles = forms.MultipleChoiceField(
        choices=lambda: [(role, role) for role in settings.PARLEY_MODEL_CHECKS],
        initial=["assistant", "partner"],
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    )
    sample = forms.IntegerField(
        label="Cases for each role",
        min_value=1,
        max_value=checks.MAX_SAMPLE,
        initial=checks.DEFAULT_SAMPLE,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )
    dialogues = forms.FileField(
        required=False,
        widget=widgets.UnfoldAdminFileFieldWidget,
        help_text="Only for the judge: people's dialogues and their deals, in CaSiNo's JSON form.",
    )

    def clean(self) -> None:
        if self.errors:
            return
        roles, sample, upload = (self.cleaned_data[name] for name in ("roles", "sample", "dialogues"))
        try:
            document = read_json(upload.read(), upload.name) if upload else None
            self.instance.plan = checks.plan(roles, checks.Sampling(sample, dialogues=document))
        except (DocumentError, checks.CheckStopped) as error:
            raise forms.ValidationError(str(error)) from None
        self.instance.frozen_model = self.cleaned_data["language_model"].freeze().model_dump(mode="json")
        self.instance.scope = checks.CHECK_SCOPE


class ModelCheckAdmin(BatchAdmin):
    menu_icon = "fact_check"
    researchers_may = ("view", "add", "delete")
    form = CheckForm
    fieldsets = [
        (
            None,
            {
                "description": "Short cases with known answers. Saving only shows the cost.",
                "fields": ["language_model", "roles", "sample", "dialogues"],
            },
        )
    ]
    list_display = ("__str__", "status", "done", "created_at")
    tasks_are = "cases done"

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        context = {
            "title": "Check a model",
            "show_save_and_continue": False,
            "show_save_and_add_another": False,
        }
        return super().add_view(request, form_url, context)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        check = self.row(request, object_id)
        planned = checks.planned_in(check)
        return self.page(
            request,
            "check",
            check,
            watched=self.watched(check) if check.stream_id else None,
            estimate=checks.estimate(check.model, checks.still_to_do(check.model, planned)),
            figures=figures_of(checks.results_of(check.model, planned)),
        )

    def carry_out(self, request: HttpRequest, check: ModelCheck, /) -> HttpResponse | None:
        if request.POST.get("command") == "start":
            start_check(check.pk)
        return super().carry_out(request, check)
