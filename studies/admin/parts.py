"""Admin bases for a study's steps and factors, which are reached from its design page."""

from typing import Any

from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from unfold.admin import ModelAdmin, StackedInline
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget as Checkboxes

from studies.admin.round_settings import MEDIA_CSS, MEDIA_JS, setting_field
from studies.models import Level, Study
from studies.sharing import share_materials, studies_of

STUDY_IN_HAND = "study_in_hand"


def study_in_hand(request: HttpRequest) -> Any:
    """The study whose form this request is for. Django gives form fields the request, but not the object."""
    return getattr(request, STUDY_IN_HAND, None)


def design_url(study_id: int) -> str:
    return reverse("admin:study_design", args=[study_id])


class StudyFields:
    """Offers only what belongs to the study, or what the user may see."""

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        study = study_in_hand(request)
        if db_field.name == "only_for":
            levels = Level.objects.filter(factor__study=study).select_related("factor")
            return db_field.formfield(queryset=levels, widget=Checkboxes)
        return setting_field(db_field, request, study) or super().formfield_for_dbfield(  # type: ignore[misc]
            db_field, request, **kwargs
        )


class MayChangeStudy:
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("studies.change_study")

    has_view_permission = has_add_permission = has_delete_permission = has_change_permission


class PartInline(StudyFields, MayChangeStudy, StackedInline):
    pass


class PartAdmin(StudyFields, MayChangeStudy, ModelAdmin):
    change_form_template = "studies/admin/part_form.html"
    warn_unsaved_form = True

    class Media:
        css = MEDIA_CSS
        js = MEDIA_JS

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(study__in=studies_of(request.user))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:studies_study_changelist")

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        study = self._study_of(request, object_id)
        setattr(request, STUDY_IN_HAND, study)
        context = {"study": study, "show_save_and_add_another": False, **(extra_context or {})}
        return super().changeform_view(request, object_id, form_url, context)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        study = self._study_of(request, object_id)
        response = super().delete_view(request, object_id, extra_context)
        return redirect(design_url(study.pk)) if isinstance(response, HttpResponseRedirect) else response

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        share_materials(form.instance.study)

    def response_post_save_add(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return redirect(design_url(obj.study_id))

    response_post_save_change = response_post_save_add

    def _study_of(self, request: HttpRequest, object_id: str | None) -> Study:
        part: Any = self.get_object(request, object_id) if object_id else None
        if part:
            return part.study
        if object_id or not request.GET.get("study", "").isdecimal():
            raise Http404
        return get_object_or_404(studies_of(request.user), pk=request.GET["study"])


def name_is_taken(part: Model, study: Study, name: str) -> bool:
    return type(part)._default_manager.filter(study=study, name=name).exclude(pk=part.pk).exists()
