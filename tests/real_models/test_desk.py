import pytest
from playwright.sync_api import expect

from negotiation.importing import read_scenario
from negotiation.importing.folders import read_path
from support_agent.models.design import default_prompt
from support_agent.specs import AssistantSpec
from tests.desks import sit_down
from tests.servers import wait_for
from tests.support_agent.assistants import chat, panel
from tests.support_agent.test_browser import ask

pytestmark = pytest.mark.browser

PATIENCE_SECONDS = 2400
# A CPU reads a prompt slowly, and each tool makes it longer.
GRANT = ["chat", "fill_offer", "fill_text", "submit_counter", "accept", "end"]


def test_a_person_gets_advice_and_a_draft_and_hands_over(page, server, samples, real_model, tmp_path):
    found = read_scenario(read_path(samples / "scenarios/ItexvsCypress"))
    spec = AssistantSpec(
        name="Real",
        model=real_model.freeze(),
        system_prompt=default_prompt(),
        capabilities=GRANT,
        autonomy="suggest",
    )
    seat = panel(spec, autopilot={"driver": "Support Agent"})
    scenario = found.spec(list(found.profiles))
    desk = sit_down("Boulware", seat=seat, scenario=scenario, first_mover=1, n_steps=2, time_limit=None)
    desk.open_in(page, server)
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    expect(page.get_by_role("log").locator("article")).to_have_count(1)

    def patiently(condition):
        """It asks once a second, to leave the CPU to the model."""
        wait_for(lambda: condition() or page.wait_for_timeout(1000), PATIENCE_SECONDS)

    def answered(questions):
        wait_for(lambda: len(chat(desk, "person")) == questions)
        patiently(lambda: not desk.seat.assistant.open_turns.exists())
        expect(page.get_by_role("button", name="Stop")).to_be_hidden()
        print(list(desk.seat.chat_messages.values_list("author", "text", "first_word_ms")))

    ask(page, "Is their offer good? Answer in two sentences.")
    page.locator("#writing:visible, #chat .by-agent.chat-line, #chat .by-system").first.wait_for()
    has_streamed = page.locator("#writing").is_visible()
    page.screenshot(path=tmp_path / "streaming.png")
    answered(1)

    ask(page, "Draft an offer with Price $3.98 and Delivery 45 days.")
    answered(2)
    page.screenshot(path=tmp_path / "drafted.png")
    drafted = desk.seat.draft_offer

    page.get_by_role("switch", name="Autopilot").click()
    wait_for(lambda: desk.seat.assistant.autopilot_on)
    patiently(lambda: not (desk.session.is_running and desk.seat.assistant.autopilot_on))
    print(list(desk.session.moves.values_list("actor", "kind", "offer", "message")), desk.session.flags)
    page.wait_for_timeout(4000)
    page.screenshot(path=tmp_path / "finished.png")

    assert has_streamed
    assert (drafted["Price"], drafted["Delivery"]) == ("$3.98", "45 days")
    assert not any("tool_call" in text or "think>" in text for text in chat(desk))
    assert not desk.session.is_running
    assert "autopilot" in [actor for actor, _kind in desk.moves]
