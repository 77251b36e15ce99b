"""The forms in which a researcher writes or uploads a scenario."""

from typing import Any

from django import forms
from unfold.widgets import (
    UnfoldAdminFileFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextInputWidget,
)

from negotiation.domains.additive import AdditiveTerms
from negotiation.importing import read_scenario
from negotiation.importing.folders import read_zip
from negotiation.importing.found import Found
from negotiation.points import POINTS_PER_UTILITY
from negotiation.specs import ScenarioSpec
from parley.documents import DocumentError, parse, read_json


class IssueGrid(forms.Textarea):
    """The script hides the JSON, and edits it through a table for each issue."""

    template_name = "negotiation/issue_grid.html"


class PointsField(forms.FloatField):
    widget = UnfoldAdminTextInputWidget

    def prepare_value(self, value: Any) -> Any:
        return f"{value * POINTS_PER_UTILITY:.12g}" if isinstance(value, int | float) else value

    def to_python(self, value: Any) -> Any:
        number = super().to_python(value)
        return None if number is None else round(number / POINTS_PER_UTILITY, 14)


class TermsField(forms.JSONField):
    widget = IssueGrid

    def to_python(self, value: Any) -> Any:
        try:
            return parse(AdditiveTerms, read_json(value or "{}", "Issues"), "Issues").model_dump(mode="json")
        except DocumentError as error:
            raise forms.ValidationError(str(error).removeprefix("Issues: ")) from None


class UploadForm(forms.Form):
    file = forms.FileField(label="A zip of one scenario's folder", widget=UnfoldAdminFileFieldWidget)

    def clean_file(self) -> Found:
        upload = self.cleaned_data["file"]
        try:
            return read_scenario(read_zip(upload, upload.name))
        except DocumentError as error:
            raise forms.ValidationError(str(error)) from None


class RolesForm(forms.Form):
    first = forms.ChoiceField(label="First role", widget=UnfoldAdminSelectWidget)
    second = forms.ChoiceField(label="Second role", widget=UnfoldAdminSelectWidget)

    def __init__(self, found: Found, data: Any = None) -> None:
        super().__init__(data, initial=dict(zip(("first", "second"), found.profiles, strict=False)))
        self.found = found
        for field in self.fields.values():
            field.choices = [(stem, stem) for stem in found.profiles]  # type: ignore[attr-defined]

    def clean(self) -> None:
        try:
            self.spec: ScenarioSpec = self.found.spec(list(self.cleaned_data.values()))
        except DocumentError as error:
            raise forms.ValidationError(str(error)) from None
