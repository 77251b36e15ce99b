import threading

import pytest
from playwright.sync_api import expect

from negotiation.models import Session
from parley.llm.models import LLMCall
from support_agent.models import Advice, AssistantProfile
from tests.desks import BEST, MIDDLE, sit_down
from tests.fake_provider import Answer, Call
from tests.negotiation.folders import genius, zipped
from tests.servers import wait_for
from tests.support_agent.assistants import assisted, chat, panel

pytestmark = pytest.mark.browser

ITEX_OFFER = {"Price": "$3.47", "Delivery": "45 days", "Payment": "30 days after delivery"}


def ask(page, text):
    if page.get_by_label("Ask your assistant").is_hidden():
        page.get_by_role("button", name="Assistant").click()
    page.get_by_label("Ask your assistant").fill(text)
    page.keyboard.press("Enter")


@pytest.mark.parametrize(
    ("source", "engine"), [("ItexvsCypress", "coach"), ("ItexvsCypress", "model"), ("trip", "coach")]
)
def test_from_an_import_to_an_agreement(
    request, page, server, sign_in, admin_user, provider, language_model, source, engine
):
    files = genius()
    if source != "trip":
        files = {
            file.name: file.read_bytes()
            for file in (request.getfixturevalue("samples") / "scenarios" / source).iterdir()
        }
    if engine == "model":
        AssistantProfile.objects.update(engine="model", model=language_model)
        provider.script(Answer(calls=[Call("set_offer", {"outcome": ITEX_OFFER})]), Answer("I drafted one."))
    sign_in(page, server, admin_user)
    page.goto(f"{server.url}/admin/negotiation/scenario/")
    page.get_by_role("link", name="Import a zip").click()
    upload = {"name": f"{source}.zip", "mimeType": "application/zip", "buffer": zipped(files).read()}
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Play it").click()
    page.get_by_text("More options").click()
    page.get_by_label("Who opens").select_option("other")
    page.get_by_role("button", name="Start").click()
    turns = page.get_by_role("log").locator("article")
    expect(turns).to_have_count(1, timeout=120_000)

    ask(page, "Please suggest a counter-offer")
    expect(page.get_by_text("I drafted")).to_be_visible(timeout=120_000)
    page.get_by_role("button", name="Send offer").click()
    expect(turns).to_have_count(3)
    if Session.objects.get().is_running:
        page.get_by_role("button", name="Accept", exact=True).click()
        page.get_by_role("button", name="Yes, accept").click()

    expect(page.get_by_role("heading", name="You reached an agreement")).to_be_visible()
    assert (Session.objects.get().title, Advice.objects.get().was_adopted) == (source, True)
    assert LLMCall.objects.count() == (2 if engine == "model" else 0)


