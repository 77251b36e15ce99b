import json
import subprocess

import pytest
from django.core.management import CommandError, call_command

from odrl.tournament import TournamentError
from odrl.tournament.config import bundled_configs, load_config
from odrl.tournament.results import as_csv, gather_rows, read_rows
from tests.servers import MANAGE, wait_for

SMALL = "corpora: [far_wide]\nscenarios: 4\nsteps: 4\nagents: [Bambon]\nrivals: [Linear, MiCRO]\n"


def tournament(*arguments):
    call_command("odrl", "tournament", *map(str, arguments))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    (folder / "small.yaml").write_text(SMALL)
    tournament("run", "--config", folder / "small.yaml", "--out", folder / "rows.csv", "--workers", 2)
    return folder


def test_four_shards_give_the_rows_of_an_unbroken_run(whole, tmp_path):
    for lo in range(4):
        tournament("run", "--config", whole / "small.yaml", "--lo", lo, "--hi", lo + 1, "--out", tmp_path)
    assert len(list(tmp_path.glob("far_wide_*.csv"))) == 4
    assert as_csv(gather_rows([str(tmp_path / "*.csv")])) == (whole / "rows.csv").read_bytes()


def test_a_killed_run_resumes_to_the_rows_of_an_unbroken_one(whole, tmp_path, capsys):
    out = tmp_path / "rows.csv.gz"
    arguments = ["run", "--config", str(whole / "small.yaml"), "--out", str(out), "--workers", "1"]
    with subprocess.Popen([*MANAGE, "odrl", "tournament", *arguments], stderr=subprocess.DEVNULL) as process:
        wait_for(out.exists)
        process.kill()
    saved = len(read_rows(out))
    assert 0 < saved < 20
    tournament(*arguments)
    assert f"20 encounters ({saved} from before)" in capsys.readouterr().out
    assert as_csv(read_rows(out)) == (whole / "rows.csv").read_bytes()


def test_a_run_does_not_resume_under_other_settings(whole):
    before = (whole / "rows.csv").read_bytes()
    with pytest.raises(CommandError, match="under other settings"):
        tournament("run", "--config", whole / "small.yaml", "--out", whole / "rows.csv", "--seed", 1)
    assert (whole / "rows.csv").read_bytes() == before


def test_generated_folders_play_as_the_corpus_does(whole, tmp_path, capsys):
    tournament("generate", "--corpus", "far_wide", "--hi", 1, "--out", tmp_path)
    tournament("geometry", tmp_path / "far_wide")
    assert "50/50" in capsys.readouterr().out
    out = tmp_path / "rows.csv"
    tournament("run", "--config", whole / "small.yaml", "--corpus", tmp_path / "far_wide", "--out", out)
    assert read_rows(out) == read_rows(whole / "rows.csv")[:5]


def test_the_report_prints_json_and_draws_figures(whole, tmp_path, capsys):
    tournament("report", "--results", whole / "rows.csv", "--json", "--figures", tmp_path)
    scores = json.loads(capsys.readouterr().out)["far_wide"]
    assert set(scores) == {"Bambon", "Linear", "MiCRO"}
    assert scores["Bambon"]["compliance"] == 1
    assert (tmp_path / "outcomes.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "rivals.pdf").read_bytes().startswith(b"%PDF")
    tournament("asymmetry", "--results", whole / "rows.csv")
    assert "lawful as provider" in capsys.readouterr().out
    tournament("metrics")
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[:9]] == list(scores["Bambon"])


def test_the_bundled_configs_have_their_sizes():
    configs = {name: load_config(name) for name in bundled_configs()}
    sizes = {name: len(each.scenarios_between()) * len(each.pairings) for name, each in configs.items()}
    assert sizes == {"quick": 425, "guarded": 1_020, "full": 43_740, "ablation": 1_700, "sweep": 1_870}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agents: [Bambi]", '"Bambi" is not an agent'),
        ("agents: [Tough, Tough]", '"Tough" is listed twice'),
        ("corpora: [near]", '"near" is not a corpus'),
        ("corpora: [{name: x, window: 0.5, split: 0.1}]", "the window reaches past an opening"),
        ("step: 5", "step: Extra inputs"),
        ("sweep: {lr: [0.1]}", 'a sweep needs "rivals"'),
        ("rivals: [Tough]\nsweep: {speed: [1]}", 'Bambon has no "speed"'),
        ("rivals: [Tough]\nsweep: {inertia: [7]}", "inertia is 7"),
        ("version: 2", "version: Input should be 1"),
        ("", "holds no settings"),
    ],
)
def test_a_bad_config_names_the_file_and_the_cause(text, message, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(TournamentError, match=rf"mine\.yaml: .*{message}"):
        load_config(str(tmp_path / "mine.yaml"))
