import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from negotiation.actions.layout import store_tool_data
from negotiation.models import Scenario
from negotiation.specs import SeatSetup
from tests.desks import MIDDLE, SAFARI_15, WORST, sit_down
from tests.servers import wait_for

pytestmark = pytest.mark.browser

MAX_FIRST_LOAD_BYTES = 150_000


def serious_findings(page):
    findings = []
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        violations = Axe().run(page).response["violations"]
        serious = [v for v in violations if v["impact"] in ("serious", "critical")]
        findings += [(width, v["id"], node["target"]) for v in serious for node in v["nodes"]]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            findings.append((width, "scrolls sideways"))
    return findings


def test_the_pages_are_light_and_accessible(page, server):
    page.goto(f"{server.url}/play/")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Start").click()
    page.wait_for_url("**/desk/*/")

    cold = page.context.browser.new_context(storage_state=page.context.storage_state()).new_page()
    cold.goto(page.url, wait_until="networkidle", timeout=90_000)
    expect(cold.get_by_role("button", name="Assistant")).to_be_visible()
    loaded = cold.evaluate(
        "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"
    )
    print(f"The desk's first load is {loaded} bytes.")
    assert 10_000 < loaded <= MAX_FIRST_LOAD_BYTES
    cold.close()

    page.get_by_role("button", name="Send offer").dblclick()
    expect(page.get_by_role("log").locator("article")).to_have_count(2)
    assert serious_findings(page) == []
    page.get_by_label("Full view").check()
    expect(page.get_by_role("img", name="What each offer was worth")).to_be_visible()
    page.get_by_role("button", name="Assistant").click()
    page.get_by_role("button", name="Is their offer good?").click()
    expect(page.get_by_text("Their offer is worth")).to_be_visible()
    assert serious_findings(page) == []
    page.keyboard.press("Escape")
    page.get_by_role("button", name="End negotiation").click()
    assert serious_findings(page) == []
    expect(page.get_by_role("log").locator("article")).to_have_count(2)
    page.get_by_role("button", name="Yes, end it").click()
    expect(page.get_by_role("heading", name="No deal", exact=True)).to_be_visible()
    assert serious_findings(page) == []


@pytest.mark.services
def test_a_reload_a_second_tab_and_a_lost_connection_cost_nothing(page, server):
    desk = sit_down(None)
    desk.open_in(page, server)
    message = page.get_by_label("Message", exact=True)
    page.get_by_role("radio", name="$80,000").press("ArrowLeft")
    expect(page.locator("#draft-gauge")).to_contain_text("94 points")
    message.fill("<b>Half</b> a thought")
    page.reload()
    expect(message).to_have_value("<b>Half</b> a thought")

    second = page.context.new_page()
    second.goto(page.url)
    expect(second.get_by_label("Message", exact=True)).to_have_value("<b>Half</b> a thought")
    expect(second.get_by_role("radio", name="$75,000")).to_be_checked()
    second.get_by_role("button", name="Send offer").press("Enter")
    expect(page.get_by_role("log")).to_contain_text("<b>Half</b> a thought")
    expect(message).to_have_value("")

    server.kill()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    message.fill("Typed offline")
    desk.other_side("offer", MIDDLE, "Made meanwhile")
    server.start()
    expect(page.get_by_role("log")).to_contain_text("Made meanwhile")
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
    assert wait_for(lambda: desk.seat.draft_message) == "Typed offline"