@pytest.mark.services
@pytest.mark.slow
def test_the_agents_effects_appear_live_and_drivers_finish_rounds(page, server, provider, language_model):
    calls = [
        Call("send_toast", {"message": "Mind the <i>clock</i>", "level": "warning"}),
        Call("show_on_board", {"content": "**Hold** on salary"}),
        Call("move_tool", {"name": "trace", "pane": "upper", "position": 0}),
    ]
    accept = Answer(calls=[Call("accept_offer")])
    provider.script(
        Answer(calls=calls), Answer("Arranged."), accept, Answer("Asked."), accept, Answer("Shown."), accept
    )
    desk = assisted(model=language_model, autonomy="semi", autopilot={"driver": "Support Agent"})
    desk.open_in(page, server)

    ask(page, "Set me up")
    expect(page.locator("#toasts .toast.warning:visible")).to_contain_text(
        "Mind the <i>clock</i>", timeout=120_000
    )
    expect(page.get_by_role("region", name="Board").locator("strong")).to_have_text("Hold")
    expect(page.get_by_role("region", name="Upper tools").get_by_role("tab").first).to_have_text("Trace")
    expect(page.get_by_text("Moved the tool “Trace”.")).to_be_visible()

    ask(page, "Accept it")
    expect(page.get_by_text("Your assistant proposes to accept")).to_be_visible()
    expect(page.get_by_label("Ask your assistant")).to_be_focused()
    page.reload()
    page.get_by_role("button", name="Review").click()
    expect(page.get_by_role("dialog")).to_contain_text("Your assistant proposes this")
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    wait_for(lambda: desk.seat.assistant.confirmation is None)

    page.get_by_role("button", name="Assistant").click()
    page.get_by_text("Capabilities").click()
    page.get_by_label("Autonomy").select_option("suggest")
    wait_for(lambda: desk.seat.assistant.autonomy == "suggest")
    page.get_by_text("Capabilities").click()
    ask(page, "Accept it")
    expect(page.locator("#accept.highlighted")).to_be_visible()
    expect(page.get_by_text("Shown.")).to_be_visible()
    assert desk.session.is_running

    page.get_by_role("switch", name="Autopilot").click()
    expect(page.get_by_role("heading", name="You reached an agreement")).to_be_visible()
    assert desk.moves[-1] == ("autopilot", "accept")

    driven = sit_down("Linear", seat=panel(autopilot={"may_choose_driver": True, "step_delay": 0.4}))
    driven.open_in(page, server)
    page.get_by_label("Driver").select_option("Boulware")
    wait_for(lambda: driven.seat.assistant.driver == "Boulware")
    page.get_by_role("switch", name="Autopilot").click()
    expect(page.get_by_role("button", name="Send offer")).to_be_hidden()
    expect(page.get_by_role("log")).to_contain_text("by autopilot")
    page.goto("about:blank")
    server.kill()
    server.start()
    wait_for(lambda: not driven.session.is_running, 120)
    page.goto(server.url + driven.url)
    expect(page.get_by_role("heading", name="You reached an agreement")).to_be_visible()


def overlap(first, second):
    a, b = first.bounding_box(), second.bounding_box()
    return all(
        a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in (("x", "width"), ("y", "height"))
    )


def test_a_reply_streams_and_the_assistant_keeps_out_of_the_way(page, server, provider, language_model):
    stalled = threading.Event()
    drafts = [
        Call("set_offer", {"outcome": MIDDLE}),
        Call("send_toast", {"message": "Look it over."}, id="b"),
    ]
    provider.script(
        Answer("**Hold** firm on the salary, and then " + "wait " * 8, halfway=stalled),
        Answer(calls=drafts),
        Answer("I drafted one."),
        Answer(calls=[Call("accept_offer")]),
        Answer("Please confirm."),
    )
    desk = assisted(model=language_model, autonomy="semi", autopilot={"driver": "Support Agent"})
    desk.open_in(page, server)
    page.get_by_role("button", name="Assistant").click()
    assert not overlap(page.locator("#assistant"), page.locator(".reference"))

    starter = page.get_by_role("button", name="Is their offer good?")
    # A browser's translation wraps the label and changes its words.
    starter.evaluate(
        "node => { node.innerHTML = '<font>Ist es gut?</font>'; node.firstChild.click(); node.click(); }"
    )
    expect(page.locator("#writing strong")).to_have_text("Hold", timeout=120_000)
    page.reload()
    page.get_by_role("button", name="Assistant").click()
    expect(page.locator("#writing")).to_contain_text("firm on the salary")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#chat")).to_contain_text("Not finished")
    stalled.set()
    assert chat(desk, "person") == ["Is their offer good?"]

    page.set_viewport_size({"width": 390, "height": 800})
    ask(page, "Draft one")
    expect(page.get_by_text("I drafted one.")).to_be_visible()
    assert not overlap(page.locator("#toasts"), page.locator(".switches"))
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Undo").click()
    wait_for(lambda: desk.seat.draft_offer == BEST)

    ask(page, "Accept it")
    page.keyboard.type("and then")
    expect(page.get_by_text("Your assistant proposes to accept")).to_be_visible()
    page.keyboard.type(" we go")
    expect(page.get_by_label("Ask your assistant")).to_have_value("and then we go")
    assert not overlap(page.locator("#proposal"), page.locator("#ask"))
    page.get_by_role("button", name="Review").click()
    page.get_by_role("button", name="Yes, accept").click()
    expect(page.get_by_role("heading", name="You reached an agreement")).to_be_visible()
