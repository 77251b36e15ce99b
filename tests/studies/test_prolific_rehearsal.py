"""From the draft to paid, in a browser, on the site and the fake that `parley prolific rehearse` starts."""

import re
import subprocess
from types import SimpleNamespace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.servers import MANAGE, process_environment, wait_for

pytestmark = pytest.mark.browser


@pytest.fixture
def rehearsal(transactional_db, tmp_path):
    log_path, temporary = tmp_path / "rehearsal.log", tmp_path / "temporary"
    temporary.mkdir()
    with log_path.open("w") as log:
        command = [*MANAGE, "prolific", "rehearse", "--port", "0"]
        process = subprocess.Popen(
            command, env=process_environment(TMPDIR=str(temporary)), stdout=log, stderr=log
        )

    def greeting():
        assert process.poll() is None, log_path.read_text()
        return re.search(
            r"password (\S+).*?(http\S+) \(the fake.*?(http\S+)/admin/", log_path.read_text(), re.S
        )

    try:
        password, fake, site = wait_for(greeting, 200).groups()
        yield SimpleNamespace(password=password, fake=fake, site=site)
    finally:
        process.terminate()
        process.wait()
    assert "Traceback" not in log_path.read_text()
    assert list(temporary.glob("parley-rehearsal-*")) == []


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    with page.expect_navigation():
        page.locator("#content, main").get_by_role("link", name=name, exact=True).click()


def says(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def recruit(page, rehearsal):
    page.goto(f"{rehearsal.site}/admin/prolific/account/")
    page.locator("#id_username").fill("rehearsal")
    page.locator("#id_password").fill(rehearsal.password)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.locator("[name=_selected_action]").check()
    page.locator("[name=action]").select_option("receive_webhooks")
    press(page, "Run")
    says(page, "Prolific now reports each change")

    page.goto(f"{rehearsal.site}/admin/studies/study/")
    follow(page, "A short negotiation")
    follow(page, "Prolific")
    page.get_by_label("Description").fill("Negotiate a job offer.")
    page.get_by_label("Minutes that it takes").fill("10")
    page.get_by_label("Reward").fill("1.50")
    press(page, "Create the draft")
    press(page, "Publish on Prolific…")
    press(page, "Spend £10.50 GBP")
    says(page, "Places opened on Prolific: 5")


def begin(phone, rehearsal, consent="I agree to take part"):
    phone.goto(rehearsal.fake)
    press(phone, "Take part as a new person")
    press(phone, consent)


def answer(phone, option):
    phone.get_by_label(option).check()
    press(phone, "Continue")


def hand_in_code(phone):
    code = phone.locator("#completion-code").inner_text()
    phone.reload()
    follow(phone, "Return to Prolific")
    assert phone.url.endswith(f"/submissions/complete?cc={code}")
    return code


def finish(phone):
    says(phone, "at least £0.30 and at most £1.50")
    press(phone, "Continue")
    answer(phone, "30 pence")
    press(phone, "Start the negotiation")
    phone.get_by_role("button", name="Send offer", exact=True).click()
    expect(phone.locator("#on-table")).to_be_visible()
    phone.locator("#accept").click()
    phone.locator("#confirmation-yes").click()
    follow(phone, "Continue")
    assert Axe().run(phone).response["violations"] == []
    return re.search(r"Your bonus: (£\d\.\d\d)", phone.locator("#bonus").inner_text())[1]


@pytest.mark.slow
def test_from_the_draft_to_paid(page, browser, rehearsal):
    recruit(page, rehearsal)

    # One browser plays everybody, as a researcher's does.
    phone = browser.new_context(viewport={"width": 390, "height": 760}).new_page()
    phone.set_default_timeout(45_000)
    begin(phone, rehearsal)
    bonus = finish(phone)
    codes = {hand_in_code(phone)}

    begin(phone, rehearsal, "I do not agree")
    codes.add(hand_in_code(phone))

    begin(phone, rehearsal)
    press(phone, "Continue")
    for _ in range(2):
        answer(phone, "Nothing")
    codes.add(hand_in_code(phone))
    says(phone, "asks you to return the study")
    assert len(codes) == 3

    begin(phone, rehearsal)
    study_page = phone.url
    phone.goto(rehearsal.fake)
    with phone.expect_navigation():
        phone.get_by_role("row", name="(you)").get_by_role("button", name="Return").click()
    wait_for(lambda: phone.goto(study_page) and "You returned the study" in phone.content())

    follow(page, "Review")
    press(page, "Refresh from Prolific")
    says(page, "4 submissions, 3 awaiting review, 2 with concerns")
    expect(page.locator("[name=chosen]:checked")).to_have_count(1)
    press(page, "Approve the ticked…")
    press(page, "Approve, and pay £1.50 GBP")
    press(page, "Refresh from Prolific")

    follow(page, "Bonuses")
    press(page, "Show the cost of the ticked…")
    says(page, f"Participants get {bonus}.")
    with page.expect_navigation():
        page.get_by_role("button", name=re.compile(r"Pay £\d\.\d\d GBP")).dblclick()
    expect(page.locator("td .prolific-state.paid")).to_have_count(1)

    phone.goto(rehearsal.fake)
    rows = phone.locator("tr:has(td)").all()
    assert [[cell.strip() for cell in row.locator("td").all_inner_texts()[1:3]] for row in rows] == [
        ["Approved", bonus],
        ["Awaiting review", ""],
        ["Awaiting review", ""],
        ["Returned", ""],
    ]
