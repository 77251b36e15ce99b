import json

import pytest
from django.core.management import CommandError, call_command

from mediation import Decision, Mediator, Utterance, load_runs
from mediation.scenarios import bundled_scenarios
from tests.fake_provider import Answer
from tests.mediation.fake_model import answer

RUN = ("run", "--scenario", "insurer_drug_contract", "--output", "run.json")


class Greeter(Mediator):
    def decide(self, talk, rng):
        return Decision(None if talk.turns else Utterance(text="Welcome."))


@pytest.fixture
def parley(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        capsys.readouterr()
        call_command("mediation", *map(str, arguments))
        return capsys.readouterr().out

    return command


@pytest.fixture
def fake(provider):
    provider.respond = answer
    return "openai/gpt-4o-mini", "--api-base", provider.api_base()


def test_scenarios_are_listed_slug_first(parley):
    assert [line.split()[0] for line in parley("scenarios", "list").splitlines()] == list(bundled_scenarios())


def test_a_run_replaces_its_file_and_its_metrics_recompute(parley, tmp_path):
    (tmp_path / "run.json").write_text("old")
    assert "rule-based" in parley(*RUN, "--seed", 4, "--max-turns", 25, "--difficulty", "hard")
    document = json.loads((tmp_path / "run.json").read_text())
    assert (document["version"], document["configuration"]["seed"], len(document["conversation"])) == (
        1,
        4,
        25,
    )
    assert load_runs("run.json")[0].to_document() == document
    (tmp_path / "bare.json").write_text(json.dumps(document["trajectory"]))
    assert json.loads(parley("metrics", "bare.json")) == document["metrics"]
    printed = json.loads(parley("metrics", "run.json", "--definitions", "authors"))
    assert (printed["definitions"], printed["cc"]) == ("authors", document["metrics"]["cc"])
    assert "rule-based" in printed["notice"]


def test_a_second_judge_is_added_beside_the_first(parley, fake):
    parley(*RUN, "--max-turns", 3)
    assert "rule-based and openai/gpt-4o-mini: correlation" in parley(
        "evaluate", "run.json", "--judge-model", *fake
    )
    assert json.loads(parley("metrics", "run.json"))["judge"] == "openai/gpt-4o-mini"
    assert json.loads(parley("metrics", "run.json", "--judge", "rule-based"))["judge"] == "rule-based"


def test_a_transcript_is_judged_once_and_never_overwritten(parley, fake, provider, tmp_path):
    (tmp_path / "talk.csv").write_text("speaker,text\nA,Hi\nB,Hello\n")
    parley("evaluate", "talk.csv", "--topic", "Rent", "--judge-model", *fake)
    calls = len(provider.requests)
    parley("import", "talk.csv", "--topic", "Rent")
    parley("evaluate", "runs/talk.json", "--judge-model", *fake)
    assert len(provider.requests) == calls > 0
    for arguments in ("--output", "talk.csv"), ("--topic", "Pets"):
        with pytest.raises(CommandError, match="Give another --output"):
            parley("import", "talk.csv", *arguments)


def test_the_conversation_is_kept_when_the_judge_cannot_be_reached(parley, fake, provider):
    provider.script(Answer("Wrong key.", status=401))
    with pytest.raises(CommandError, match="Wrong key"):
        parley(*RUN, "--max-turns", 3, "--judge-model", *fake)
    assert len(load_runs("run.json")[0].conversation) == 3
    with pytest.raises(CommandError, match="Evaluate it first"):
        parley("metrics", "run.json")


def test_a_mediator_from_the_settings_can_be_named(parley, settings):
    settings.PARLEY_MEDIATORS = {"greeter": f"{__name__}.Greeter"}
    parley(*RUN, "--mediator", "greeter", "--max-turns", 2)
    [run] = load_runs("run.json")
    assert (run.configuration.mediator, run.conversation[0].text) == ("greeter", "Welcome.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "--scenario", "nope"), "neither a file nor a bundled scenario"),
        ((*RUN, "--mediator", "os.system"), "is not a mediator"),
        ((*RUN, "--difficulty", "brutal"), "is not a difficulty"),
        ((*RUN, "--max-turns", 0), "Give from 1 to 1000"),
        ((*RUN[:-1], "."), "is not a file"),
        (("metrics", "missing.json"), "No such file"),
        (("metrics", "newer.json"), "Upgrade Parley"),
        (("metrics", "cut.json"), "this is not JSON"),
        (("evaluate", "other.json"), "holds no conversation"),
    ],
)
def test_bad_input_is_explained(parley, tmp_path, arguments, message):
    (tmp_path / "newer.json").write_text('{"format": "parley-mediation-run", "version": 2}')
    (tmp_path / "cut.json").write_text('{"format": "parley-med')
    (tmp_path / "other.json").write_text("{}")
    with pytest.raises(CommandError, match=message):
        parley(*arguments)
