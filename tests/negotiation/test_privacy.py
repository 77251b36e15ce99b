import json

import pytest
from django.test import Client
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from negotiation.models import Scenario
from negotiation.specs import PartnerSpec, SeatSetup
from negotiation.urls import at_the_desk
from negotiation.views.playground import playground_seat
from parley.events.models import Event
from parley.jobs.running import run_due_jobs
from parley.people.guests import COOKIE, cookie_value
from tests.desks import BEST, MIDDLE, Desk, sit_down

pytestmark = pytest.mark.django_db

# Every figure of the second role starts with these digits, and so does its utility for the opening offer.
SECRETS = ["SECRET-BRIEF", "SECRET-PARTNER", "0.4321", "43.2", "0.777", "77.7"]


def secretive_scenario():
    scenario = Scenario.objects.get(slug="job-offer")
    scenario.second_brief, scenario.second_reserved_value = "SECRET-BRIEF", 0.4321
    for issue in scenario.terms["issues"]:
        issue["weights"][1] = 0.7771 if issue["name"] == "Salary" else 0
    return scenario.freeze()


def everything_sent_to(desk):
    paths = ["", "state/", *(f"tools/{tab['name']}/" for tab in desk.seat.layout)]
    pages = [desk.client.get(desk.url + path, follow=True).text for path in paths]
    events = Event.objects.filter(audience__in=[desk.seat.audience, "*"]).values_list("data", flat=True)
    return "\n".join(pages) + json.dumps(list(events))


@pytest.mark.parametrize("is_staff", [False, True])
def test_only_staff_get_anything_of_the_partners_utility(is_staff):
    partner = PartnerSpec(name="SECRET-PARTNER", strategy="Boulware", talks=True)
    desk = sit_down(partner, scenario=secretive_scenario(), seat=playground_seat("full", is_staff))
    desk.exchange()
    desk.post("assistant/chat", text="Draft a counter-offer")
    desk.post("tools/offer_selector/act", values={"low": "0", "high": "100"})
    run_due_jobs()
    sent = everything_sent_to(desk)
    desk.move("accept")
    sent += everything_sent_to(desk)
    assert [secret for secret in SECRETS if secret in sent] == (["77.7"] if is_staff else [])


def test_a_guest_cannot_open_the_pareto_view():
    desk = sit_down(seat=SeatSetup(view="full", tools=("pareto",)))
    assert desk.client.get(f"{desk.url}tools/pareto/").status_code == 404
    assert "no tool" in desk.post("tab", tool="pareto", visible=True)["error"]


@pytest.mark.parametrize("route", [str(pattern.pattern) for pattern in at_the_desk])
def test_someone_elses_session_does_not_exist(route):
    desk, other = sit_down(), sit_down()
    url = desk.url + route.replace("<str:name>", "scenario")
    for client in (Client(), other.client):
        statuses = {client.get(url).status_code, client.post(url, {}, "application/json").status_code}
        assert statuses == {404, 405}


def listen(server, desk, guest, origin=None):
    url = server.url.replace("http", "ws") + f"/ws/streams/{desk.session.stream_id}/?after=0"
    cookie = {"Cookie": f"{COOKIE}={cookie_value(guest)}"}
    return connect(url, origin=origin or server.url, additional_headers=cookie, proxy=None, open_timeout=60)


def events_until_a_move(socket):
    events = []
    while not any(event["kind"] == "move" for event in events):
        events += json.loads(socket.recv(60))["events"]
    return events


@pytest.mark.services
def test_a_socket_carries_only_its_own_seats_events(server):
    first = sit_down(None, scenario=secretive_scenario(), first_mover=1)
    second = Desk(first.session, 1, first.session.seats.get(role=1).guest)
    for guest, origin in ((sit_down(None).guest, None), (first.guest, "http://elsewhere.example")):
        with pytest.raises(InvalidStatus):
            listen(server, first, guest, origin)
    second.post("draft", seen=0, values=BEST, message="SECRET-DRAFT")
    second.move("offer", MIDDLE, "é" * 2000)

    with listen(server, first, first.guest) as mine, listen(server, second, second.guest) as theirs:
        heard, overheard = events_until_a_move(mine), events_until_a_move(theirs)

    assert [event["data"]["add"]["moves"]["message"] for event in heard] == ["é" * 2000]
    assert heard[0]["data"]["add"]["moves"]["utility"] == pytest.approx(0.58)
    assert "SECRET-DRAFT" in json.dumps(overheard)
