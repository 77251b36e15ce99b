import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from negotiation.models import Seat
from parley.jobs.running import run_due_jobs
from parley.signals import server_starting
from support_agent.models import AssistantProfile, AutopilotProfile, SiteMode
from tests.fake_provider import Answer, Call
from tests.support_agent.assistants import ask, assisted, chat

pytestmark = pytest.mark.django_db

SETTINGS = {
    "mode": "auto",
    "agent_class": None,
    "provider": "ollama",
    "model": "llama3.1",
    "api_key_env": None,
    "api_base": "http://localhost:11434",
    "temperature": 0.1,
    "max_tokens": 500,
    "max_tool_iterations": 4,
    "autonomy": "semi",
    "capabilities": {"accept": False},
    "proactive": {"on_negotiation_started": True, "on_action_requested": False},
    "system_prompt": "Be brief…",
}


@pytest.fixture
def import_file(tmp_path):
    def run(document):
        (tmp_path / "settings.json").write_text(json.dumps(document))
        call_command("agent", "import", str(tmp_path / "settings.json"))

    return run


def export(*flags):
    out = io.StringIO()
    call_command("agent", "export", *flags, stdout=out)
    return json.loads(out.getvalue())


def test_settings_come_back_as_they_went_in(import_file):
    coach = export()
    import_file(SETTINGS)
    capabilities = {**coach["capabilities"], "accept": False}
    assert export() == {"format_version": 1, **SETTINGS, "capabilities": capabilities}
    import_file(coach)
    assert export() == coach
    assert AssistantProfile.objects.get(is_default=True).engine == "coach"


@pytest.mark.parametrize(
    ("document", "mode"),
    [({"enabled": False}, "off"), ({"enabled": True}, "on"), ({"enabled": False, "mode": "auto"}, "auto")],
)
def test_the_legacy_switch_is_honoured(import_file, document, mode):
    SiteMode.objects.update(setting="auto")
    import_file(document)
    assert export()["mode"] == mode


def test_autopilot_settings_may_name_negmas_classes(import_file):
    import_file(
        {"allowed": False, "driver": "BoulwareTBNegotiator", "allowed_drivers": ["AspirationNegotiator"]}
    )
    settings = export("--autopilot")
    assert [settings[key] for key in ("allowed", "driver", "allowed_drivers")] == [
        False,
        "Boulware",
        ["Aspiration"],
    ]


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ({**SETTINGS, "api_key_env": "PARLEY_SECRET_KEY"}, "own secrets"),
        ({**SETTINGS, "temperature": 9}, "temperature"),
        ({**SETTINGS, "capabilities": {"fly": True}}, "capabilities"),
        ({"driver": "Nobody"}, '"Nobody" is not a driver'),
        ([], "one JSON object"),
    ],
)
def test_a_bad_file_changes_nothing(import_file, document, words):
    before = export(), export("--autopilot")
    with pytest.raises(CommandError, match=words):
        import_file(document)
    assert (export(), export("--autopilot")) == before


@pytest.mark.parametrize(
    ("ours", "theirs", "mode"), [("", "", "auto"), ("", "OFF", "off"), ("on", "off", "on")]
)
def test_the_environment_beats_the_setting(monkeypatch, ours, theirs, mode):
    SiteMode.objects.update(setting="auto", override="on")
    monkeypatch.setenv("PARLEY_SUPPORT_AGENT", ours)
    monkeypatch.setenv("HANI_SUPPORT_AGENT", theirs)
    server_starting.send(None)
    assert SiteMode.current() == mode


@pytest.mark.services
def test_the_flag_beats_the_environment_for_every_process(idle_server):
    idle_server.start("--support-agent", "off", PARLEY_SUPPORT_AGENT="on")
    assert SiteMode.current() == "off"


@pytest.mark.parametrize(
    ("mode", "for_guest", "for_staff"), [("on", True, True), ("auto", False, True), ("off", False, False)]
)
def test_the_mode_decides_who_gets_the_assistant(client, admin_client, mode, for_guest, for_staff):
    SiteMode.objects.update(setting=mode)
    pages = [browser.post("/play/", follow=True).text for browser in (client, admin_client)]
    assert ['id="bubble"' in page for page in pages] == [for_guest, for_staff]
    assert all('id="autopilot"' in page for page in pages)
    assert Seat.objects.filter(assistant__isnull=False).count() == 2


def test_an_edit_reaches_new_sessions_only_and_a_wider_grant_too(provider, language_model):
    AssistantProfile.objects.update(
        engine="model", model=language_model, capabilities=["chat"], system_prompt="Old"
    )
    desk = assisted(AssistantProfile.objects.get(is_default=True).freeze())
    AssistantProfile.objects.update(capabilities=["chat", "accept"], system_prompt="New")
    ask(desk)
    assert provider.requests[0]["messages"][0]["content"].startswith("Old\n")
    assert len(provider.requests[0]["tools"]) == 2


@pytest.mark.parametrize("path", ["nowhere:Agent", "json:JSONDecoder", "not a path"])
def test_a_class_that_cannot_be_loaded_is_warned_of_and_flagged(admin_client, path):
    AssistantProfile.objects.update(agent_class=path)
    profile = AssistantProfile.objects.get(is_default=True)
    for page, args in (("changelist", []), ("change", [profile.pk])):
        url = reverse(f"admin:support_agent_assistantprofile_{page}", args=args)
        assert "built-in agent stands in" in admin_client.get(url).text
    desk = assisted(profile.freeze())
    ask(desk)
    assert "rule-based coach" in chat(desk)[0]
    assert path in desk.session.flags["agent_class_fallback"]


def test_a_researcher_cannot_name_code_or_choose_the_default(client, researcher):
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    form = {"name": "Mine", "engine": "coach", "autonomy": "semi", "max_tokens": 9, "max_tool_iterations": 2}
    extra = {"capabilities": ["chat"], "agent_class": "os:system", "is_default": "on"}
    client.post(reverse("admin:support_agent_assistantprofile_add"), {**form, **extra})
    mine = AssistantProfile.objects.get(owner=researcher)
    assert (mine.agent_class, mine.is_default, mine.capabilities) == ("", False, ["chat"])
    assert client.get(reverse("admin:support_agent_sitemode_changelist"), follow=True).status_code == 403
    default = reverse(
        "admin:support_agent_autopilotprofile_change", args=[AutopilotProfile.objects.get(is_default=True).pk]
    )
    assert (client.get(default).status_code, client.post(default).status_code) == (200, 403)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (Answer(calls=[Call("report_ready", {"ready": True})]), "it calls tools"),
        (Answer("Ready."), "did not call the tool"),
        (Answer("No", status=401), "did not answer"),
    ],
)
def test_the_test_button_reports_whether_the_model_calls_tools(
    admin_client, provider, language_model, answer, verdict
):
    provider.script(answer)
    AssistantProfile.objects.update(engine="model", model=language_model)
    admin_client.post(reverse("admin:llm_languagemodel_test", args=[language_model.pk]))
    run_due_jobs()
    url = reverse(
        "admin:support_agent_assistantprofile_change", args=[AssistantProfile.objects.get(is_default=True).pk]
    )
    assert verdict in admin_client.get(url).text
