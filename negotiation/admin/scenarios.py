from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Field, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from negotiation.actions.scenarios import create_scenario, free_slug
from negotiation.admin.scenario_forms import PointsField, RolesForm, TermsField, UploadForm
from negotiation.domains import domain_for
from negotiation.domains.base import Feature
from negotiation.frontier_chart import frontier_chart
from negotiation.importing.found import Found
from negotiation.models import Scenario
from negotiation.models.design import SIDES
from parley.people.owned_admin import OwnedAdmin

# Where an upload waits while the researcher picks two of its profiles.
WAITING_UPLOAD = "scenario_upload"


@admin.register(Scenario)
class ScenarioAdmin(OwnedAdmin):
    menu_icon = "description"
    offered_to_all = Q(owner=None)
    list_display = ("title", "roles", "domain", "in_playground", "is_bundled")
    list_filter = ("domain", "in_playground")
    search_fields = ("title",)
    readonly_fields = ("frontier", "try_it")
    list_before_template = "negotiation/admin/scenario_sources.html"
    actions = ["copy"]

    def get_fieldsets(self, request: HttpRequest, obj: Scenario | None = None) -> list[Any]:
        is_additive = obj is None or obj.domain == "additive"
        roles = [
            (
                f"{side.title()} role",
                {"fields": [f"{side}_name", f"{side}_brief", (f"{side}_reserved_value", f"{side}_discount")]},
            )
            for side in SIDES
        ]
        return [
            (None, {"fields": ["title", "summary", "story", "in_playground", *(["try_it"] if obj else [])]}),
            *roles,
            *([("Issues", {"fields": ["terms"]})] if is_additive else []),
            ("Outcomes", {"fields": ["apply_discount", *(["frontier"] if obj else [])]}),
        ]

    def formfield_for_dbfield(self, db_field: Field[Any, Any], request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "terms":
            return TermsField(label="Issues and options")
        if db_field.name.endswith("_reserved_value"):
            return PointsField(label="Reserved value", initial=0, help_text="The points for no deal.")
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name.endswith(("story", "brief")):
            field.widget.attrs["rows"] = 5
        return field

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # It would come back at the next start. It can be taken out of the playground instead.
        return super().has_delete_permission(request, obj) and not (obj and obj.is_bundled)

    def save_model(self, request: HttpRequest, obj: Scenario, form: Any, change: bool) -> None:
        obj.slug = obj.slug or free_slug(obj.title)
        super().save_model(request, obj, form, change)
        if obj.domain == "additive" and Feature.LISTABLE not in domain_for(obj.freeze()).features:
            messages.warning(
                request, "It has too many outcomes for NegMAS. Only an LLM or a person can play it."
            )

    def roles(self, scenario: Scenario) -> str:
        return f"{scenario.first_name} and {scenario.second_name}"

    def try_it(self, scenario: Scenario) -> str:
        link = '<a class="parley-button" href="{}?scenario={}">Play it</a>'
        return format_html(link, reverse("playground"), scenario.slug)

    @admin.display(description="Pareto frontier")
    def frontier(self, scenario: Scenario) -> str:
        # After a refused edit, the object holds what was typed.
        saved = Scenario.objects.get(pk=scenario.pk)
        chart = frontier_chart(domain_for(saved.freeze()))
        return render_to_string("negotiation/admin/frontier.html", {"chart": chart})

    @admin.action(description="Copy, to make your own version", permissions=["add"])
    def copy(self, request: HttpRequest, scenarios: Any) -> None:
        for scenario in list(scenarios):
            spec = scenario.freeze().model_copy(update={"title": f"{scenario.title[:190]} (copy)"})
            create_scenario(spec, request.user.pk, in_playground=False)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        sources = settings.PARLEY_SCENARIO_SOURCES if self.has_add_permission(request) else []
        return super().changelist_view(request, {"sources": sources, **(extra_context or {})})

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.import_view)
        return [path("import/", view, name="negotiation_scenario_import"), *super().get_urls()]

    def import_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form: UploadForm | RolesForm = UploadForm()
        if "first" in request.POST and WAITING_UPLOAD in request.session:
            form = RolesForm(Found.model_validate(request.session[WAITING_UPLOAD]), request.POST)
        elif request.method == "POST":
            form = UploadForm(request.POST, request.FILES)
            if form.is_valid():
                form = self._roles_form(request, form.cleaned_data["file"])
        if isinstance(form, RolesForm) and form.is_valid():
            request.session.pop(WAITING_UPLOAD, None)
            scenario = create_scenario(form.spec, request.user.pk, in_playground=False)
            messages.success(request, f'Imported "{scenario}". Give each role a name and a brief.')
            return redirect("admin:negotiation_scenario_change", scenario.pk)
        context = {**self.admin_site.each_context(request), "title": "Import a scenario", "opts": self.opts}
        return TemplateResponse(request, "negotiation/admin/import.html", {**context, "form": form})

    def _roles_form(self, request: HttpRequest, found: Found) -> RolesForm:
        if len(found.profiles) == 2:
            return RolesForm(found, dict(zip(("first", "second"), found.profiles, strict=True)))
        request.session[WAITING_UPLOAD] = found.model_dump()
        return RolesForm(found)
