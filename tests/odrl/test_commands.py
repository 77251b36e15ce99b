import io
import json

import pytest
from django.core.management import CommandError, call_command

from odrl import count_hard_violations
from parley.cli import main
from tests.odrl.documents import scenario, term, use


@pytest.fixture
def save(tmp_path):
    def write(name, document):
        (tmp_path / name).write_text(json.dumps(document))
        return str(tmp_path / name)

    return write


def save_scenario(save, documents):
    names = ("provider", "consumer", "hard_provider", "hard_consumer")
    return [save(f"{name}.json", document) for name, document in zip(names, documents, strict=True)]


def test_normalize_prints_one_spelling(save, capsys):
    call_command("odrl", "normalize", save("p.json", {"odrl:permission": {"action": {"@id": "odrl:use"}}}))
    assert json.loads(capsys.readouterr().out)["permission"] == [{"action": "use"}]


def test_json_is_printed_as_utf8_in_any_locale(save, monkeypatch):
    printed = io.BytesIO()
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(printed, "ascii", write_through=True))
    policy = save("p.json", use(term("spatial", "eq", "Łódź")))
    monkeypatch.setattr("sys.argv", ["parley", "odrl", "normalize", policy])
    main()
    assert "Łódź" in printed.getvalue().decode()


def test_check_explains_a_violation_and_exits_with_1(save, capsys):
    files = (
        save("a.json", use(term("count", "lteq", 80))),
        "--hard",
        save("h.json", use(term("count", "gt", 9))),
    )
    call_command("odrl", "check", *files, "--role", "assignee")
    assert "is lawful for the assignee" in capsys.readouterr().out
    with pytest.raises(CommandError, match="1 violation") as caught:
        call_command("odrl", "check", *files, "--role", "assigner")
    assert caught.value.returncode == 1
    assert "grants more than the hard policy allows" in capsys.readouterr().out


def test_bad_input_exits_with_2(save):
    with pytest.raises(CommandError, match=r'offer\.json: permission "use", constraint 1: "P1X"') as caught:
        call_command("odrl", "normalize", save("offer.json", use(term("elapsedTime", "lt", "P1X"))))
    assert caught.value.returncode == 2


def test_negotiate_shows_the_rounds_and_writes_the_agreement(save, tmp_path, capsys):
    documents = scenario(0)
    save_scenario(save, documents)
    call_command("odrl", "negotiate", str(tmp_path), "--out", str(tmp_path / "deal.json"))
    assert "Round 2: Provider" in capsys.readouterr().err
    agreement = json.loads((tmp_path / "deal.json").read_text())
    assert agreement["@type"] == "odrl:Agreement"
    assert count_hard_violations(agreement, documents[2]) == 0


def test_negotiate_says_why_there_is_no_agreement(save):
    with pytest.raises(CommandError, match=r"No lawful deal exists:\n.*exclude each other"):
        call_command("odrl", "negotiate", *save_scenario(save, scenario(0, feasible=False)))
