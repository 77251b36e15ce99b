import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from negotiation.specs import SeatSetup
from tests.desks import Desk, sit_down
from tests.negotiation.scenarios import FOOD, PRICE, in_points

pytestmark = pytest.mark.browser


@pytest.mark.services
def test_free_talk_on_a_phone_loses_no_message_to_kill_9(page, server):
    scenario, seat = in_points(FOOD, PRICE, unit="$"), SeatSetup(starting_draft="empty")
    ann = sit_down(None, scenario=scenario, seat=seat, protocol="free_talk", least_messages=3)
    bob = Desk(ann.session, 1, ann.session.seats.get(role=1).guest)
    page.set_viewport_size({"width": 390, "height": 760})
    ann.open_in(page, server)

    page.get_by_role("button", name="Send offer").click()
    expect(page.locator("#refusal")).to_have_text("Your offer still needs: Food, Price.")
    page.get_by_role("radio", name="you get 2, they get 1").check()
    page.get_by_label("Price").fill("$698,759.50")
    expect(page.locator("#draft-gauge")).to_contain_text("$1,250.50")
    page.get_by_role("button", name="Send offer").click()
    expect(page.locator("#standing")).to_contain_text("Your offer")

    page.get_by_label("Message").press_sequentially("one\n<b>two</b>\n")
    expect(page.locator("#thread")).to_contain_text("<b>two</b>")
    server.kill()
    page.get_by_label("Message").press_sequentially("three\nthree\nfo")
    bob.move("offer", {"Food": 1, "Price": 699_000})
    server.start()
    expect(page.locator("#thread .words")).to_have_text(["one", "<b>two</b>", "three", "three"])
    expect(page.get_by_label("Message")).to_have_value("fo")
    page.get_by_role("link", name="Your brief").click()
    expect(page.locator("#standing")).to_be_in_viewport()
    expect(page.locator("#standing")).to_contain_text("you get 1, they get 2")
    assert Axe().run(page).violations_count == 0

    page.get_by_role("button", name="Accept").click()
    bob.move("say", message="Good")
    page.get_by_role("button", name="Yes, accept").click()
    expect(page.locator(".figures")).to_contain_text("$1,005")
