"""From an export to a paper: other formats, the scripts, and the methods."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pandas
import pyreadstat
import pytest
from pyarrow import parquet

from parley.jobs.running import run_due_jobs
from studies.actions.pilots import start_pilot
from studies.drafts.freezing import freeze
from studies.exports.analyses import analyses_of
from studies.exports.selection import Selection
from studies.exports.writing import write_folder
from tests.studies.building import (
    AGREEMENT,
    CONSENT,
    TWO_BY_TWO,
    Person,
    draft,
    item,
    published,
    rounds,
    survey,
)
from tests.studies.lobby import factor, lobby, pair
from tests.studies.test_exports import read
from tests.studies.test_feedback import SALE

pytestmark = pytest.mark.django_db
HAS_LMERTEST = 'stopifnot(nzchar(system.file(package = "lmerTest")))'
TYPED = '=1+1, "Ünï"\n\'next'


@pytest.fixture
def folder(tmp_path):
    scale = [item("a", scale="mood", citation="Doe (2001)."), item("b", scale="mood", reverse=True)]
    after = survey(item("said", "text"), name="after", timing="after_each_round")
    study = published(CONSENT, survey(*scale), rounds(), after, factors=TWO_BY_TWO[1:])
    for a, b in [(1, 5), (2, 3), (3, 4)]:
        person = Person(study).send(consent="yes").send(q1=a, q2=b)
        person.walk_away_from_round()
        person.send(q1=TYPED)
    Person(study).send(consent="no")
    write_folder(Selection(study), tmp_path)
    return tmp_path


def test_every_format_has_the_single_items_with_their_labels(folder):
    assert [row["item_b"] for row in read(folder / "participants.csv")] == ["5", "3", "4", ""]
    sessions = pandas.read_parquet(folder / "sessions.parquet")
    assert (list(sessions.item_said), sessions.agreed.dtype) == ([TYPED] * 3, bool)
    assert sessions.started_at[0] == pandas.Timestamp(read(folder / "sessions.csv")[0]["started_at"])
    assert (
        parquet.read_schema(folder / "participants.parquet").field("item_a").metadata[b"label"] == b"About a?"
    )

    people, about = pyreadstat.read_sav(str(folder / "participants.sav"))
    assert list(people.item_a[:3]) == [1, 2, 3]
    assert about.column_names_to_labels["item_a"] == "About a?"
    assert about.variable_value_labels["item_a"] == dict(enumerate(AGREEMENT, 1))
    assert pyreadstat.read_sav(str(folder / "sessions.sav"))[0].item_said[0] == TYPED

    for resource in json.loads((folder / "datapackage.json").read_bytes())["resources"]:
        assert [field["name"] for field in resource["schema"]["fields"]] == list(
            pandas.read_csv(folder / resource["path"])
        )


def test_frictionless_finds_the_data_package_valid(folder):
    if not find_spec("frictionless"):
        pytest.skip("frictionless is missing. Run: make install")
    subprocess.run(
        [sys.executable, "-m", "frictionless", "validate", "datapackage.json"], cwd=folder, check=True
    )


def test_the_methods_have_the_design_the_alpha_and_the_flow(folder):
    methods = (folder / "methods.md").read_text("utf-8")
    for part in [
        "Of 4 people who enrolled, 3 finished",
        "rival (softie, toughie)",
        "the strategy Conceder or the strategy Boulware",
        "mean of 2 items (α = 0.67, n = 3)",
        "| Reached “rounds” | 3 |",
        "| **Did not consent** | 1 |",
        "- Doe (2001).",
    ]:
        assert part in methods


@pytest.mark.parametrize(
    ("steps", "within", "clusters"),
    [
        ([rounds()], False, []),
        ([rounds(2)], True, ["participant"]),
        ([rounds(4)], True, ["participant", "participant:factor_pace"]),
        ([lobby(), pair(rounds=2)], False, ["participant", "group"]),
    ],
)
def test_repeated_rounds_and_pairs_get_random_effects(steps, within, clusters):
    design = freeze(draft(*steps, factors=[TWO_BY_TWO[0] | {"within": within}]))
    assert next(analyses_of(design)).clusters == clusters


def test_a_factor_may_act_differently_in_each_step():
    design = freeze(draft(rounds(), rounds(name="second"), factors=TWO_BY_TWO[1:]))
    assert next(analyses_of(design)).factors == ["factor_rival", "step"]


def test_the_scripts_find_a_planted_effect_and_no_other(tmp_path):
    """The sham factor decides the role's name alone, which a covariate must not take from it."""
    sales = {
        key: SALE["scenario"]["sale"] | {"title": key, "roles": [{"name": key}, {"name": "Seller"}]}
        for key in "ab"
    }
    study = draft(
        rounds(2),
        factors=[TWO_BY_TWO[1], factor("sham", a={"scenario": "a"}, b={"scenario": "b"})],
        rules={"seed": 1},
        defaults={"n_steps": 4},
        materials={"scenario": sales},
    )
    start_pilot(study, 12, None)
    run_due_jobs()
    write_folder(Selection(study, include_test=True), tmp_path)

    def statistics(language, *command):
        subprocess.run(command, cwd=tmp_path, check=True)
        tests = pandas.read_csv(tmp_path / f"results-{language}.csv").query("outcome == 'sessions.utility'")
        assert list(tests.term[tests.p < 0.05]) == ["factor_rival"], language
        assert list(tests.model) == ["mixed"] * 3
        return list(tests.f)

    in_python = statistics("python", sys.executable, "analysis.py")
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", HAS_LMERTEST]).returncode:
        pytest.skip("Only the Python script was run. Install R, with lmerTest.")
    assert statistics("r", "Rscript", "analysis.R") == pytest.approx(in_python, rel=0.01)
