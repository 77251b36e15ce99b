import json

import pytest

from mediation import evaluate, load_runs
from mediation.llm import build_client
from mediation.runs.files import read_runs
from mediation.scenarios import Scenario
from tests.mediation.fake_model import FakeModel, answer

CLEAN = 'speaker,text\nDesign,"Top floor, please."\nSales,Not in May.\nMediator,Could you trade?\n'


def said(content, **options):
    [run] = read_runs(content if isinstance(content, bytes) else content.encode(), "talk.csv", **options)
    return [(turn.speaker, turn.text) for turn in run.conversation]


def campers(*ending):
    priorities = {"ann": ("Water", "Food", "Firewood"), "bo": ("Firewood", "Food", "Water")}
    deal = {"issue2youget": {"Firewood": "3", "Food": "1", "Water": "0"}}
    messages = [
        ("ann", "I need water.", {}),
        ("bo", "Submit-Deal", deal),
        *(("ann", text, {}) for text in ending),
    ]
    dialogue = {
        "dialogue_id": 7,
        "chat_logs": [{"id": who, "text": text, "task_data": data} for who, text, data in messages],
        "participant_info": {
            who: {"value2issue": dict(zip(("High", "Medium", "Low"), items, strict=True))}
            for who, items in priorities.items()
        },
    }
    return read_runs(json.dumps([dialogue]).encode(), "casino.json")[0]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Session 4\n\n" + CLEAN + ",\n\n",
        " Text ;SPEAKER;time\nTop floor, please.;design;1\n;;\n"
        "Not in May.;SALES ;2\nCould you trade?;mediator;3",
        "speaker\ttext\nDesign\tTop floor, please.\nSales\tNot in May.\n"
        "speaker\ttext\nMediator\tCould you trade?",
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(content):
    assert said(content) == [
        ("design", "Top floor, please."),
        ("sales", "Not in May."),
        ("mediator", "Could you trade?"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("who,what\nA,Hi\nB,Hello\n", 'a row that has "speaker" and "text"'),
        (CLEAN + "Sales,Yes, gladly\n", "line 5: it has more cells than the header"),
        (CLEAN + ",Yes\n", "line 5: it has no speaker"),
        (CLEAN + 'Sales,"Yes\nDesign,Good\n', "line 5: its quotes do not pair up"),
        ("speaker,text\nA,Hi\n", "the parties who speak number 1"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN + "Sales,Again\n" * 1000, "more than the limit of 1,000 turns"),
    ],
    ids=range(7),
)
def test_a_faulty_csv_is_explained(content, message):
    with pytest.raises(ValueError, match=message):
        said(content)


def test_a_column_of_conversations_splits_the_file():
    table = b"conversation_num,speaker,text\n1,A,Hi\n,B,Hello\n2,A,Again\n2,C,Yes\n1,A,Bye\n"
    runs = read_runs(table, "talk.csv")
    assert [(run.scenario.slug, [turn.text for turn in run.conversation]) for run in runs] == [
        ("talk_1", ["Hi", "Hello", "Bye"]),
        ("talk_2", ["Again", "Yes"]),
    ]


def test_names_that_differ_in_a_vowel_sign_or_a_symbol_are_different_speakers():
    names = ["रीमा", "रोमा", "🦊", "🐻", "Dr. Lee"]
    table = "speaker,text\n" + "".join(f"{name},Hi\n" for name in [*names, "dr lee"])
    [run] = read_runs(table.encode(), "talk.csv", ["किराया", "कराया"])
    assert [run.scenario.name_of(turn.speaker) for turn in run.conversation] == [*names, "Dr. Lee"]
    assert len(run.scenario.topics) == 2


def test_a_csv_of_a_scenario_must_have_its_parties(office_move):
    assert len(said(CLEAN, scenario=Scenario(**office_move))) == 3
    with pytest.raises(ValueError, match='"Legal" is not a party of office_move'):
        said(CLEAN + "Legal,Wait.\n", scenario=Scenario(**office_move))


def test_without_briefs_a_party_opens_with_its_first_stance():
    [run] = read_runs(CLEAN.encode(), "talk.csv", ["Floor", "Moving date"])
    model = FakeModel()
    evaluate(run, model.client)
    assert "opening stances" not in model.tasks
    assert {topic: len(series) for topic, series in run.trajectory.consensus.items()} == {
        "floor": 4,
        "moving_date": 4,
    }
    assert run.trajectory.mediator_turns == [3]


def test_the_rule_based_judge_refuses_free_text():
    with pytest.raises(ValueError, match="cannot read free text"):
        evaluate(campers("Accept-Deal"))


def test_a_casino_deal_is_scored_from_the_priorities():
    assert campers("Accept-Deal").outcome.points == {"ann": 23, "bo": 19}
    assert campers("Reject-Deal", "Walk-Away").outcome.points == {"ann": 5, "bo": 5}


def test_the_casino_samples_import_with_the_points_that_the_corpus_records(samples):
    path = samples / "mediation" / "casino_valid.json"
    for run, dialogue in zip(load_runs(path), json.loads(path.read_text()), strict=True):
        scored = {
            who: info["outcomes"]["points_scored"] for who, info in dialogue["participant_info"].items()
        }
        assert run.outcome.points == scored
        assert len(run.conversation) == len(dialogue["chat_logs"])
        assert evaluate(run, FakeModel().client).metrics.cc_adaptive_window is not None


@pytest.mark.parametrize("name", ["casino_valid.json", "casino_transcript.csv"])
def test_the_casino_samples_evaluate_through_litellm(samples, provider, name):
    provider.respond = answer
    run = evaluate(load_runs(samples / "mediation" / name)[0], build_client(provider.endpoint()))
    assert run.judgments[0].failed == []
    assert run.metrics.cc_windows_overlap
