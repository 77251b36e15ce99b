"""/play/room/: one guest tries a room with rule-based parties, which needs no key."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from mediation.models import Room
from mediation.room_setup import RoomSetup
from mediation.rooms.actions.lifecycle import Occupant, close_room, open_room
from mediation.scenarios import bundled_scenarios
from parley.commands import Refused
from parley.people.guests import ensure_guest, remember_guest
from parley.people.limits import limit_arrivals, limit_rate
from parley.people.models import Guest, Ownership
from parley.people.playground import playground_required
from parley.people.scopes import within

SCOPE = "playground/rooms"
MAX_OPEN_ROOMS = 50
ROOMS_A_MINUTE = 6
FIRST_SCENARIO = "insurer_drug_contract"
TIMING = {"duration_seconds": 8 * 60, "pace_seconds": 4, "silence_seconds": 20, "mediator_gap_seconds": 30}


class RoomChoice(forms.Form):
    scenario = forms.ChoiceField(
        choices=lambda: [(slug, slug) for slug in bundled_scenarios()], initial=FIRST_SCENARIO
    )
    mediator = forms.ChoiceField(
        label=gettext_lazy("Mediator"),
        initial="social",
        choices=[
            ("social", gettext_lazy("Social")),
            ("generic", gettext_lazy("Generic")),
            ("placebo", gettext_lazy("Placebo")),
            ("none", gettext_lazy("None")),
        ],
    )
    difficulty = forms.ChoiceField(
        label=gettext_lazy("The other parties"),
        initial="easy",
        choices=[
            ("easy", gettext_lazy("Obliging")),
            ("medium", gettext_lazy("Firm")),
            ("hard", gettext_lazy("Tough")),
        ],
    )


@playground_required
def play_room(request: HttpRequest) -> HttpResponse:
    form = RoomChoice(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            limit_arrivals(request)
            guest = ensure_guest(request)
            response = redirect(_open_for(guest, form.cleaned_data, request.path))
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            remember_guest(response, guest)
            return response
    scenarios = sorted(bundled_scenarios().values(), key=lambda scenario: len(scenario.parties))
    context = {
        "form": form,
        "settings": [form["mediator"], form["difficulty"]],
        "scenarios": [scenario.public() for scenario in scenarios],
    }
    return render(request, "mediation/rooms/playground.html", context)


def _open_for(guest: Guest, choice: dict[str, str], next_url: str) -> Room:
    limit_rate(f"room-open:{guest.pk}", per_minute=ROOMS_A_MINUTE)
    open_rooms = Room.objects.filter(within(SCOPE), ended_at=None)
    for room_id in open_rooms.filter(seats__guest=guest).values_list("pk", flat=True):
        close_room(room_id)
    if open_rooms.count() >= MAX_OPEN_ROOMS:
        raise Refused("full", _("Every room is in use. Please try again in a few minutes."))
    scenario = bundled_scenarios()[choice["scenario"]]
    setup = RoomSetup.model_validate(
        choice | TIMING | {"scenario": scenario, "show_consensus": True, "replace_after_seconds": 120}
    )
    return open_room(setup, Ownership(None, SCOPE), [Occupant(setup.party_ids[0], guest.pk, next_url)])
