"""What version 1 stored opens whole. `version1/make.py` made the files, with that release."""

import csv
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from io import StringIO
from urllib.parse import urlsplit
from zipfile import ZipFile

import psycopg
import pytest
import yaml

from mediation import load_runs, save_run
from odrl import Bambon, count_hard_violations
from studies.actions.copying import import_study
from studies.actions.publishing import publish
from studies.drafts.files import write_study
from tests.promises.upgrading import FIXTURES
from tests.servers import ROOT

POSTGRESQL = os.environ.get("PARLEY_TEST_DATABASE_URL", "")


@contextmanager
def empty_postgresql():
    server, name = urlsplit(POSTGRESQL), f"upgrade_{os.getpid()}"
    with psycopg.connect(server._replace(path="/postgres").geturl(), autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield server._replace(path=f"/{name}").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def upgrade(folder, database_url, *how):
    environment = os.environ | {
        **{"DJANGO_SETTINGS_MODULE": "parley.settings", "PYTHONPATH": str(ROOT), "PARLEY_SECRET_KEY": ""},
        **{"PARLEY_DATA_DIR": str(folder / "data"), "DATABASE_URL": database_url},
    }
    command = [sys.executable, "-m", "tests.promises.upgrading", str(folder / "exports"), *how]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def rows_of(content):
    return list(csv.DictReader(StringIO(content.decode("utf-8-sig"), newline="")))


def holds(new, old):
    """Whether it has all that the old one had. It may have more fields."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.services
def test_a_site_exports_the_same_values_and_finishes_its_rounds_and_jobs(tmp_path):
    if POSTGRESQL:
        # A restore builds the schema of version 1, fills it, and then migrates.
        with empty_postgresql() as url:
            upgrade(tmp_path, url, "from-backup")
    else:
        ZipFile(FIXTURES / "data-folder.zip").extractall(tmp_path / "data")
        upgrade(tmp_path, "")
    with ZipFile(FIXTURES / "exports.zip") as before:
        for name in before.namelist():
            if name.endswith(("/", "codebook.csv", "manifest.json")):
                continue
            old, new = before.read(name), (tmp_path / "exports" / name).read_bytes()
            assert holds(rows_of(new), rows_of(old)) if name.endswith(".csv") else new == old, name


def test_a_study_file_loads_publishes_and_says_the_same(researcher):
    content = (FIXTURES / "study.yaml").read_bytes()
    study, old = import_study(content, "study.yaml", researcher), yaml.safe_load(content)
    publish(study, researcher)
    del old["running"]["slug"]
    assert holds(yaml.safe_load(write_study(study)), old)


def test_a_run_file_opens_whole(tmp_path):
    [run] = load_runs(FIXTURES / "run.json")
    save_run(run, tmp_path / "run.json")
    assert holds(*(json.loads((folder / "run.json").read_bytes()) for folder in (tmp_path, FIXTURES)))


def test_bambon_goes_on_from_its_state_to_a_lawful_deal():
    stored = json.loads((FIXTURES / "bambon.json").read_bytes())
    sides, offer, signals = (
        [Bambon.from_state(stored[side]) for side in ("consumer", "provider")],
        stored["offer"],
        None,
    )
    while signals is None:
        signals, offer = sides[0].observe(offer)
        sides.reverse()
    for side, role in [("provider", "assigner"), ("consumer", "assignee")]:
        assert count_hard_violations(offer, stored[side]["hard_policy"], role=role) == 0
