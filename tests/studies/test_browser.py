"""docs/studies/first-study.md, from the first form to the export."""

import csv
import io
import zipfile
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

QUESTIONS = Path(__file__).parents[2] / "studies/static/studies/example-questions.csv"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.locator("#content").get_by_role("link", name=name, exact=True).click()


def add_factor(page, name, setting, levels):
    follow(page, "Add a factor")
    page.locator("#id_name").fill(name)
    expect(page.locator(f"#id_levels-0-{setting}")).to_be_hidden()
    page.locator(f"[name=changes][value={setting}]").check()
    for index, (level, choice) in enumerate(levels.items()):
        page.locator(f"#id_levels-{index}-name").fill(level)
        page.locator(f"#id_levels-{index}-{setting}").select_option(label=choice)
    press(page, "Save")


def build_and_publish(page, server):
    page.goto(f"{server.url}/admin/studies/study/")
    follow(page, "New study")
    page.wait_for_url("**/add/")
    page.locator("#id_title").press_sequentially("Job talks")
    press(page, "Save")
    add_factor(page, "support", "assistant", {"alone": "None", "coach": "Coach that only suggests"})
    add_factor(page, "partner", "partner", {"soft": "Conceder (talks)", "firm": "Boulware (talks)"})
    expect(page.get_by_role("button", name="Preview")).to_have_count(4)

    follow(page, "Negotiation")
    page.locator("#id_rounds").fill("1")
    press(page, "Save")
    follow(page, "Survey")
    page.locator("#id_items-0-name").fill("stress")
    page.locator("#id_items-0-text").fill("The negotiation was stressful.")
    press(page, "Save and continue editing")
    follow(page, "Add an instrument, or questions from CSV")
    page.get_by_label("The CSV file").set_input_files(QUESTIONS)
    press(page, "Import")
    expect(page.locator("#id_items-1-text")).to_be_hidden()
    press(page, "fair_1: My partner treated me fairly.")
    expect(page.locator("#id_items-1-text")).to_be_visible()
    follow(page, "← Job talks")

    follow(page, "Publish")
    page.get_by_label("On for everyone", exact=True).check()
    press(page, "Publish")
    return page.get_by_label("The public link").input_value()


def arrive_at(phone, heading):
    """Each step is reloaded, and must fit the screen."""
    title = phone.get_by_role("heading", name=heading, level=1)
    expect(title).to_be_visible()
    phone.reload()
    expect(title).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390


def negotiate(phone, step):
    arrive_at(phone, step)
    press(phone, "Start the negotiation")
    arrive_at(phone, "A job offer")
    for option in ("$80,000", "4 a week", "30 days", "In 3 months"):
        phone.get_by_role("radio", name=option).check()
    press(phone, "Send offer")
    expect(phone.locator("#on-table")).to_be_visible()
    arrive_at(phone, "A job offer")
    phone.locator("#accept").click()
    phone.locator("#confirmation-yes").click()
    arrive_at(phone, "You reached an agreement")
    phone.get_by_role("link", name="Continue").click()


def choose(phone, question, option):
    phone.get_by_role("group", name=question).get_by_label(option, exact=True).check()


def take_part(phone, link):
    phone.goto(link)
    arrive_at(phone, "Taking part")
    press(phone, "I agree to take part")
    arrive_at(phone, "How it works")
    press(phone, "Continue")
    arrive_at(phone, "Check your understanding")
    phone.go_back()
    phone.goto(link)
    for answer in ("Nothing", "A fixed number of points"):
        arrive_at(phone, "Check your understanding")
        phone.get_by_label(answer).check()
        with phone.expect_navigation():
            press(phone, "Continue")
    negotiate(phone, "Practice")
    negotiate(phone, "Negotiation")
    arrive_at(phone, "About that round")
    choose(phone, "I am satisfied", "Agree")
    press(phone, "Continue")

    arrive_at(phone, "A few questions")
    for question in ("stressful", "treated me fairly", "pushed too hard", "you are reading"):
        choose(phone, question, "Agree")
    choose(phone, "How often", "Never")
    with phone.expect_response(lambda response: "Typed" in (response.request.post_data or "")):
        phone.get_by_role("textbox", name="anything to add").fill("Typed before a reload")
    arrive_at(phone, "A few questions")
    press(phone, "Continue")
    expect(phone.get_by_text("Please answer this question.")).to_have_count(1)
    assert Axe().run(phone).response["violations"] == []
    phone.get_by_role("slider").click()
    press(phone, "Continue")
    arrive_at(phone, "About this study")
    press(phone, "Finish")
    arrive_at(phone, "Thank you")


@pytest.mark.slow
def test_a_two_by_two_study_from_the_admin_to_a_phone_to_the_export(page, idle_server, researcher):
    """Under a sub-path, since this walk meets most kinds of page."""
    server, strays = idle_server.start_under("/labs/Parley"), []
    page.on("request", lambda request: request.url.startswith(server.url) or strays.append(request.url))
    researcher.set_password("correct horse")
    researcher.save()
    page.goto(f"{server.url}/admin/")
    page.get_by_label("Username").fill(researcher.username)
    page.locator("#id_password").fill("correct horse")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    link = build_and_publish(page, server)
    admin_url, admin_cookies = page.url, page.context.cookies()

    page.context.clear_cookies()
    page.set_viewport_size({"width": 390, "height": 760})
    take_part(page, link)

    page.context.add_cookies(admin_cookies)
    page.goto(admin_url)
    follow(page, "Results")
    expect(page.get_by_text("1 participant who finished")).to_be_visible()
    follow(page, "Export")
    press(page, "Export")
    with page.expect_download() as download:
        follow(page, "Download the zip")
    with zipfile.ZipFile(download.value.path()) as archive:
        people, sessions, answers = (
            list(csv.DictReader(io.StringIO(archive.read(f"{name}.csv").decode("utf-8-sig"))))
            for name in ("participants", "sessions", "answers")
        )
    assert [(row["status"], row["check_tries"], row["scale_fairness"]) for row in people] == [
        ("done", "2", "3")
    ]
    assert [(row["round"], row["agreed"], row["scale_satisfaction"]) for row in sessions] == [
        ("", "1", ""),
        ("1", "1", "4"),
    ]
    assert [row["text"] or row["number"] for row in answers[-2:]] == ["50", "Typed before a reload"]
    assert strays == []
    assert {cookie["path"] for cookie in page.context.cookies()} == {"/labs/Parley/"}
