import json
import os
import subprocess

import pytest
from django.core.management import call_command

from tests.servers import MANAGE


def test_a_command_works_on_an_empty_folder_and_reads_dot_env(tmp_path):
    (tmp_path / ".env").write_text("PARLEY_DATA_DIR=lab\n")
    ours = ("PARLEY_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    run = subprocess.run([*MANAGE, "agent", "export"], cwd=tmp_path, env=environment, capture_output=True)
    assert json.loads(run.stdout)["mode"] == "on", run.stderr
    assert (tmp_path / "lab/parley.sqlite3").exists()


@pytest.mark.django_db
def test_every_change_to_a_model_has_its_migration(capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out
