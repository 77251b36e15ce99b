"""The form on which a researcher brings the four documents of a scenario."""

import json
from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from negotiation.domains import domain_for
from odrl.bargaining.feasibility import Feasibility
from odrl.desk.scenarios import scenario_spec
from odrl.policies.files import parse_policy
from odrl.policies.model import Policy, PolicyError
from odrl.policies.writer import write_policy
from odrl.scenarios import DOCUMENTS, Scenario
from parley.documents import DocumentError, read_json

# Every session holds a copy of the documents, and checks each draft against them.
MAX_BYTES = 200_000


class PolicyField(forms.FileField):
    widget = UnfoldAdminFileFieldWidget

    def clean(self, data: Any, initial: Any = None) -> Policy | None:
        if (upload := super().clean(data, initial)) is None:
            return None
        if upload.size > MAX_BYTES:
            raise forms.ValidationError(
                f"{upload.name}: it is larger than {MAX_BYTES // 1000} kB. Give the policy alone."
            )
        try:
            policy = parse_policy(upload.read(), upload.name)
            # What the database or a study's file could not hold is refused now.
            read_json(json.dumps(write_policy(policy)), upload.name)
        except (PolicyError, DocumentError) as error:
            raise forms.ValidationError(str(error)) from None
        return policy


class UploadForm(forms.Form):
    title = forms.CharField(max_length=200, widget=UnfoldAdminTextInputWidget)
    story = forms.CharField(
        required=False, help_text="Both roles read this.", widget=UnfoldAdminTextareaWidget({"rows": 3})
    )
    assigner = forms.CharField(
        label="Name", initial="Provider", max_length=100, widget=UnfoldAdminTextInputWidget
    )
    provider = PolicyField(label="Opening offer", help_text="provider.json")
    hard_provider = PolicyField(label="Hard policy", help_text="hard_provider.json")
    assignee = forms.CharField(
        label="Name", initial="Consumer", max_length=100, widget=UnfoldAdminTextInputWidget
    )
    consumer = PolicyField(label="Opening request", help_text="consumer.json")
    hard_consumer = PolicyField(label="Hard policy", help_text="hard_consumer.json")

    # Known once the four documents are read, even if the desk cannot take them.
    feasibility: Feasibility | None = None

    def groups(self) -> dict[str, list[forms.BoundField]]:
        names = {
            "Scenario": ("title", "story"),
            "Provider (the assigner)": ("assigner", "provider", "hard_provider"),
            "Consumer (the assignee)": ("assignee", "consumer", "hard_consumer"),
        }
        return {heading: [self[name] for name in fields] for heading, fields in names.items()}

    def clean(self) -> None:
        given = self.cleaned_data
        for name in ("provider", "consumer"):
            if name in given and not given[name].rules:
                self.add_error(name, "It has no rules. Give the policy that this side opens with.")
        if self.errors:
            return
        meta = {"title": given["title"], "story": given["story"], "roles": given}
        scenario = Scenario(**{name: given[name] for name in DOCUMENTS}, meta=meta)
        try:
            self.feasibility = scenario.feasibility()
            self.spec = scenario_spec(scenario)
            domain_for(self.spec)
        except (PolicyError, DocumentError) as error:
            cause = str(error).removeprefix(f"{scenario.title}: ")
            raise forms.ValidationError(f"The desk cannot take this scenario: {cause}") from None
