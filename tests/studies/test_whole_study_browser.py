"""The pages of questionnaires, waves and classes, on a desktop and on a phone."""

import re
from datetime import timedelta
from random import Random

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.utils import timezone
from playwright.sync_api import expect

from parley.catalogues import BUNDLED
from studies.actions.copying import import_study
from studies.actions.progress import current_step, submit
from studies.actions.publishing import publish
from studies.bundling import bundled_file
from studies.lobby.models import Group, Ticket
from studies.step_kind import FormData, kind_of
from tests.studies.building import Person, item, published, rounds, survey
from tests.studies.test_browser import press
from tests.translations import read

pytestmark = pytest.mark.browser
AXE_WIDTHS = [1280]
BOTS, BROWSERS = 3, 2


def example(slug, owner):
    study = import_study(bundled_file(f"examples/{slug}"), slug, owner)
    publish(study, owner)
    return study


def is_sound(page, heading, within=None):
    expect(page.get_by_role("heading", name=heading).first).to_be_visible()
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, heading
        found = Axe().run(page, context=within).response["violations"] if width in AXE_WIDTHS else []
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == [], heading


def test_the_first_of_two_waves(page, server, researcher):
    page.goto(f"{server.url}{example('two-waves', researcher).get_absolute_url()}?id=a%26b")
    press(page, "Begin")
    press(page, "I agree to take part")
    is_sound(page, "Six divisions")
    for number in range(1, 7):
        page.locator(f"[name=q{number}]").nth(number).check()
    press(page, "Continue")
    page.get_by_role("textbox").fill("70")
    is_sound(page, "The first negotiation")
    press(page, "Start the negotiation")
    expect(page.locator("#preparation")).to_contain_text("70")
    is_sound(page, "Your preparation")
    press(page, "End negotiation")
    page.locator("#confirmation-yes").click()
    page.get_by_role("link", name="Continue").click()
    for option in page.get_by_role("radio", name="Agree", exact=True).all()[:2]:
        option.check()
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_be_visible()
    is_sound(page, "About that negotiation")
    page.locator(".has-error").get_by_role("radio", name="Neither").check()
    press(page, "Continue")
    is_sound(page, "This part is done")
    assert page.get_by_role("link", name="Continue").get_attribute("href").endswith("FIRST&survey_code=a%26b")

    link = page.get_by_label("Your link for coming back").input_value()
    page.context.clear_cookies()
    page.goto(link)
    is_sound(page, "Welcome back")
    press(page, "Continue")
    page.get_by_role("link", name="Withdraw").click()
    press(page, "Withdraw and erase")
    is_sound(page, "You have withdrawn")
    assert (
        page.get_by_role("link", name="Continue")
        .get_attribute("href")
        .endswith("withdrawn?survey_code=a%26b")
    )


def play(bots, step):
    """Make each one's moves, until all have left that step."""
    rng = Random(1)
    while playing := [
        current for bot in bots if (current := current_step(bot)) and current.step.name == step
    ]:
        for current in playing:
            if (data := kind_of(current.step).bot_turn(current, rng)) is not None:
                submit(current.participant, current.visit.turn, FormData(data))


@pytest.mark.slow
def test_a_class_from_its_code_to_its_debrief(page, browser, server, sign_in, researcher):
    study = example("hiring-class", researcher)
    sign_in(page, server, researcher)
    url = f"{server.url}/admin/studies/study/{study.pk}/class/"
    page.goto(url + "door/")
    code = page.locator(".code").inner_text()
    phones = [browser.new_context(viewport={"width": 390, "height": 800}).new_page() for _ in range(BROWSERS)]
    for number, phone in enumerate(phones):
        phone.goto(server.url + "/join")
        phone.get_by_label("The code on the screen").fill(code.lower())
        if number == 0:
            is_sound(phone, "Join your class")
        for button in ("Join", "I agree to take part", "Continue"):
            press(phone, button)
        phone.get_by_label("Your name").fill(f"Student {number}")
        press(phone, "Join")
    is_sound(phones[0], "Waiting for your instructor")
    bots = [Person(study).send(consent="yes").send().send(name=f"Bot {n}").row for n in range(BOTS)]
    expect(page.get_by_role("status").last).to_contain_text(f"Ready so far: {BOTS + BROWSERS}")
    is_sound(page, "Join your class")

    for step in ("first", "second"):
        page.goto(url)
        # A bot has no socket to show that it is there.
        Ticket.objects.filter(participant__in=bots).update(seen_at=timezone.now() + timedelta(hours=1))
        press(page, "Draw pairs")
        expect(page.get_by_role("button", name=f"Start {(BOTS + BROWSERS + 1) // 2} pairs")).to_be_enabled()
        if step == "first":
            is_sound(page, "The first pairs", within=".study-page")
        page.get_by_role("button", name="Start").click()
        for phone in phones:
            press(phone, "I am ready")
        for bot in bots:
            submit(bot, current_step(bot).visit.turn, FormData())
        for phone in phones:
            phone.wait_for_url("**/desk/**")
            expect(phone.locator("#turn")).to_have_text("Free talk")
            phone.get_by_label("Message").press_sequentially("Hello\n")
            expect(phone.locator("#thread")).to_contain_text("Hello")
        play(study.participants.all(), step)
        for phone in phones:
            phone.get_by_role("link", name="Continue").click()
            press(phone, "Join" if step == "first" else "Finish")
            expect(
                phone.get_by_role("heading", name="Waiting for your" if step == "first" else "Thank you")
            ).to_be_visible()
        for bot in bots:
            submit(bot, current_step(bot).visit.turn, FormData({"name": [f"Bot {bot.number}"]}))

    assert set(study.participants.values_list("exit_status", flat=True)) == {"done"}
    pairs = [frozenset(group.tickets.values_list("participant")) for group in Group.objects.all()]
    assert len(set(pairs)) == len(pairs)
    page.goto(url + "debrief/")
    is_sound(page, "The first job")


