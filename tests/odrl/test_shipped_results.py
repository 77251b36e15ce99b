"""The rows that ship with the source give the docs' tables, and today's code still gives those rows."""

from pathlib import Path

import pytest

from odrl.tournament.config import load_config
from odrl.tournament.grading import play_scenario
from odrl.tournament.referee import Referee
from odrl.tournament.report import report_tables
from odrl.tournament.results import read_rows
from odrl.tournament.scores import seats_of

ROOT = Path(__file__).parents[2]


def shipped(name):
    return read_rows(ROOT / f"benchmarks/odrl_results/{name}.csv.gz")


@pytest.mark.parametrize(
    ("name", "agents"),
    [("peer", ["Bambon", "Peer", "Peer (no withdrawal)"]), ("strict", ["Bambon", "No learning"])],
)
def test_the_docs_give_the_lawful_shares_of_the_shipped_rows(name, agents):
    docs = (ROOT / "docs/odrl-tournament.md").read_text(encoding="utf-8").replace("**", "")
    tables = [table for table in report_tables(seats_of(shipped(name))) if table.header[0] == "agent"]
    assert len(tables) == 6
    for table in tables:
        lawful = {row[0]: row[1] for row in table.rows}
        assert " | ".join([table.title.partition(":")[0], *map(lawful.get, agents)]) in docs


def test_a_shipped_scenario_plays_as_it_was_recorded():
    config = load_config(str(ROOT / "benchmarks/odrl_strict.yaml"))
    config = config.model_copy(update={"agents": config.agents[:1], "rivals": config.rivals[:1]})
    with Referee(config.time_limit) as referee:
        played = set(play_scenario(config, config.corpora[0], 0, referee, {}))
    assert len(played) == 3 and played <= set(shipped("strict"))
