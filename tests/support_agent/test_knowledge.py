"""What a desk hides, and what a study splits between a person and their assistant."""

import json
import re

import pytest

from negotiation.specs import ScenarioSpec, SeatSetup
from negotiation.tabs import tools_by_name
from parley.commands import Refused
from parley.jobs.running import run_due_jobs
from support_agent.autopilot import offered_drivers
from tests.desks import sit_down
from tests.fake_provider import Answer, Call
from tests.support_agent.assistants import ask, chat, panel

pytestmark = pytest.mark.django_db

SCENARIO = ScenarioSpec.model_validate(
    {
        "title": "Secrets",
        "domain": "points",
        "roles": [
            {
                "name": "Ann",
                "no_deal_points": 5557,
                "brief": "FOR-THE-PERSON",
                "assistant_brief": "FOR-THE-ASSISTANT",
            },
            {"name": "Bob"},
        ],
        "terms": {
            "issues": [
                {
                    "name": "Hue",
                    "options": [
                        {"label": "red", "points": [7331, 0]},
                        {"label": "blue", "points": [1213, 9]},
                    ],
                },
                {
                    "name": "Size",
                    "options": [{"label": "big", "points": [4649, 0]}, {"label": "wee", "points": [2111, 9]}],
                },
            ]
        },
    }
)
BEST, WORST = {"Hue": "red", "Size": "big"}, {"Hue": "blue", "Size": "wee"}
FIGURES = {
    "options": {7331, 1213, 4649, 2111},
    "weights": {6118, 2538},
    "total": {11980, 3324, 9442, 5862},
    "no_deal": {5557, 2233, 6423},
    "steps": {437},
}
HIDES = {
    "options": "hides_option_points",
    "total": "hides_total",
    "no_deal": "hides_no_deal",
    "steps": "hides_steps",
}


def desk_with(model=None, autopilot=None, **settings):
    seat = panel(model=model, autonomy="semi", autopilot=autopilot).model_dump() | {"starting_draft": "empty"}
    desk = sit_down(None, scenario=SCENARIO, seat=SeatSetup(**seat | settings), first_mover=1, n_steps=437)
    desk.other_side("offer", WORST)
    return desk


def figures_in(text):
    """The kinds of figure that it holds, as points or as utilities."""
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    numbers = [float(number) for number in re.findall(r"(?<![\w.-])\d+(?:\.\d+)?(?![\w-])", plain)]
    found = {round(number * factor, 3) for number in numbers for factor in (1, 100)}
    return {kind for kind, figures in FIGURES.items() if found & figures}


def all_that_reaches(desk):
    replies = [desk.post("draft", seen=1, values=WORST)]
    run_due_jobs()
    for text in ("Is their offer good?", "Draft a counter-offer", "Hue red", "accept it"):
        ask(desk, text)
    for name in tools_by_name():
        band = {"values": {"low": "0", "high": "99999"}}
        replies.append(
            desk.client.post(f"{desk.url}tools/{name}/act/", band, content_type="application/json").text
        )
    routes = ["", "state/", *(f"tools/{name}/" for name in tools_by_name())]
    pages = [desk.client.get(desk.url + route).text for route in routes]
    frames = [event.data for event in desk.session.stream.events.filter(audience__in=["seat:0", "*"])]
    return "\n".join([*pages, json.dumps([replies, frames])])


def test_a_desk_that_hides_everything_sends_none_of_it_by_any_route_or_frame():
    assert figures_in(all_that_reaches(desk_with())) == set(FIGURES)
    assert figures_in(all_that_reaches(desk_with(**dict.fromkeys(HIDES.values(), True)))) == set()


@pytest.mark.parametrize("kind", HIDES)
def test_each_switch_hides_its_own_part(kind):
    hidden = {kind, "weights"} if kind == "options" else {kind}
    assert figures_in(all_that_reaches(desk_with(**{HIDES[kind]: True}))) == set(FIGURES) - hidden


def test_a_draft_starts_empty_and_cannot_be_sent_in_part():
    desk = desk_with()
    assert desk.page()["state"]["draft"]["offer"] == {}
    ask(desk, "Hue red")
    assert desk.seat.draft_offer == {"Hue": "red"}
    assert desk.move("offer", desk.seat.draft_offer)["error"] == "The offer has no value for: Size."
    assert desk.post("assistant/undo")["ok"]
    assert desk.seat.draft_offer == {}


def test_a_person_and_a_model_each_get_their_own_part(provider, language_model):
    calls = [
        Call("set_offer", {"outcome": WORST}),
        Call("get_negotiation_state", id="b"),
        Call("accept_offer", id="c"),
    ]
    provider.respond = lambda request: (
        Answer("Done.") if request["messages"][-1]["role"] == "tool" else Answer(calls=calls)
    )
    desk = desk_with(language_model, person_knows=["weights"], assistant_knows=["values", "reserved_value"])
    shown, told = all_that_reaches(desk), json.dumps(provider.requests)
    assert (figures_in(shown), figures_in(told)) == ({"weights", "steps"}, {"no_deal", "steps"})
    assert ("FOR-THE-PERSON" in shown, "FOR-THE-ASSISTANT" in shown) == (True, False)
    assert ("FOR-THE-PERSON" in told, "FOR-THE-ASSISTANT" in told) == (False, True)
    assert "(rated 100%)" in told
    assert "100%" not in desk.client.get(f"{desk.url}tools/preferences/").text
    assert desk.seat.assistant.confirmation["is_below_reserved"] is False


def test_the_coach_tells_its_part_and_no_driver_gets_more():
    pilot = {"may_choose_driver": True}
    desk = desk_with(autopilot=pilot, person_knows=["values"], assistant_knows=["weights"])
    ask(desk, "Is their offer good?")
    assert "At stake for you: Hue (6,118), Size (2,538)." in chat(desk)[-1]
    assert offered_drivers(desk.seat.assistant) == []
    assert "Linear" in offered_drivers(desk_with(autopilot=pilot).seat.assistant)


def test_a_draft_at_the_best_deal_is_refused_where_it_would_give_the_values_away():
    with pytest.raises(Refused, match="Start it empty"):
        desk_with(person_knows=["weights"], starting_draft="best")
