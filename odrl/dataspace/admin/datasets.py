from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.utils.html import format_html_join

from odrl.dataspace.actions.beginning import request_dataset
from odrl.dataspace.actions.datasets import set_policies
from odrl.dataspace.catalogue import audience_of
from odrl.dataspace.models import Dataset, Partner
from odrl.desk.upload_form import PolicyField
from odrl.policies.model import Document, PolicyError
from odrl.policies.reader import read_policy
from odrl.policies.sentences import describe_policy
from parley.commands import Refused
from parley.paged_admin import PagedAdmin


class DatasetForm(forms.ModelForm[Dataset]):
    opening_file = PolicyField(label="Opening", help_text="An ODRL policy as JSON-LD. The partner sees it.")
    hard_file = PolicyField(
        label="Hard policy", help_text="What you may never sign away. No partner sees it."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("opening_file", "hard_file") if self.instance.pk else ():
            self.fields[name].required = False
            self.fields[name].label = f"New {str(self.fields[name].label).lower()}"

    def clean(self) -> dict[str, Any] | None:
        given, dataset = self.cleaned_data, self.instance
        if not self.errors:
            dataset.uid, dataset.provider = given["uid"], given["provider"]
            try:
                set_policies(dataset, given["opening_file"], given["hard_file"])
            except PolicyError as error:
                raise forms.ValidationError(f"These policies cannot be used: {error}") from None
        return super().clean()


@admin.register(Dataset)
class DatasetAdmin(PagedAdmin):
    menu_icon = "database"
    form = DatasetForm
    list_display = ("__str__", "source", "decider", "is_open")
    search_fields = ("uid", "title")
    readonly_fields = ("opening_terms", "hard_terms", "seen_by")
    radio_fields = {"decider": admin.VERTICAL}
    change_form_outer_before_template = "dataspace/admin/dataset_request.html"
    pages = {"request/": "request"}
    pk_type = "int"

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        policies = (
            ["opening_terms", "opening_file", "hard_terms", "hard_file"]
            if obj
            else ["opening_file", "hard_file"]
        )
        seen_by = ["seen_by"] if obj and not obj.provider_id else []
        return [
            (None, {"fields": ["uid", "title", "provider", "is_open", *seen_by]}),
            ("Policies", {"fields": policies, "description": "A change reaches new negotiations only."}),
            ("Negotiating", {"fields": ["decider", "rounds"]}),
        ]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        own = (
            Partner.objects.all()
            if request.user.is_superuser
            else Partner.objects.filter(stewards=request.user.pk)
        )
        return super().formfield_for_foreignkey(db_field, request, queryset=own, **kwargs)

    @admin.display(description="provider", ordering="provider")
    def source(self, dataset: Dataset) -> str:
        return str(dataset.provider or "We offer it")

    @admin.display(description="Opening")
    def opening_terms(self, dataset: Dataset) -> str:
        return _sentences(dataset.opening)

    @admin.display(description="Hard policy")
    def hard_terms(self, dataset: Dataset) -> str:
        return _sentences(dataset.hard_policy)

    @admin.display(description="In the catalogue of")
    def seen_by(self, dataset: Dataset) -> str:
        nobody = "No partner. The owner must be a partner's steward, and the hard policy must allow it."
        return ", ".join(audience_of(dataset)) or nobody

    def request(self, request: HttpRequest, dataset: Dataset) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        if not self.has_change_permission(request, dataset):
            raise PermissionDenied
        try:
            negotiation = request_dataset(dataset, settings.BASE_URL or request.build_absolute_uri("/"))
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect(self.url_of(dataset, "change"))
        return redirect("admin:dataspace_negotiation_change", negotiation.pk)


def _sentences(policy: Document) -> str:
    return format_html_join(
        "", '<p class="parley-words">{}</p>', ([line] for line in describe_policy(read_policy(policy)))
    )