GERMAN = """
format_version: 1
title: Ein Fahrrad
rules: {language: de}
defaults: {scenario: rad, partner: laden, assistant: rat, view: full, may_switch_view: true, n_steps: 4}
steps:
  - {name: ja, kind: consent, title: Einwilligung, text: Machen Sie mit?}
  - {name: geld, kind: bonus, title: Geld}
  - name: kauf
    kind: rounds
    title: Kauf
    options: {answers_in_sight: true}
    items: [{name: target, kind: number, text: Ihr Ziel?, minimum: 0, maximum: 100}]
  - {name: rat, kind: feedback, title: Rückblick}
  - {name: frei, kind: rounds, title: Gespräch, changes: {protocol: free_talk, starting_draft: empty}}
  - {name: ende, kind: debrief, title: Zum Schluss}
materials:
  partner: {laden: {name: Laden, strategy: Linear, talks: true}}
  assistant: {rat: {name: Rat, autonomy: semi, on_action_requested: true}}
  scenario:
    rad:
      title: Fahrrad
      story: Ein Laden verkauft ein Rad.
      roles: [{name: Kundin, brief: Sparen Sie., no_deal_points: 10.5}, {name: Laden}]
      domain: points
      terms:
        issues:
          - name: Preis
            number: {low: 1000, high: 2000, unit: €}
            points_each: [-0.1, 0.1]
            zero_at: [2000, 1000]
          - {name: Lampen, divide: 2, points_each: [5, 1]}
"""
READ_ALL = """() => [...document.querySelectorAll(":not(script, noscript)")].flatMap((node) => [
  ...["aria-label", "placeholder", "title", "alt"].map((name) => node.getAttribute(name)),
  ...[...node.childNodes].filter((child) => child instanceof Text).map((child) => child.data),
]).join(" ")"""


def test_a_german_participant_meets_no_english_word(page, server):
    """Every word on every page, hidden ones too, is in the study's own file or in the German catalogue."""
    study = import_study(GERMAN.encode(), "de.yaml", None)
    publish(study, None)
    own = re.sub(
        r"(kind|view|protocol|starting_draft|strategy|domain|name(?=: [a-z])): \w+|\w+:|true", "", GERMAN
    )
    known = set(
        words_in(own + " ".join(str(message.string) for message in read(BUNDLED / "de.po") if message.id))
    )
    met = set()

    def go(name, role="button"):
        control = page.get_by_role(role, name=name, exact=True).first
        expect(control).to_be_visible()
        met.update(words_in(page.evaluate(READ_ALL)))
        control.click()

    page.goto(server.url + study.get_absolute_url())
    for name in ("Ich willige in die Teilnahme ein", "Weiter", "Verhandlung beginnen"):
        go(name)
    expect(page.get_by_text("Bitte beantworten Sie")).to_be_visible()
    page.get_by_role("textbox").fill("60")
    go("Verhandlung beginnen")
    go("Angebot senden")
    expect(page.locator("#on-table")).to_be_visible()
    for tab in page.get_by_role("tab").all():
        tab.click()
        expect(page.locator(f"#{tab.get_attribute('aria-controls')}")).not_to_be_empty()
        met.update(words_in(page.evaluate(READ_ALL)))
    page.get_by_role("button", name="Assistent").first.click()
    go("Gegenangebot entwerfen")
    expect(page.get_by_text("Ich habe einen Kompromiss entworfen")).to_be_visible()
    go("Schließen")
    go("Annehmen")
    go("Ja, annehmen")
    go("Weiter", "link")
    is_sound(page, "Zug für Zug")
    go("Weiter")
    go("Verhandlung beginnen")
    expect(page.locator("#turn")).to_have_text("Freies Gespräch")
    page.get_by_label("Nachricht", exact=True).press_sequentially("Guten Tag\n")
    expect(page.locator("#thread .words")).to_have_count(2)
    go("Verhandlung beenden")
    go("Ja, beenden")
    go("Weiter", "link")
    go("Abschließen")
    go("Widerrufen und meine Daten löschen", "link")
    assert met - known == {"parley"}
    assert len(met) > 300


def words_in(text):
    return re.findall(r"[^\W\d_]{2,}", text.casefold())


def test_a_right_to_left_desk_is_mirrored_and_fits_a_phone(page, server):
    scale = survey(item("a"), item("b", "slider", minimum=0, maximum=9), options={"matrix": True})
    study = published(scale, rounds(), rules={"language": "he"})
    page.goto(server.url + study.get_absolute_url())
    is_sound(page, "Survey")
    first, last = (option.bounding_box()["x"] for option in page.get_by_role("radio").all()[::4])
    assert first > last
    page.get_by_role("radio").first.check()
    page.get_by_role("textbox").fill("3")
    press(page, "Continue")
    press(page, "Start the negotiation")
    is_sound(page, "Your offer")
    assert page.locator(".talks").bounding_box()["x"] > page.locator("#editor").bounding_box()["x"]
