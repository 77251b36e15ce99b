"""The link and the codes, the draft on Prolific, and running it."""

from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from parley.commands import Refused
from studies.admin.frame import whole_number
from studies.admin.prolific.frame import read_now, render_section
from studies.models import Study
from studies.pay.money import with_currency
from studies.prolific.actions import recruiting
from studies.prolific.actions.access import accounts_of, recruitment_of
from studies.prolific.assistant_switch import is_undecided
from studies.prolific.codes import LINK_QUERY, codes_of
from studies.prolific.models import DRAFT, Account, Recruitment
from studies.views.addresses import public_url


class DraftForm(forms.Form):
    account = forms.ModelChoiceField(Account.objects.none(), empty_label=None)
    name = forms.CharField(label="Title on Prolific", max_length=200)
    description = forms.CharField(max_length=10_000, widget=forms.Textarea(attrs={"rows": 4}))
    places = forms.IntegerField(min_value=1, max_value=recruiting.MAX_PLACES)
    minutes = forms.IntegerField(label="Minutes that it takes", min_value=1, max_value=1440)
    reward = forms.DecimalField(
        min_value=Decimal("0.01"),
        max_value=500,
        decimal_places=2,
        help_text="For each person, in the account's pounds or dollars, such as 2.50.",
    )
    at_once = forms.IntegerField(
        label="People at once", min_value=1, max_value=10_000, required=False, help_text="Empty for no limit."
    )

    def __init__(self, user: Any, study: Study, data: Any) -> None:
        super().__init__(data, initial={"name": study.title, "places": study.capacity}, label_suffix="")
        account: Any = self.fields["account"]
        account.queryset = accounts_of(user)
        account.label_from_instance = lambda each: f"{each} ({each.currency})"

    def listing(self) -> recruiting.Listing:
        fields = {name: value for name, value in self.cleaned_data.items() if name != "account"}
        fields["reward"] = int(fields["reward"] * 100)
        return recruiting.Listing(**fields)


def recruit(request: Any, study: Study) -> HttpResponse:
    recruitment, action = recruitment_of(study), request.POST.get("action", "")
    url = public_url(request, study.get_absolute_url())
    form = DraftForm(request.user, study, request.POST if action == "draft" else None)
    if action == "draft" and form.is_valid() and _has_made_draft(request, recruitment, form, url):
        messages.success(request, "The draft is on Prolific. Nothing is spent until you publish it.")
    elif action == "refresh":
        read_now(request, recruitment)
    elif action == "discard":
        recruiting.discard_draft(recruitment, request.user)
    elif action in recruiting.TRANSITIONS:
        recruiting.transition(recruitment, request.user, action)
    elif action in ("quote", "spend"):
        places = whole_number(request.POST["places"]) if "places" in request.POST else None
        if action == "quote":
            quote = recruiting.quote(recruitment, request.user, places)
            return render_section(
                request, recruitment, "spend", "Confirm", {"quote": quote, "places": places}
            )
        spent = recruiting.spend(recruitment, request.user, request.POST.get("terms", ""), places)
        amount = with_currency(spent.cents, spent.currency)
        messages.success(request, f"Places opened on Prolific: {spent.new_places:,}, for {amount}.")
        if recruitment.status not in ("ACTIVE", "PUBLISHING"):
            status = recruitment.status.lower()
            messages.warning(request, f"Nobody can start yet: the study is {status} on Prolific.")
    else:
        context = {
            "form": form if accounts_of(request.user).exists() else None,
            "link": recruitment.url or f"{url}?{LINK_QUERY}",
            "has_base_url": bool(settings.BASE_URL),
            "codes": codes_of(recruitment).values(),
            "is_draft": recruitment.status == DRAFT,
            "starts_off": study.current_version and is_undecided(study.current_version.design),
            "lacks_signing": recruitment.account
            and recruitment.account.signs_links
            and not recruitment.is_signed,
        }
        return render_section(request, recruitment, "recruit", "Prolific", context)
    return redirect(request.path)


def _has_made_draft(request: Any, recruitment: Recruitment, form: DraftForm, url: str) -> bool:
    """A refusal is shown over the form, so that what was typed is kept."""
    try:
        recruiting.create_draft(recruitment, request.user, form.cleaned_data["account"], form.listing(), url)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return False
    return True
