"""Where a guest tries a negotiation."""

import logging
import secrets
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from negotiation.actions.sessions import start_session
from negotiation.bundling import DEFAULT_PARTNER, DEFAULT_SCENARIO, PLAYGROUND_SCOPE
from negotiation.domains import domain_for
from negotiation.models import OfferGenerator, Partner, Scenario, Seat, Session
from negotiation.pairs.models import Invitation
from negotiation.panels import all_panels
from negotiation.setups import can_play
from negotiation.specs import MAX_STEPS, SeatSetup, SessionSetup
from negotiation.strategies import all_strategies
from parley.commands import Refused
from parley.documents import DocumentError
from parley.people.guests import ensure_guest, guest_id_in, remember_guest
from parley.people.limits import limit_arrivals, limit_rate
from parley.people.models import Ownership
from parley.people.playground import playground_required
from parley.people.scopes import visible_to

logger = logging.getLogger(__name__)

DEFAULTS = {
    "role": "0",
    "first": "me",
    "protocol": "alternating",
    "view": "simple",
    "n_steps": 10,
    "minutes": 15,
}
MOST_OPEN = 3
MOST_FINISHED = 10


class PlaygroundForm(forms.Form):
    """Every field may be left out, and then takes its default."""

    scenario = forms.ModelChoiceField(
        Scenario.objects.none(), label=_("Scenario"), to_field_name="slug", empty_label=None
    )
    partner = forms.ModelChoiceField(Partner.objects.none(), label=_("Partner"), empty_label=None)
    role = forms.ChoiceField(label=_("Your role"), choices=[("0", _("The first")), ("1", _("The second"))])
    first = forms.ChoiceField(
        label=_("Who opens"), choices=[("me", _("You")), ("other", _("The other side"))]
    )
    protocol = forms.ChoiceField(
        label=_("How you talk"), choices=[("alternating", _("Offers in turn")), ("free_talk", _("Free talk"))]
    )
    view = forms.ChoiceField(
        label=_("View"), choices=[("simple", _("Simple")), ("full", _("Full, with tools"))]
    )
    n_steps = forms.IntegerField(label=_("Steps"), min_value=1, max_value=MAX_STEPS)
    minutes = forms.FloatField(label=_("Minutes"), min_value=0.1, max_value=240)

    def __init__(self, request: HttpRequest) -> None:
        self.is_staff = request.user.is_staff
        scenarios, partners = Scenario.objects.all(), Partner.objects.all()
        self.scenarios = scenarios.filter(in_playground=True) | visible_to(request.user, scenarios)
        self.partners = partners.filter(in_playground=True) | visible_to(request.user, partners)
        scenario = self.scenarios.filter(slug=DEFAULT_SCENARIO).first() or self.scenarios.first()
        partner = self.partners.filter(bundled_as=DEFAULT_PARTNER).first() or self.partners.first()
        defaults = {**DEFAULTS, "scenario": scenario and scenario.slug, "partner": partner and partner.pk}
        data = {**defaults, **request.POST.dict()} if request.method == "POST" else None
        super().__init__(data, initial={**defaults, **request.GET.dict()}, label_suffix="")
        self.fields["scenario"].queryset = self.scenarios  # type: ignore[attr-defined]
        self.fields["partner"].queryset = self.partners  # type: ignore[attr-defined]
        named = request.GET.get("scenario", "")
        self.missing = named if named not in self.scenarios.values_list("slug", flat=True) else ""
        if self.missing:
            self.fields["scenario"].empty_label = _("Choose another")  # type: ignore[attr-defined]

    def setup(self) -> SessionSetup:
        chosen = self.cleaned_data
        role = int(chosen["role"])
        seats = (
            playground_seat(chosen["view"], self.is_staff),
            SeatSetup(partner=chosen["partner"].freeze()),
        )
        return SessionSetup(
            scenario=chosen["scenario"].freeze(),
            seats=(seats[role], seats[1 - role]),
            first_mover=role if chosen["first"] == "me" else 1 - role,
            protocol=chosen["protocol"],
            n_steps=chosen["n_steps"],
            time_limit=chosen["minutes"] * 60,
            seed=secrets.randbits(31),
        )

    def hints(self) -> dict[str, Any]:
        """What the page's script needs to describe each choice, and to offer only partners that fit."""
        strategies = {strategy.name: strategy for strategy in all_strategies()}
        partners = {p: p.freeze() for p in self.partners if p.strategy in strategies}
        scenarios = {}
        for scenario in self.scenarios:
            spec = scenario.freeze()
            try:
                domain = domain_for(spec)
                fitting = [
                    str(one.pk)
                    for one in partners
                    if can_play(domain, strategies[one.strategy], partners[one])
                ]
            except DocumentError as error:
                # One scenario that cannot be played must not close the playground to the others.
                logger.warning("%s", error)
                fitting = []
            scenarios[scenario.slug] = {
                "summary": scenario.summary,
                "roles": [role.name for role in spec.roles],
                "partners": fitting,
            }
        return {
            "scenarios": scenarios,
            "partners": {one.pk: strategies[one.strategy].description for one in partners},
        }


def playground_seat(view: Any, is_staff: bool) -> SeatSetup:
    generator = OfferGenerator.objects.filter(is_default=True).first()
    panels = {key: panel.playground_settings(is_staff) for key, panel in all_panels().items()}
    return SeatSetup(
        view=view,
        may_switch_view=True,
        is_staff=is_staff,
        generator=generator.freeze() if generator else None,
        panels={key: settings for key, settings in panels.items() if settings is not None},
    )


@never_cache
@playground_required
def playground(request: HttpRequest) -> HttpResponse:
    form = PlaygroundForm(request)
    if form.is_valid():
        try:
            return _start(request, form)
        except (Refused, DocumentError) as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, **_history(guest_id_in(request.COOKIES))}
    return render(request, "negotiation/playground.html", context, status=404 if form.missing else 200)


def _history(guest_id: UUID | None) -> dict[str, Any]:
    """What this browser can go back to."""
    if guest_id is None:
        return {}
    seats = Seat.objects.filter(guest_id=guest_id, session__scope__startswith=f"{PLAYGROUND_SCOPE}/")
    seats = seats.select_related("session").order_by("-pk")
    invitations = Invitation.objects.filter(host_id=guest_id, session=None, expires_at__gt=timezone.now())
    return {
        "unfinished": seats.filter(session__status=Session.Status.RUNNING)[:MOST_OPEN],
        "invitations": invitations.order_by("-expires_at")[:MOST_OPEN],
        "finished": seats.exclude(session__status=Session.Status.RUNNING)[:MOST_FINISHED],
    }


def _start(request: HttpRequest, form: PlaygroundForm) -> HttpResponse:
    limit_arrivals(request)
    guest = ensure_guest(request)
    limit_rate(f"start:{guest.pk}", per_minute=30)
    ownership = Ownership(request.user.pk if request.user.is_staff else None, PLAYGROUND_SCOPE)
    response = redirect(start_session(form.setup(), {int(form.cleaned_data["role"]): guest}, ownership))
    remember_guest(response, guest)
    return response
