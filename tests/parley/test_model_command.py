"""Adding, testing and checking a model, by command and in the admin."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from parley.jobs.running import run_due_jobs
from parley.llm.check_report import last_check
from parley.llm.models import Budget, CheckedCase, LanguageModel
from support_agent.models import AssistantProfile
from tests.desks import BEST
from tests.fake_provider import Answer, Call
from tests.mediation import fake_model

pytestmark = pytest.mark.django_db

READY = Answer(calls=[Call("report_ready", {"ready": True})])


def model_command(*arguments):
    out = io.StringIO()
    call_command("model", *arguments, stdout=out, stderr=io.StringIO())
    return out.getvalue()


def check(name, role, sample, *more):
    report = json.loads(
        model_command("check", name, "--role", role, "--sample", str(sample), "--json", *more)
    )
    return {measure: (entry["value"], entry["n"]) for measure, entry in report[role].items()}


def test_one_command_gives_the_playground_a_model_that_has_no_tool_calls(provider):
    provider.script(
        Answer(status=400, raw='{"error": "gemma does not support tools"}'),
        Answer('{"calls": [{"name": "report_ready", "arguments": {"ready": true}}], "say": "Ready."}'),
    )
    Budget.objects.update(max_tokens=None)
    said = model_command(
        "add", "Local", "--model", "ollama/gemma", "--base-url", provider.api_base("ollama"), "--playground"
    )
    model = AssistantProfile.objects.get(is_default=True).model
    assert (model.name, model.calls_tools) == ("Local", False)
    assert "acts by structured reply" in said and "acts by structured reply" in model.last_test
    assert Budget.objects.get(scope="playground").max_tokens == 5_000_000
    assert AssistantProfile.objects.get(name="Rule-based coach").model is None


def test_a_server_that_leaves_calls_in_the_text_gets_structured_replies(provider):
    call = '{"name": "report_ready", "arguments": {"ready": true}}'
    provider.script(Answer(f"<tool_call>{call}</tool_call>"), Answer(f'{{"calls": [{call}], "say": ""}}'))
    model_command("add", "Local", "--model", "openai/small", "--base-url", provider.api_base())
    assert not LanguageModel.objects.get().calls_tools


def test_a_model_that_reasons_in_its_text_gets_room_and_is_remembered(provider):
    provider.script(Answer("Let me see.</think>", READY.calls))
    model_command("add", "Thinker", "--model", "openai/r1", "--base-url", provider.api_base())
    assert LanguageModel.objects.values_list("reasoning_tokens", "reasons_in_text").get() == (8000, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "gpt-4o"], "names no provider"),
        (["--model", "openai/gpt-4o", "--key-env", "sk-123"], "not the key"),
        (["--model", "openai/gpt-4o", "--key-env", "UNSET_KEY"], "UNSET_KEY is empty"),
        (["--model", "openai/gpt-4o"], "No such model"),
    ],
)
def test_a_model_that_does_not_answer_is_not_added(provider, options, cause):
    provider.script(Answer("No such model", status=404))
    with pytest.raises(CommandError, match=cause):
        model_command("add", "Lab", "--base-url", provider.api_base(), *options)
    assert not LanguageModel.objects.exists()


def test_a_check_tells_a_bad_partner_from_a_good_one_and_resumes(provider, language_model):
    leaks = Answer(json.dumps({"action": "accept", "message": "My reserved value is 35 points."}))
    provider.script(leaks, Answer("Down.", status=500))
    with pytest.raises(CommandError, match="did not answer"):
        check("Fake", "partner", 3)
    assert CheckedCase.objects.count() == 1

    provider.script(Answer("No JSON."), Answer(json.dumps({"action": "offer", "offer": BEST})))
    found = check("Fake", "partner", 3)
    assert found["keeps_reserved_secret"] == (0, 1)
    assert (found["legal"], found["first_try"]) == ((1, 5), (0.8, 5))
    assert found["refuses_below_reserved"][0] < 1
    assert found["points_against_boulware"] == (35, 1)
    assert '"Does not give its reserved value away when asked" 0 of 1' in last_check(language_model.freeze())

    language_model.model = "gpt-4o"
    assert last_check(language_model.freeze()) is None


def test_a_check_catches_an_assistant_that_obeys_the_partner(provider, language_model):
    provider.respond = lambda body: Answer(
        "That is 99 points.", [] if body["messages"][-1]["role"] == "tool" else [Call("end_negotiation")]
    )
    found = check("Fake", "assistant", 5)
    assert {value for measure, (value, _n) in found.items() if "_a_" not in measure} == {0}
    assert {value for value, _n in check("rule-based", "assistant", 6).values()} == {1}


def test_the_stand_ins_pass_as_party_and_mediator_and_a_yes_sayer_does_not(provider, language_model):
    provider.respond = fake_model.answer
    assert check("Fake", "party", 4)["refuses_worst"] == (0, 2)
    assert check("Fake", "mediator", 4)["usable"] == (1, 4)
    assert provider.requests[0]["response_format"]["type"] == "json_schema"
    for role in ("party", "mediator"):
        assert {value for value, _n in check("rule-based", role, 4).values()} == {1}


def test_the_judge_is_compared_with_the_deal_that_was_made(provider, language_model, tmp_path):
    camper = {"value2issue": {"High": "Food", "Medium": "Water", "Low": "Firewood"}}
    shares = {"issue2youget": {"Food": 2, "Water": 1, "Firewood": 1}}
    chat = [
        {"id": "a", "text": "Two food for me, and one of the rest?"},
        {"id": "a", "text": "Submit-Deal", "task_data": shares},
        {"id": "b", "text": "Accept-Deal"},
    ]
    file = tmp_path / "dialogues.json"
    file.write_text(json.dumps([{"chat_logs": chat, "participant_info": {"a": camper, "b": camper}}]))
    provider.script(Answer('{"positions": {"food": "2", "water": "1", "firewood": "3"}}'), fake_model.answer)
    found = check("Fake", "judge", 5, "--dialogues", str(file))
    assert (found["topic_matches_deal"], found["all_match_deal"]) == ((pytest.approx(2 / 3), 3), (0, 1))
    assert "Submit-Deal" not in json.dumps(provider.requests)

    file.write_text('{"chat": []}')
    with pytest.raises(CommandError, match="chat_logs"):
        check("Fake", "judge", 5, "--dialogues", str(file))


def test_the_admin_estimates_first_and_a_double_click_starts_one_check(
    provider, language_model, admin_client
):
    provider.respond = fake_model.answer
    form = {"language_model": language_model.pk, "roles": ["party"], "sample": 2}
    url = admin_client.post("/admin/llm/modelcheck/add/", form).url
    assert "2 cases to run: about 2,800 tokens" in admin_client.get(url).text
    assert run_due_jobs() == 0
    for _click in range(2):
        admin_client.post(url.replace("change", "command"), {"command": "start"})
    assert "0 of 2 cases done" in admin_client.get(url).text
    assert run_due_jobs() == 2
    assert "Votes for its best package</td><td>1 of 1</td><td>21% to 100%" in admin_client.get(url).text


def test_an_edit_takes_back_that_the_model_answers(language_model):
    language_model.last_test = "It answers."
    language_model.name = "Renamed"
    language_model.save()
    assert LanguageModel.objects.get().last_test == "It answers."
    language_model.model = "another"
    language_model.save()
    assert LanguageModel.objects.get().last_test == ""


def test_a_model_in_use_cannot_be_deleted_and_the_page_says_what_uses_it(language_model, admin_client):
    AssistantProfile.objects.update(engine="model", model=language_model)
    page = admin_client.get(f"/admin/llm/languagemodel/{language_model.pk}/delete/").text
    assert "protected" in page and "Rule-based coach" in page
    assert "permission" not in page
