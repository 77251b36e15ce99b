"""The fixture is a backup by 74dc423, with its key blanked: a tournament in each status, named for it, and an
experiment with one run done, one half played, one queued and one waiting."""

from pathlib import Path

import pytest
from django.contrib.auth.models import User

from mediation.models import Experiment
from odrl.models import Tournament
from parley.backups.restoring import restore_backup
from parley.batches.actions import resume
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from tests.launch.test_backups import altered, with_manifest


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_tournaments_and_experiments_of_the_first_release_open_and_finish(settings, client, monkeypatch):
    monkeypatch.setattr("odrl.tournament.figures.draw_figures", lambda seats: {})
    backup = Path(__file__).with_name("batches_74dc423.zip")
    restore_backup(altered(backup, with_manifest(secret_key=settings.SECRET_KEY)), "old.zip", replace=True)
    tournaments = {row.name: row for row in Tournament.objects.all()}
    played_then = tournaments["done"].rows()
    assert len(played_then) == 6
    assert tournaments["failed"].stop_reason == "The worker died."

    run_due_jobs()
    assert dict(Tournament.objects.values_list("name", "status")) == {
        **dict.fromkeys(["half", "reporting", "done"], "finished"),
        **dict.fromkeys(["stopped", "failed"], "stopped"),
    }
    resume(Tournament, tournaments["stopped"].pk)
    run_due_jobs()
    for name in ("half", "reporting", "stopped"):
        row = Tournament.objects.get(name=name)
        assert (row.status, bool(row.report)) == ("finished", True)
        assert [one.key for one in row.rows()] == [one.key for one in played_then]
    experiment = Experiment.objects.get()
    assert experiment.status == "finished"
    assert list(experiment.trials.values_list("status", "run__turns")) == [("done", 3)] * 4
    assert not Job.objects.filter(status="failed").exists()

    client.force_login(User.objects.create_superuser("root"), "django.contrib.auth.backends.ModelBackend")
    assert "4 of 4 runs done" in client.get(f"/admin/mediation/experiment/{experiment.pk}/change/").text
    assert "2 of 2 scenarios" in client.get(f"/admin/odrl/tournament/{tournaments['done'].pk}/change/").text
