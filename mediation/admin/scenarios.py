from typing import Any

import yaml
from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldAdminTextareaWidget

from mediation.models import StoredScenario
from mediation.reading import read_document
from mediation.scenarios import Scenario
from mediation.scenarios.packages import acceptable_points
from parley.documents import MAX_YAML_BYTES, DocumentError, parse
from parley.paged_admin import PagedAdmin, download

EXAMPLE = """\
slug: office_move
title: Two teams move office
background: The lease ends in June, and both teams must sign the plan.
topics:
  - id: floor
    name: Floor
    options: {top: the top floor, ground: the ground floor}
  - id: date
    name: Date
    options: {may: in May, june: in June}
parties:
  - id: design
    name: Design
    role: What everyone knows of this party.
    brief: You need daylight.
    points: {floor: {top: 8, ground: 0}, date: {may: 2, june: 0}}
    walk_away: 2
  - id: sales
    name: Sales
    brief: May is your busiest month.
    points: {floor: {top: 0, ground: 4}, date: {may: 0, june: 6}}
    walk_away: 2
"""


def as_yaml(scenario: Scenario) -> str:
    document = {"version": scenario.version, **scenario.model_dump(exclude_defaults=True)}
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=66)


class ScenarioForm(forms.ModelForm[StoredScenario]):
    text = forms.CharField(
        label="Scenario",
        required=False,
        initial=EXAMPLE,
        widget=UnfoldAdminTextareaWidget(
            {"rows": 28, "style": "font-family: monospace", "spellcheck": "false"}
        ),
        help_text="YAML or JSON. Experiments and rooms that have started keep their own copy.",
    )
    file = forms.FileField(
        label="Or a file",
        required=False,
        widget=UnfoldAdminFileFieldWidget,
        help_text="It replaces the text.",
    )

    class Meta:
        model = StoredScenario
        fields = ("text", "file")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["text"] = as_yaml(self.instance.scenario)

    def clean(self) -> None:
        if self.errors:
            return
        upload, text = self.cleaned_data["file"], self.cleaned_data["text"]
        name = upload.name if upload else "scenario.json" if text.startswith('{"') else "scenario.yaml"
        try:
            if upload and upload.size > MAX_YAML_BYTES:
                raise DocumentError(f"{name}: it is larger than the limit of {MAX_YAML_BYTES:,} bytes.")
            scenario = parse(Scenario, read_document(upload.read() if upload else text, name), name)
        except DocumentError as error:
            raise forms.ValidationError(str(error)) from None
        for field, value in StoredScenario.fields_from(scenario).items():
            setattr(self.instance, field, value)


@admin.register(StoredScenario)
class ScenarioAdmin(PagedAdmin):
    menu_icon = "description"
    offered_to_all = Q(is_bundled=True)
    form = ScenarioForm
    fields = ("text", "file")
    list_display = ("title", "slug", "parties", "topics", "is_bundled")
    search_fields = ("title", "slug")
    pages = {"edit/": "edit", "scenario.yaml": "file"}

    def parties(self, row: StoredScenario) -> int:
        return len(row.scenario.parties)

    def topics(self, row: StoredScenario) -> int:
        return len(row.scenario.topics)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.is_bundled)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and obj.is_bundled)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        if "copy" not in request.GET:
            return {}
        scenario = self.row(request, request.GET["copy"]).scenario
        changes = {"slug": f"{scenario.slug[:55]}_copy", "title": f"{scenario.title[:190]} (copy)"}
        return {"text": as_yaml(scenario.model_copy(update=changes))}

    def response_post_save_add(self, request: HttpRequest, obj: StoredScenario) -> HttpResponse:
        return redirect("admin:mediation_storedscenario_change", obj.pk)

    response_post_save_change = response_post_save_add

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        row = self.row(request, object_id)
        scenario = row.scenario
        options = [
            (topic, label, [party.points[topic.id][option] for party in scenario.parties])
            for topic in scenario.topics
            for option, label in topic.options.items()
        ]
        return self.page(
            request,
            "scenario",
            row,
            scenario=scenario,
            options=options,
            acceptable=len(acceptable_points(scenario)),
            may_change=self.has_change_permission(request, row),
        )

    def edit(self, request: HttpRequest, row: StoredScenario) -> HttpResponse:
        if not self.has_change_permission(request, row):
            return redirect(f"{reverse('admin:mediation_storedscenario_add')}?copy={row.pk}")
        return super().change_view(request, str(row.pk))

    def file(self, request: HttpRequest, row: StoredScenario) -> HttpResponse:
        return download(as_yaml(row.scenario), f"{row.slug}.yaml", "application/yaml; charset=utf-8")
