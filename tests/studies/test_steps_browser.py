"""What a step's page does in a phone's browser, and how the admin reads in the dark."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from studies.actions.oversight import send_message
from studies.models import Answer, Participant
from tests.studies.building import DEBRIEF, draft, item, published, survey
from tests.studies.test_browser import press

pytestmark = pytest.mark.browser

WIDE_TABLE = "\n".join("|".join([cell] * 12) for cell in ("Heading", "---", "Unbreakable"))


def test_a_survey_on_a_phone_with_a_network_cut_and_a_message(page, server, researcher):
    questions = [item("mood", "single", required=False), item("why", "text"), item("price", "number")]
    study = published(survey(*questions, text=WIDE_TABLE), DEBRIEF)
    page.set_viewport_size({"width": 390, "height": 500})
    page.goto(server.url + study.get_absolute_url())
    expect(page.get_by_role("table")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.get_by_label("Unsure").check()
    press(page, "Clear my answer")
    page.get_by_label("About price?").fill("12,50")
    page.mouse.wheel(0, 120)

    page.context.set_offline(True)
    page.get_by_role("textbox", name="About why?").fill("Typed in a tunnel")
    expect(page.locator("#unsaved")).to_be_in_viewport()
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    page.context.set_offline(False)
    expect(page.locator("#unsaved")).to_be_hidden()
    page.reload()

    page.get_by_role("button", name="Continue").scroll_into_view_if_needed()
    send_message(Participant.objects.get(), researcher, "Take your time")
    expect(page.get_by_text("Take your time")).to_be_in_viewport()
    press(page, "Continue")
    expect(page.get_by_role("heading", name="Debrief")).to_be_visible()
    stored = {answer.item: answer.value for answer in Answer.objects.all()}
    assert stored == {"mood": None, "why": "Typed in a tunnel", "price": 12.5}


def test_notes_can_be_read_in_the_dark_theme(page, server, sign_in, researcher):
    sign_in(page, server, researcher)
    page.emulate_media(color_scheme="dark")
    page.goto(f"{server.url}/admin/studies/study/{draft(owner=researcher).pk}/design/")
    expect(page.locator(".dark .parley-note").first).to_be_visible()
    found = Axe().run(page, context=".parley-note", options={"runOnly": ["color-contrast"]}).response
    assert (found["violations"], len(found["passes"])) == ([], 1)
