from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.html import format_html
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget as Checkboxes

from negotiation.bundling import DEFAULT_PARTNER, DEFAULT_SCENARIO
from negotiation.models import Partner, Scenario
from studies.actions.copying import add_starter_steps
from studies.actions.drafting import save_settings
from studies.actions.erasure import delete_study
from studies.admin.fields import RedirectsField, checked_rule
from studies.admin.frame import tabs_of
from studies.admin.pages import page_urls
from studies.admin.parts import STUDY_IN_HAND, StudyFields, design_url
from studies.admin.round_settings import MEDIA_CSS, MEDIA_JS
from studies.design.treatment import SECTIONS, settings_in
from studies.exit_statuses import ExitStatus
from studies.models import Study
from studies.prolific.actions.recruiting import unfinished_business
from studies.sharing import share_materials, studies_of

WHERE_THEY_HOLD = "These hold wherever no factor and no step says otherwise."


@admin.register(Study)
class StudyAdmin(StudyFields, ModelAdmin):
    menu_icon = "science"
    researchers_may = ("view", "add", "change", "delete")
    list_display = ("study", "slug", "status", "finished", "capacity", "owner")
    list_display_links = None
    list_filter = ("status",)
    search_fields = ("title", "slug")
    actions = None
    view_on_site = False
    warn_unsaved_form = True
    change_form_template = "studies/admin/study_form.html"
    list_before_template = "studies/admin/study_list_top.html"
    add_fieldsets = [
        (
            None,
            {
                "description": "It starts with a set of steps that you can rewrite. You add conditions next.",
                "fields": ["title", "slug", "capacity", "scenario", "partner"],
            },
        )
    ]
    fieldsets = [
        (None, {"fields": ["title", "slug", "language", "contact", "completion_text", "collaborators"]}),
        (
            "Enrolment",
            {
                "description": "The capacity and the kind of link apply at once, without publishing.",
                "fields": [
                    "capacity",
                    "needs_personal_link",
                    "idle_minutes",
                    "attention_failures_allowed",
                    "seed",
                ],
            },
        ),
        (
            "Panels",
            {
                "description": "For people who come from SONA, Qualtrics or another site, and go back there.",
                "fields": ["url_parameters", "redirects"],
            },
        ),
        *(
            (section, {"description": WHERE_THEY_HOLD, "fields": settings_in(section)})
            for section in SECTIONS
        ),
        (
            "LLM budgets",
            {
                "description": "The study's caps apply at once, without publishing.",
                "fields": [
                    "max_cost",
                    "max_tokens",
                    "participant_max_cost",
                    "participant_max_tokens",
                    "when_budget_ends",
                ],
            },
        ),
    ]

    class Media:
        css = MEDIA_CSS
        js = MEDIA_JS

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        finished = Q(participants__exit_status=ExitStatus.DONE, participants__is_test=False)
        return (
            studies_of(request.user).annotate(finished=Count("participants", filter=finished)).order_by("-pk")
        )

    def get_urls(self) -> list[URLPattern]:
        return [*page_urls(self.admin_site), *super().get_urls()]

    @admin.display(ordering="title")
    def study(self, study: Study) -> str:
        return format_html('<a class="study-link" href="{}">{}</a>', design_url(study.pk), study.title)

    @admin.display(ordering="finished")
    def finished(self, study: Any) -> int:
        return study.finished

    def has_delete_permission(self, request: HttpRequest, obj: Study | None = None) -> bool:
        return super().has_delete_permission(request, obj) and _is_owner(request, obj)

    def get_readonly_fields(self, request: HttpRequest, obj: Study | None = None) -> list[str]:
        # Links that are already out must keep working.
        fixed = ["slug"] if obj and obj.current_version_id else []
        return fixed if _is_owner(request, obj) else [*fixed, "collaborators"]

    def get_prepopulated_fields(self, request: HttpRequest, obj: Study | None = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["title"]}

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {
            "scenario": Scenario.objects.filter(slug=DEFAULT_SCENARIO).first(),
            "partner": Partner.objects.filter(bundled_as=DEFAULT_PARTNER).first(),
        }

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        setattr(request, STUDY_IN_HAND, obj)
        return super().get_form(request, obj, change, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "collaborators":
            staff = User.objects.filter(is_staff=True, is_active=True).exclude(pk=request.user.pk or 0)
            shared = User.objects.filter(shared_studies=getattr(request, STUDY_IN_HAND, None) or 0)
            people = User.objects.filter(Q(pk__in=staff) | Q(pk__in=shared)).order_by("username")
            field = db_field.formfield(queryset=people, widget=Checkboxes)
            if not people.exists():
                field.help_text = "This site has no other researcher. A superuser adds them under Users."
            return field
        if db_field.name == "redirects":
            return RedirectsField()
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "url_parameters":
            field.validators.append(partial(checked_rule, db_field.name))
        if db_field.name == "completion_text":
            field.widget.attrs["rows"] = 3
        return field

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **kwargs: Any) -> Any:
        if study := kwargs["obj"]:
            context.update(study=study, tabs=tabs_of(request, study))
        context.update(show_save_and_add_another=False)
        return super().render_change_form(request, context, **kwargs)

    def save_model(self, request: Any, obj: Study, form: Any, change: bool) -> None:
        if change:
            save_settings(obj, form.changed_data, request.user)
        else:
            # The setting's own default is what studies and files from before it did.
            obj.owner, obj.starting_draft = request.user, "empty"  # type: ignore[attr-defined]
            obj.save()
            add_starter_steps(obj)
        share_materials(obj)

    def response_post_save_add(self, request: HttpRequest, obj: Study) -> HttpResponse:
        return redirect(design_url(obj.pk))

    response_post_save_change = response_post_save_add

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Sessions and calls hang on a study by their scope, where Django's own list would miss them."""
        (study,) = objs
        people = study.participants.filter(is_test=False)
        lost = [f"{study}, with every version, answer, session, chat and LLM call"]
        return (
            lost,
            {"participants": people.count()},
            set(),
            _still_running(study) + unfinished_business(study),
        )

    def delete_model(self, request: HttpRequest, obj: Study) -> None:
        delete_study(obj)


def _is_owner(request: HttpRequest, study: Study | None) -> bool:
    return study is None or request.user.is_superuser or study.owner_id == request.user.pk


def _still_running(study: Study) -> list[str]:
    if study.status in (Study.Status.OPEN, Study.Status.PAUSED):
        return ["The study is not closed. Close it on its dashboard, and export what you need."]
    under_way = study.participants.filter(is_test=False, exit_status="")
    return [f"{participant} is still under way." for participant in under_way[:20]]
