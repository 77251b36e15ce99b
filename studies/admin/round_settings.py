"""The form fields for a round's settings, which a study, a level and a step share."""

from typing import Any

from django import forms
from django.db.models import Field, Q, QuerySet, TextField
from django.http import HttpRequest
from django.utils.text import capfirst
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget as Checkboxes
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from parley.people.scopes import visible_to
from studies.design.fields import Choices, choices_of, type_of
from studies.design.treatment import Treatment
from studies.drafts.freezing import materials_of
from studies.drafts.materials import offered_to_all
from studies.models import RoundSettings, Study

SETTINGS = tuple(Treatment.model_fields)
UNCHANGED = "*"
MEDIA_CSS = {"all": ["studies/admin.css"]}
MEDIA_JS = ["studies/admin-forms.js"]


class SubsetField(forms.MultipleChoiceField):
    """Some of the choices, perhaps none of them, or else None for whatever applies anyway."""

    widget = Checkboxes

    def __init__(self, choices: Choices, **options: Any) -> None:
        self.unchanged = choices[None]
        super().__init__(
            choices={name or UNCHANGED: choices[name] for name in choices}, required=False, **options
        )

    def prepare_value(self, value: Any) -> Any:
        return [UNCHANGED] if value is None else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> list[str] | None:
        chosen = super().clean(value)
        if UNCHANGED in chosen and len(chosen) > 1:
            raise forms.ValidationError(f'Tick either "{self.unchanged}" or others, not both.')
        return None if UNCHANGED in chosen else chosen


def changes_field(label: str, help_text: str) -> forms.Field:
    choices = [(name, capfirst(setting.title)) for name, setting in Treatment.model_fields.items()]
    return forms.MultipleChoiceField(
        choices=choices, required=False, label=label, help_text=help_text, widget=Checkboxes
    )


def setting_field(column: Field[Any, Any], request: HttpRequest, study: Study | None) -> forms.Field | None:
    """The field for a setting whose column's usual field will not do."""
    setting = Treatment.model_fields.get(column.name) if issubclass(column.model, RoundSettings) else None
    texts: dict[str, Any] = {"label": capfirst(column.verbose_name), "help_text": column.help_text}
    if setting and column.is_relation:
        rows = _choosable(column, request, study)
        return forms.ModelChoiceField(
            rows, required=False, empty_label="None", widget=UnfoldAdminSelectWidget, **texts
        )
    if setting and isinstance(column, TextField):
        # An empty first line is a turn with no words.
        return column.formfield(strip=False, widget=UnfoldAdminTextareaWidget({"rows": 3}))
    return SubsetField(choices_of(setting), **texts) if setting and type_of(setting) is tuple else None


def _choosable(column: Any, request: HttpRequest, study: Study | None) -> QuerySet[Any]:
    """What the user may see, and what a collaborator has already put in this study."""
    model = column.related_model
    in_use = [row.pk for row in materials_of(study) if isinstance(row, model)] if study else []
    others = model.objects.filter(offered_to_all(model) | Q(pk__in=in_use))
    return visible_to(request.user, model.objects.all()) | others