def test_a_researcher_writes_a_scenario_in_forms(page, server, sign_in, researcher):
    sign_in(page, server, researcher)
    page.goto(f"{server.url}/admin/negotiation/scenario/add/")
    page.get_by_label("Title").fill("A bicycle")
    for side, name, reserved in (("first", "Seller", "20"), ("second", "Buyer", "30")):
        page.locator(f"#id_{side}_name").fill(name)
        page.locator(f"#id_{side}_reserved_value").fill(reserved)
    page.get_by_role("button", name="Add an issue").click()
    for index, name in enumerate(["Price", "Delivery"]):
        page.get_by_label("Issue name").nth(index).fill(name)
    for index, label in enumerate(["Low", "High", "Brought", "Fetched"]):
        page.get_by_label("Option", exact=True).nth(index).fill(label)
    for index, weight in enumerate(["80", "20,0"]):
        page.get_by_label("Weight for Seller").nth(index).clear()
        page.get_by_label("Weight for Seller").nth(index).press_sequentially(weight)
    page.locator("#id_first_discount").click()
    page.mouse.wheel(0, 120)
    expect(page.locator("#id_first_discount")).not_to_be_focused()
    page.locator("#id_first_reserved_value").clear()
    page.locator("#id_first_reserved_value").press_sequentially("2,0")
    page.get_by_role("button", name="Save and continue editing").click()
    expect(page.get_by_text("Enter a number.")).to_be_visible()
    page.locator("#id_first_reserved_value").fill("20")
    page.get_by_role("button", name="Save and continue editing").click()

    expect(page.get_by_role("img", name="The Nash point gives 80 and 50 points")).to_be_visible()
    spec = Scenario.objects.get(owner=researcher).freeze()
    assert [(role.reserved_value, role.discount) for role in spec.roles] == [(0.2, 1), (0.3, 1)]
    assert [issue["weights"] for issue in spec.terms["issues"]] == [[0.8, 0.5], [0.2, 0.5]]


def test_a_message_typed_before_the_editor_has_loaded_is_kept(page, server):
    desk, held = sit_down(None), []
    desk.open_in(page, server)
    page.route("**/offer-fields.js", lambda route: held.append(route))
    page.reload(wait_until="commit")
    page.get_by_label("Message", exact=True).fill("Typed early")
    wait_for(lambda: page.title() and held)
    held[0].continue_()
    page.get_by_role("button", name="Send offer").click()
    expect(page.get_by_role("log")).to_contain_text("Typed early")


def test_a_round_under_a_discount_on_an_old_phone(page, server):
    scenario = Scenario.objects.get(slug="job-offer")
    scenario.apply_discount, scenario.first_discount, scenario.first_reserved_value = True, 0.25, 0.125
    desk = sit_down(
        None,
        scenario=scenario.freeze(),
        n_steps=1,
        time_limit=None,
        first_mover=1,
        seat=SeatSetup(view="full"),
    )
    desk.other_side()
    suggestion = {"offers": [WORST], "message": "A model's words"}
    store_tool_data(desk.seat, "random_offer", suggestion)
    page.add_init_script(SAFARI_15)
    page.set_viewport_size({"width": 390, "height": 664})
    desk.open_in(page, server)
    expect(page.get_by_role("heading", name="Your offer")).to_be_in_viewport()
    expect(page.get_by_text("This browser is too old")).to_be_hidden()

    message = page.get_by_label("Message", exact=True)
    message.fill("Sorry, no.")
    page.get_by_role("tab", name="Random").click()
    page.get_by_role("button", name="Use as my draft").click()
    expect(page.get_by_role("radio", name="$60,000")).to_be_checked()
    expect(message).to_have_value("Sorry, no.")
    page.get_by_role("button", name="Undo the suggestion").click()
    expect(page.get_by_role("radio", name="$80,000")).to_be_checked()

    page.get_by_role("button", name="End negotiation").dblclick()
    expect(page.get_by_role("dialog")).to_contain_text("about 6.3 points")
    page.get_by_role("button", name="Yes, end it").dblclick()
    expect(page.locator(".figures dd").first).to_have_text("6.3")
    assert desk.session.moves.last().message == "Sorry, no."
    assert desk.session.activities.filter(kind="confirmation_opened").count() == 1

    page.add_init_script("delete window.HTMLDialogElement")
    page.goto(f"{server.url}/play/")
    expect(page.get_by_text("This browser is too old")).to_be_visible()
