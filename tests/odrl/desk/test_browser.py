import gzip
import json
import re

from axe_playwright_python.sync_playwright import Axe
from django.templatetags.static import static
from playwright.sync_api import expect

from negotiation.models import Session
from odrl import count_hard_violations

FIRST_LOAD_BYTES = 150_000


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    return [
        (fault["id"], fault["nodes"][0]["html"])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]


def test_a_person_is_stopped_from_a_breach_and_negotiates_to_an_agreement(page, server):
    page.goto(f"{server.url}/play/?scenario=hospital-records&first=other&n_steps=3")
    expect(page.locator("#partner-hint")).to_contain_text("hard limits")
    page.get_by_role("button", name="Start").click()
    payment = page.get_by_role("textbox", name="Payment")
    expect(payment).to_have_value("90000")
    expect(page.locator("#table-breaches")).to_contain_text("Payment must be €42,000 or more.")
    loaded = {page.url, *page.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")}
    assert server.url + static("odrl/desk.css") in loaded
    assert sum(len(gzip.compress(page.request.get(url).body())) for url in loaded) < FIRST_LOAD_BYTES

    page.locator("#accept").click(force=True)
    expect(page.locator("#accept")).to_be_disabled()
    expect(page.locator("#confirmation")).to_be_hidden()

    payment.fill("30000")
    expect(page.get_by_text("Past your limit: €42,000 or more")).to_be_visible()
    page.get_by_role("button", name="Send offer").click()
    expect(page.locator("#refusal")).to_contain_text("This breaks your hard limits.")
    assert serious_faults(page) == []
    payment.fill("5")
    payment.blur()
    expect(page.locator("#draft-breaches")).to_contain_text("from €20,000 to €90,000")
    assert Session.objects.get().move_count == 1

    payment.clear()
    payment.press_sequentially("700,50")
    payment.blur()
    expect(payment).to_have_value("700,50")

    payment.fill("70,000")
    duration = page.get_by_role("textbox", name="Duration")
    duration.fill("1")
    expect(duration.locator("..")).to_contain_text(re.compile(r"most\s*day(?!s)"))
    duration.fill("365")
    expect(duration.locator("..")).to_contain_text("days")
    page.get_by_role("textbox", name="Number of uses").fill("1950")
    page.get_by_role("slider", name="Number of uses").press("ArrowRight")
    page.get_by_role("checkbox", name="product development").check()
    # (2/3 + 355/630 + 3000/4800 + 50000/70000) / 4, in the browser and then from the server.
    expect(page.locator("#draft-gauge")).to_contain_text("64.2 points")
    page.get_by_role("button", name="Send offer").click()
    expect(page.locator(".turn.mine")).to_contain_text("64.2 points")
    expect(page.locator(".turn.theirs .changed").first).to_be_visible()

    page.set_viewport_size({"width": 390, "height": 800})
    payment.fill("55555")
    expect(page.locator(".term .badge:visible")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("button", name="Send offer").click()
    expect(page.get_by_role("heading", name="You reached an agreement")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the agreement").click()
    agreement, terms = (
        json.loads(download.value.path().read_bytes()),
        Session.objects.get().setup.scenario.terms,
    )
    assert agreement["@type"] == "odrl:Agreement"
    assert agreement["obligation"][0]["constraint"][0]["rightOperand"] == 55555
    assert count_hard_violations(agreement, terms["hard_provider"], "assigner") == 0
    assert count_hard_violations(agreement, terms["hard_consumer"], "assignee") == 0
