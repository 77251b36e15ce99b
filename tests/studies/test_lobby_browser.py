import json

import pytest
from playwright.sync_api import expect

from mediation.models import Room
from negotiation.models import Scenario, Seat, Session
from studies.lobby.models import Ticket
from tests.mediation.rooms import GOOD_DEAL, secretive_scenario
from tests.servers import wait_for
from tests.studies.building import DEBRIEF, published
from tests.studies.lobby import factor, lobby, pair, room

pytestmark = [pytest.mark.browser, pytest.mark.services]

SET_HIDDEN = """hidden => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


class Visitor:
    """A browser that keeps every frame that it is sent."""

    def __init__(self, browser, url, width=390):
        self.width, self.frames, self.problems = width, [], []
        self.page = page = browser.new_context(viewport={"width": width, "height": 780}).new_page()
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda frame: self.frames.append(frame))
        )
        page.on("pageerror", lambda error: self.problems.append(error))
        page.on("console", lambda line: "Content Security" in line.text and self.problems.append(line.text))
        page.goto(url)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()
        assert self.page.evaluate("document.documentElement.scrollWidth") == self.width
        assert self.problems == []

    def received(self):
        """The frames, and the page and state that a reload would get."""
        urls = [self.page.url, f"{self.page.url}state/", f"{self.page.url}tools/scenario/"]
        return "".join([*self.frames, *(self.page.request.get(url).text() for url in urls)])


def test_two_people_from_the_lobby_reach_a_deal_with_different_grants_and_no_leak(browser, server):
    Scenario.objects.update(first_brief="BRIEF-0", first_reserved_value=0.203125)
    Scenario.objects.update(second_brief="BRIEF-1", second_reserved_value=0.234375)
    grant = factor("grant", advises={"autonomy": "suggest"}, acts={"autonomy": "full"})
    study = published(
        *(lobby(seat_factors="grant"), pair(), DEBRIEF),
        factors=[grant],
        defaults={"assistant": "coach"},
        materials={"assistant": {"coach": {"name": "Coach"}}},
    )
    early = Visitor(browser, server.url + study.get_absolute_url())
    early.press("Join")
    early.sees("1 of 2 people here")
    early.page.evaluate(SET_HIDDEN, True)
    late = Visitor(browser, server.url + study.get_absolute_url())
    late.press("Join")
    expect(early.page).to_have_title("● The wait is over")
    early.page.evaluate(SET_HIDDEN, False)
    early.press("I am ready")
    early.sees("Waiting until everyone is ready")
    late.press("I am ready")

    people = [early, late] if Ticket.objects.first().seat == 0 else [late, early]
    first, second = people
    first.sees("Your turn")
    first.page.get_by_label("Message", exact=True).fill("Shall we?")
    first.press("Send offer")
    second.sees("Shall we?")
    grants = []
    for role, person in enumerate(people):
        person.page.get_by_label("Message", exact=True).fill(f"DRAFT-{role}")
        person.press("Assistant")
        person.page.get_by_label("Ask your assistant").fill(f"CHAT-{role}")
        person.press("Ask")
        expect(person.page.locator("#chat > *").nth(1)).to_be_visible()
        grants.append(person.page.locator("#autonomy").input_value())
        person.press("Close")
    assert sorted(grants) == ["full", "suggest"]
    wait_for(lambda: Seat.objects.filter(draft_message__startswith="DRAFT").count() == 2)

    session = Session.objects.get()
    for role, person in enumerate(people):
        received = person.received()
        for seat in session.seats.all():
            private = [f"{kind}-{seat.role}" for kind in ("BRIEF", "DRAFT", "CHAT")] + [
                str(seat.reserved_value)
            ]
            assert [text in received for text in private] == [seat.role == role] * 4
        shown = [json.loads(frame)["events"] for frame in person.frames]
        [move] = [e["data"]["add"]["moves"] for events in shown for e in events if e["kind"] == "move"]
        assert move["utility"] == session.domain.utility(role, session.offer)
        assert f"seat:{1 - role}" not in {event["audience"] for events in shown for event in events}

    second.page.locator("#accept").click()
    second.page.locator("#confirmation-yes").click()
    for person in people:
        person.sees("You reached an agreement")
        person.page.get_by_role("link", name="Continue").click()
        person.sees("Debrief")


@pytest.mark.slow
def test_three_people_keep_their_lobby_places_through_a_kill_and_vote_in_a_mediated_room(browser, server):
    setup = {"scenario": secretive_scenario(), "mediator": "social", "silence_seconds": 5}
    url = server.url + published(lobby(3), room(setup=setup), DEBRIEF).get_absolute_url()
    people = [Visitor(browser, url) for _ in range(3)]
    for person in people[:2]:
        person.press("Join")
        person.sees("Waiting for other people")
    # Only the page's script writes this, so the server is not killed while that is still loading.
    for person in people[:2]:
        person.sees("2 of 3 people here")
    places = list(Ticket.objects.values_list("pk", "joined_at"))

    server.kill()
    people[0].sees("Your place is kept")
    server.start()
    people[2].press("Join")
    for person in people:
        person.press("I am ready")
    assert list(Ticket.objects.values_list("pk", "joined_at"))[:2] == places

    for person in people:
        person.press("Package")
    people[0].press("Chat")
    people[0].page.get_by_label("Your message").fill("Hello all")
    people[0].press("Send")
    expect(people[0].page.locator(".message.mediator").first).to_be_visible()
    for topic, option in GOOD_DEAL.items():
        people[1].page.locator(f"[name='topic:{topic}'][value={option}]").check()
    people[1].press("Put it on the table")
    people[2].page.get_by_role("navigation").get_by_role("button", name="Chat").click()
    for person in (people[0], people[2]):
        person.sees("I propose this package.")
        person.press("Accept")

    parties = Room.objects.get().setup.party_ids
    for person, ticket in zip(people, Ticket.objects.all(), strict=True):
        person.sees("Everyone agreed")
        received = person.received()
        assert [party for party in parties if f"ZEBRA-{party}" in received] == [parties[ticket.seat]]
        person.page.get_by_role("link", name="Continue").click()
        person.sees("Debrief")
