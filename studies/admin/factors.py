from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from unfold.forms import PaginationInlineFormSet

from studies.admin.parts import PartAdmin, PartInline, name_is_taken, study_in_hand
from studies.admin.round_settings import SETTINGS, changes_field
from studies.design.document import MAX_LEVELS
from studies.models import Factor, Level, Study


def limited_to(levels: Iterable[Level]) -> list[str]:
    """What would be shown to other people if these levels were deleted."""
    return [
        f'the {part} "{name}", which is only for {level}'
        for level in levels
        for part, rows in [("step", level.steps), ("question", level.items)]
        for name in rows.values_list("name", flat=True)
    ]


class LevelFormSet(PaginationInlineFormSet):
    def clean(self) -> None:
        super().clean()
        deleted = [form.instance for form in self.initial_forms if self._should_delete_form(form)]
        if users := limited_to(deleted):
            raise forms.ValidationError(f"Before deleting that level, change {users[0]}.")


class LevelInline(PartInline):
    model = Level
    formset = LevelFormSet
    fields = ("name", *SETTINGS)
    min_num, max_num, extra = 2, MAX_LEVELS, 0


class FactorForm(forms.ModelForm[Factor]):
    study: Study
    changes = changes_field(
        "What it varies",
        "Each level below sets these. Tick none if it only decides who sees a step or a question.",
    )

    def clean_name(self) -> str:
        if name_is_taken(self.instance, self.study, self.cleaned_data["name"]):
            raise forms.ValidationError("This study already has a factor with that name.")
        return self.cleaned_data["name"]


@admin.register(Factor)
class FactorAdmin(PartAdmin):
    form = FactorForm
    fields = ("name", "within", "changes")
    inlines = [LevelInline]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        form.study = study_in_hand(request)
        return form

    def save_model(self, request: HttpRequest, obj: Factor, form: Any, change: bool) -> None:
        obj.study = form.study
        obj.save()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        levels = Level.objects.filter(factor__in=objs)
        return [str(level) for level in levels], {"levels": len(levels)}, set(), limited_to(levels)
