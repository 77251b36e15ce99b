import secrets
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
from django.views.generic import RedirectView

from negotiation.actions.scenarios import create_scenario, free_slug
from negotiation.admin.scenario_forms import (
    NativeTermsField,
    PointsField,
    RolesForm,
    ScenarioForm,
    TermsField,
    UploadForm,
)
from negotiation.cautions import cautions
from negotiation.domains import domain_for
from negotiation.drawing import pool_of
from negotiation.frontier_chart import frontier_chart
from negotiation.importing.found import Found
from negotiation.models import Scenario
from negotiation.models.design import SIDES
from parley.people.owned_admin import OwnedAdmin
from parley.pool_admin import example_table, pool_section

# Where each tab's upload waits while the researcher picks two of its profiles.
WAITING_UPLOADS = "scenario_uploads"
MOST_WAITING = 5
DOMAIN_IN_HAND = "parley_domain"
TERMS_FIELDS = {"additive": TermsField, "points": NativeTermsField}


@admin.register(Scenario)
class ScenarioAdmin(OwnedAdmin):
    menu_icon = "description"
    offered_to_all = Q(owner=None)
    list_display = ("title", "roles", "domain", "in_playground", "is_bundled")
    list_filter = ("domain", "in_playground")
    search_fields = ("title",)
    readonly_fields = ("frontier", "try_it", "first_points", "second_points", "issues", "pool_columns")
    form = ScenarioForm
    list_before_template = "negotiation/admin/scenario_sources.html"
    actions = ["copy"]

    def get_fieldsets(self, request: HttpRequest, obj: Scenario | None = None) -> list[Any]:
        has_grid = obj is None or obj.domain in TERMS_FIELDS
        # The fields that turn utilities into points are a form's, and a page that only shows has no form.
        is_shown = obj is not None and not self.has_change_permission(request, obj)
        reserved = "points" if is_shown else "reserved_value"
        roles = [
            (
                f"{side.title()} role",
                {
                    "fields": [
                        f"{side}_name",
                        f"{side}_brief",
                        f"{side}_assistant_brief",
                        (f"{side}_{reserved}", f"{side}_discount"),
                    ]
                },
            )
            for side in SIDES
        ]
        return [
            (None, {"fields": ["title", "summary", "story", "in_playground", *(["try_it"] if obj else [])]}),
            *roles,
            *([("Issues", {"fields": ["issues" if is_shown else "terms"]})] if has_grid else []),
            *([pool_section(*(["pool_columns"] if obj else []))] if has_grid and not is_shown else []),
            ("Outcomes", {"fields": ["apply_discount", *(["frontier"] if obj else [])]}),
        ]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        domain = obj.domain if obj else "points" if request.GET.get("domain") == "points" else "additive"
        setattr(request, DOMAIN_IN_HAND, domain)
        return type("Form", (super().get_form(request, obj, change, **kwargs),), {"domain": domain})

    def formfield_for_dbfield(self, db_field: Field[Any, Any], request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "terms":
            return TERMS_FIELDS.get(getattr(request, DOMAIN_IN_HAND), TermsField)(label="Issues and options")
        if db_field.name.endswith("_reserved_value"):
            return PointsField(label="Reserved value", initial=0, help_text="The points for no deal.")
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name.endswith(("story", "brief", "table")):
            field.widget.attrs["rows"] = 2 if "assistant" in db_field.name else 5
        if db_field.name.endswith("_discount"):
            field.help_text = (
                "A factor, not points: with 0.9, a result at the deadline keeps 90% of its points."
            )
        return field

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # It would come back at the next start. It can be taken out of the playground instead.
        return super().has_delete_permission(request, obj) and not (obj and obj.is_bundled)

    def save_model(self, request: HttpRequest, obj: Scenario, form: Any, change: bool) -> None:
        obj.slug = obj.slug or free_slug(obj.title)
        super().save_model(request, obj, form, change)
        _warn(request, *cautions(obj.freeze()))

    def roles(self, scenario: Scenario) -> str:
        return f"{scenario.first_name} and {scenario.second_name}"

    @admin.display(description="Reserved value")
    def first_points(self, scenario: Scenario) -> str:
        return domain_for(scenario.freeze()).scale.words(scenario.first_reserved_value)

    @admin.display(description="Reserved value")
    def second_points(self, scenario: Scenario) -> str:
        return domain_for(scenario.freeze()).scale.words(scenario.second_reserved_value)

    @admin.display(description="Points for each option")
    def issues(self, scenario: Scenario) -> str:
        domain = domain_for(scenario.freeze())
        rows = [
            (
                issue.name,
                domain.describe_value(issue, label),
                [table.weight * table.scores[index] for table in tables],
            )
            for issue, *tables in zip(
                domain.issues, domain.table(0) or [], domain.table(1) or [], strict=True
            )
            for index, label in enumerate(issue.values)
            if not issue.span or label in (issue.span.low, issue.span.high)
        ]
        return render_to_string(
            "negotiation/admin/issues.html", {"scenario": scenario, "rows": rows, "scale": domain.scale}
        )

    @admin.display(description="Columns that a table can have")
    def pool_columns(self, scenario: Scenario) -> str:
        return example_table(pool_of(Scenario.objects.get(pk=scenario.pk).freeze()))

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
        in_points = self.admin_site.admin_view(RedirectView.as_view(url="../add/?domain=points"))
        return [
            path("import/", view, name="negotiation_scenario_import"),
            path("in-points/", in_points, name="negotiation_scenario_add_points"),
            *super().get_urls(),
        ]

    def import_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form: UploadForm | RolesForm = UploadForm()
        waiting = request.session.get(WAITING_UPLOADS, {})
        if (key := request.POST.get("upload")) in waiting:
            form = RolesForm(Found.model_validate(waiting[key]), request.POST)
        elif "first" in request.POST:
            messages.error(
                request, "That upload has been imported, or is no longer kept. Choose the zip again."
            )
        elif request.method == "POST":
            form = UploadForm(request.POST, request.FILES)
            if form.is_valid():
                form = self._roles_form(request, form.cleaned_data["file"])
        if isinstance(form, RolesForm) and form.is_valid():
            request.session[WAITING_UPLOADS] = {other: one for other, one in waiting.items() if other != key}
            scenario = create_scenario(form.spec, request.user.pk, in_playground=False)
            messages.success(request, f'Imported "{scenario}". Give each role a name and a brief.')
            _warn(request, *form.found.notes, *cautions(form.spec))
            return redirect("admin:negotiation_scenario_change", scenario.pk)
        context = {**self.admin_site.each_context(request), "title": "Import a scenario", "opts": self.opts}
        return TemplateResponse(request, "negotiation/admin/import.html", {**context, "form": form})

    def _roles_form(self, request: HttpRequest, found: Found) -> RolesForm:
        if len(found.profiles) == 2:
            return RolesForm(found, dict(zip(("first", "second"), found.profiles, strict=True)))
        key, earlier = secrets.token_hex(8), list(request.session.get(WAITING_UPLOADS, {}).items())
        request.session[WAITING_UPLOADS] = dict([*earlier, (key, found.model_dump())][-MOST_WAITING:])
        return RolesForm(found, upload=key)


def _warn(request: HttpRequest, *notes: str) -> None:
    for note in notes:
        messages.warning(request, note)
