import json

import pytest
from playwright.sync_api import expect

from mediation.rooms import api
from parley.people.guests import COOKIE
from tests.desks import SAFARI_15
from tests.mediation.rooms import GOOD_DEAL, PARTIES, SECRET, cookie_of, open_for, secretive_scenario

WIDTHS = {"finance": 1280, "medical": 390, "maker": 390}


class Person:
    def __init__(self, browser, server, room, party):
        self.party, self.frames, self.problems = party, [], []
        context = browser.new_context(viewport={"width": WIDTHS[party], "height": 740})
        context.add_init_script(SAFARI_15 if party == "maker" else "")
        context.add_cookies([{"name": COOKIE, "value": cookie_of(room, party), "url": server.url}])
        self.page = page = context.new_page()
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda frame: self.frames.append(frame))
        )
        page.on("pageerror", lambda error: self.problems.append(error))
        page.on("console", lambda line: "Content Security" in line.text and self.problems.append(line.text))
        page.goto(server.url + room.get_absolute_url())
        expect(page.get_by_text(SECRET.format(party))).to_be_visible()
        self.show("Chat")

    def show(self, pane):
        if WIDTHS[self.party] == 390:
            self.page.get_by_role("navigation").get_by_role("button", name=pane).click()
        assert self.page.evaluate("document.documentElement.scrollWidth") == WIDTHS[self.party]

    def say(self, text):
        self.page.get_by_label("Your message").fill(text)
        self.page.get_by_role("button", name="Send").click()

    def transcript(self):
        return self.page.locator("#messages > li").all_text_contents()


@pytest.mark.browser
@pytest.mark.services
def test_three_people_and_a_mediator_reach_a_vote_in_a_room_whose_server_is_killed(
    browser, server, page, sign_in, researcher
):
    expect.set_options(timeout=45_000)
    room = open_for(
        owner=researcher, scenario=secretive_scenario(), silence_seconds=2, mediator_gap_seconds=600
    )
    people = finance, medical, maker = [Person(browser, server, room, party) for party in PARTIES]
    maker.page.get_by_label("Your message").fill("はい")
    maker.page.get_by_label("Your message").dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    sign_in(page, server, researcher)
    page.goto(f"{server.url}/admin/mediation/room/{room.pk}/change/")
    finance.say("<b>Hello</b> all")
    expect(maker.page.get_by_text("<b>Hello</b> all")).to_be_visible()
    expect(maker.page.locator(".message.mediator")).to_be_visible()
    expect(page.get_by_text("<b>Hello</b> all")).to_be_visible()
    page.close()
    medical.show("Package")
    for topic, option in GOOD_DEAL.items():
        medical.page.locator(f"[name='topic:{topic}'][value={option}]").check()
    medical.page.get_by_role("button", name="Put it on the table").click()
    finance.page.get_by_role("button", name="Accept").click()
    expect(maker.page.get_by_text("2 for, 0 against, of 3")).to_be_visible()

    server.kill()
    maker.say("Anyone there?")
    expect(maker.page.get_by_role("alert")).to_contain_text("did not answer")
    server.start()
    maker.page.get_by_role("button", name="Send").click()
    expect(finance.page.get_by_text("Anyone there?")).to_be_visible()
    medical.page.reload()
    maker.page.get_by_role("button", name="Accept").click()

    for person in people:
        expect(person.page.get_by_role("heading", name="Everyone agreed")).to_be_visible()
        assert (
            person.page.get_by_role("link", name="Continue").get_attribute("href") == f"/next/{person.party}/"
        )
        assert (person.transcript(), person.problems) == (finance.transcript(), [])
        received = "".join(person.frames)
        assert "Hello" in received
        assert "ZEBRA" not in received
        others = [result for party, result in api.results(room.pk).items() if party != person.party]
        assert not any(
            str(value) in received for other in others for value in (other.points, other.walk_away)
        )
    assert json.dumps(api.results(room.pk)["medical"].points) in "".join(medical.frames)
    assert len(finance.transcript()) == room.messages.count() == 6
