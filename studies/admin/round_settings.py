"""The form fields for a round's settings, which a study, a level and a step share."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import Field, Q, QuerySet
from django.http import HttpRequest
from django.utils.text import capfirst
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget as Checkboxes
from unfold.widgets import UnfoldAdminSelectWidget

from negotiation.specs import SeatSetup
from negotiation.tools.registry import tools_by_name
from parley.people.scopes import visible_to
from studies.design.document import Materials
from studies.design.freezing import materials_of
from studies.design.materials import offered_to_all
from studies.design.setups import PROACTIVE_EVENTS
from studies.design.treatment import Treatment
from studies.models import RoundSettings, Study
from support_agent.capabilities import Capability

SETTINGS = tuple(Treatment.model_fields)
UNCHANGED = "*"
MEDIA_CSS = {"all": ["studies/admin.css"]}
MEDIA_JS = ["studies/admin-forms.js"]


class SubsetField(forms.MultipleChoiceField):
    """Some of the choices, perhaps none of them, or else None for whatever applies anyway."""

    widget = Checkboxes

    def __init__(self, unchanged: str, choices: Iterable[tuple[str, str]], **options: Any) -> None:
        self.unchanged = unchanged
        super().__init__(choices=[(UNCHANGED, unchanged), *choices], required=False, **options)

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
    choices = [(name, capfirst(_column(name).verbose_name)) for name in SETTINGS]
    return forms.MultipleChoiceField(
        choices=choices, required=False, label=label, help_text=help_text, widget=Checkboxes
    )


def setting_field(column: Field[Any, Any], request: HttpRequest, study: Study | None) -> forms.Field | None:
    """The field for a setting whose column's usual field will not do."""
    label = capfirst(column.verbose_name)
    match column.name:
        case "tools":
            staff, person = SeatSetup(is_staff=True), SeatSetup()
            tools = [
                (name, str(tool.title))
                for name, tool in tools_by_name().items()
                if tool.suits(person) or not tool.suits(staff)
            ]
            return SubsetField("Those of the view", tools, label=label)
        case "capabilities":
            capabilities = [(each.value, capfirst(each.replace("_", " "))) for each in Capability]
            return SubsetField("As in the profile", capabilities, label=label)
        case "proactive":
            help_text = "When the assistant speaks up unasked. Tick none for never."
            return SubsetField(
                "As in the profile", PROACTIVE_EVENTS.items(), label=label, help_text=help_text
            )
        case name if name in Materials.model_fields:
            rows = _choosable(column, request, study)
            return forms.ModelChoiceField(
                rows, required=False, label=label, empty_label="None", widget=UnfoldAdminSelectWidget
            )
    return None


def _choosable(column: Any, request: HttpRequest, study: Study | None) -> QuerySet[Any]:
    """What the user may see, and what a collaborator has already put in this study."""
    model = column.related_model
    in_use = [row.pk for row in materials_of(study) if isinstance(row, model)] if study else []
    others = model.objects.filter(offered_to_all(model) | Q(pk__in=in_use))
    return visible_to(request.user, model.objects.all()) | others


def _column(name: str) -> Any:
    return RoundSettings._meta.get_field(name)
