"""The rows that ship with the source give the manual's table, and today's code still gives those rows."""

from pathlib import Path

from django.core.management import call_command

from odrl.tournament.config import load_config
from odrl.tournament.grading import play_scenario
from odrl.tournament.referee import Referee
from odrl.tournament.report import report_tables
from odrl.tournament.results import read_rows
from odrl.tournament.scores import seats_of

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/odrl/tournament.md").read_text(encoding="utf-8")


def shipped(deadline):
    return ROOT / f"benchmarks/odrl_results/guarded_{deadline}.csv.gz"


def test_the_manual_gives_the_expected_utilities_of_the_shipped_rows():
    tables = [report_tables(seats_of(read_rows(shipped(each))))[0] for each in (10, 20, 50, "unknown")]
    for agent in ("Bambon", "Oracle", "Pushover", "Peer", "WAB+veto"):
        assert " | ".join(row[1] for table in tables for row in table.rows if row[0] == agent) in MANUAL


def test_a_report_on_half_of_the_rivals_gives_the_manuals_figure(capsys):
    half = [f"--rival={name}+veto" for name in ("NaiveTFT", "CAB", "WAB", "MiCRO")]
    call_command("odrl", "tournament", "report", "--results", shipped(50), *half)
    line = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("Bambon "))
    assert f"| 50 steps | NaiveTFT, CAB, WAB, MiCRO | {' '.join(line.split()[1:3])} |" in MANUAL


def test_a_shipped_scenario_plays_as_it_was_recorded():
    config = load_config(str(ROOT / "benchmarks/odrl_guarded.yaml"))
    config = config.model_copy(update={"agents": config.agents[:1], "rivals": config.rivals[:1]})
    with Referee(config.time_limit) as referee:
        played = set(play_scenario(config, config.corpora[0], 0, referee, {}))
    assert len(played) == 3 and played <= set(read_rows(shipped(50)))
