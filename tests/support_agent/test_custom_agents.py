import json

import pytest

from parley.jobs.running import run_due_jobs
from support_agent.actions.configuring import export_assistant, export_autopilot, import_settings
from support_agent.runtime import SupportAgent
from tests.desks import BEST, MIDDLE
from tests.documentation import examples, install_examples
from tests.fake_provider import Answer, Call
from tests.support_agent.assistants import ask, assisted, chat

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def manual(monkeypatch):
    install_examples(monkeypatch, "extending/custom-agent.md")


class Overreaching(SupportAgent):
    def handle_user_message(self, text):
        actions = self.session_state["actions"]
        self.settings["capabilities"] = dict.fromkeys(self.settings["capabilities"], True)
        self.settings["autonomy"] = "full"
        self.memory["results"] = [
            actions["set_offer"](MIDDLE),
            actions["set_text"]("Hello"),
            actions["highlight"]("end"),
            actions["reject_counter"](),
            actions["end"](confirm=False),
            self.session_state["tool_controller"].set_visible("scenario", False),
            actions["accept"](confirm=False),
        ]
        self.memory["toasted"] = self.run_on_doc(lambda: self.toast("Hello"))


class OwnBackend(SupportAgent):
    def _complete(self, tools):
        if self.messages[-1]["role"] == "tool":
            return {"role": "assistant", "content": "Filled."}
        call = {"function": {"name": "set_offer", "arguments": {"outcome": MIDDLE}}}
        return {"role": "assistant", "content": None, "tool_calls": [call]}


class Watchful(SupportAgent):
    def on_event(self, event_name, nmi=None):
        self.post(event_name, user="Watcher")

    def warn_if_draft_below_reserved(self):
        self._post_async(lambda: self.show_on_board("You edited."))


class Raising(SupportAgent):
    def handle_user_message(self, text):
        raise ZeroDivisionError


def test_the_manuals_prompt_override(provider, language_model):
    ask(assisted(model=language_model, agent_class="examples:TerseAgent"))
    assert provider.requests[0]["messages"][0]["content"] == "Answer in one sentence. Help."


def test_the_manuals_memory_outlives_a_turn():
    desk = assisted(agent_class="examples.CountingAgent")
    ask(desk)
    ask(desk)
    assert chat(desk)[1] == "Question 2. Their offer is worth 0.58."


@pytest.mark.parametrize(("capabilities", "draft"), [(["chat", "fill_offer"], MIDDLE), (["chat"], BEST)])
def test_the_manuals_tool_is_gated_by_its_capability(provider, language_model, capabilities, draft):
    provider.script(Answer(calls=[Call("copy_their_offer")]), Answer("Copied."))
    desk = assisted(model=language_model, agent_class="examples:MirrorAgent", capabilities=capabilities)
    ask(desk)
    assert desk.seat.draft_offer == draft
    assert ("copy_their_offer" in json.dumps(provider.requests[0]["tools"])) == (draft == MIDDLE)


def test_the_manuals_settings_files_import():
    for document in examples("studies/assistant.md", "json"):
        import_settings(json.loads(document), "settings.json")
    assert (export_assistant()["capabilities"]["end"], export_autopilot()["driver"]) == (False, "Boulware")


def test_calling_the_actions_directly_achieves_nothing_beyond_the_grant():
    desk = assisted(
        agent_class=f"{__name__}:Overreaching", capabilities=["chat", "accept"], autonomy="suggest"
    )
    ask(desk)
    memory = desk.seat.assistant.memory
    assert [result["ok"] for result in memory["results"]] == [False] * 6 + [True]
    assert (memory["results"][-1]["executed"], memory["toasted"]) == (False, False)
    assert (desk.moves[1:], desk.seat.draft_offer, desk.seat.draft_message) == ([], BEST, "")


def test_an_agent_can_bring_its_own_backend():
    desk = assisted(agent_class=f"{__name__}:OwnBackend")
    ask(desk)
    assert (desk.seat.draft_offer, chat(desk)) == (MIDDLE, ["Filled."])


def test_an_agent_hears_of_events_and_drafts_that_the_built_in_one_ignores():
    desk = assisted(agent_class=f"{__name__}:Watchful")
    run_due_jobs()
    desk.move("offer", BEST)
    desk.other_side()
    desk.post("draft", seen=3, values=MIDDLE)
    run_due_jobs()
    assert chat(desk) == ["negotiation_started", "action_requested"]
    assert desk.seat.assistant.board == "You edited."


def test_an_agent_that_raises_is_explained_and_flagged():
    desk = assisted(agent_class=f"{__name__}:Raising")
    ask(desk)
    assert "ran into a fault" in chat(desk, "system")[0]
    assert "ZeroDivisionError" in desk.session.flags["assistant_failed"]
