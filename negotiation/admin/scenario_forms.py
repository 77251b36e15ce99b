"""The forms in which a researcher writes or uploads a scenario."""

from itertools import pairwise
from typing import Any

from django import forms
from pydantic import ValidationError
from unfold.widgets import (
    UnfoldAdminFileFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextInputWidget,
)

from negotiation.domains.additive import MAX_ISSUES, MAX_OPTIONS, AdditiveTerms
from negotiation.domains.native import MAX_COUNT, NativeTerms
from negotiation.drawing import check_scenario
from negotiation.importing import read_scenario
from negotiation.importing.folders import read_zip
from negotiation.importing.found import Found
from negotiation.points import POINTS_PER_UTILITY
from negotiation.specs import ScenarioSpec, Spec
from parley.documents import DocumentError, read_json
from parley.pool_admin import PoolForm

MOST_PROBLEMS = 10
REMEDIES = {
    "issues": f"write from 1 to {MAX_ISSUES} issues",
    "options": f"give it from 1 to {MAX_OPTIONS:,} options",
    "name": "give it a name of at most 200 characters",
    "label": "give it a name of at most 200 characters",
    "weights": "give it a weight for each role, such as 40",
    "scores": "give it a score for each role, from 0 to 100",
    "points": "give it points for each role",
    "points_each": "give it points for each role",
    "zero_at": "give each role the value at which it gets nothing",
    "divide": f"give it from 1 to {MAX_COUNT} items",
    "number": "give it a lowest value, a highest and a step",
    "unit": "use a unit of at most 20 characters",
}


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


class PointsGrid(forms.Textarea):
    template_name = "negotiation/points_grid.html"


class ScenarioForm(PoolForm):
    domain: str

    def check_instance(self) -> None:
        self.instance.domain = self.domain
        check_scenario(self.instance.freeze())


class TermsField(forms.JSONField):
    widget: Any = IssueGrid
    shape: type[Spec] = AdditiveTerms

    def to_python(self, value: Any) -> Any:
        try:
            terms = self.shape.model_validate(read_json(value or "{}", "Issues"))
        except DocumentError as error:
            raise forms.ValidationError(str(error)) from None
        except ValidationError as error:
            problems = dict.fromkeys(map(_in_words, error.errors()[:MOST_PROBLEMS]))
            raise forms.ValidationError(list(problems)) from None
        return terms.model_dump(mode="json", exclude_none=True)


class NativeTermsField(TermsField):
    widget = PointsGrid
    shape = NativeTerms


def _in_words(problem: Any) -> str:
    """Names the place as the grid shows it, such as "Issue 2, option 1"."""
    path = problem["loc"]
    place = ", ".join(
        f"{name[:-1]} {index + 1}" for name, index in pairwise(path) if name in ("issues", "options")
    )
    field = next((part for part in reversed(path) if part in REMEDIES), "issues")
    remedy = (
        problem["msg"].removeprefix("Value error, ") if problem["type"] == "value_error" else REMEDIES[field]
    )
    text = f"{place}: {remedy}." if place else f"{remedy}."
    return text[0].upper() + text[1:]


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

    def __init__(self, found: Found, data: Any = None, upload: str = "") -> None:
        super().__init__(data, initial=dict(zip(("first", "second"), found.profiles, strict=False)))
        self.upload = upload or (data or {}).get("upload", "")
        self.found = found
        for field in self.fields.values():
            field.choices = [(stem, stem) for stem in found.profiles]  # type: ignore[attr-defined]

    def clean(self) -> None:
        try:
            self.spec: ScenarioSpec = self.found.spec(list(self.cleaned_data.values()))
        except DocumentError as error:
            raise forms.ValidationError(str(error)) from None
