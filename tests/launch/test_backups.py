"""Each site here is a data folder with a SQLite file, except the test's own, which CI puts on PostgreSQL."""

import json
import subprocess
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import JSONField, Value

from odrl.models import Tournament
from parley.backups.manifest import BackupError
from parley.backups.restoring import restore_backup
from parley.backups.writing import write_backup
from parley.events.models import Stream
from parley.health.heartbeats import note_worker
from parley.llm.models import LLMCall
from parley.people.models import Guest
from studies.models import Study
from tests.servers import MANAGE, process_environment
from tests.studies.building import Person, published

pytestmark = pytest.mark.django_db(transaction=True)


def backup():
    file = BytesIO()
    write_backup(file)
    return file


def altered(file, change):
    """`change` edits a dict of the members' bytes."""
    with ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with ZipFile(result := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return result


def with_manifest(**changes):
    def change(members):
        members["manifest.json"] = json.dumps(json.loads(members["manifest.json"]) | changes)

    return change


def all_rows():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}


def on_other_site(folder, *arguments, **options):
    environment = process_environment(
        PARLEY_DATA_DIR=str(folder), DATABASE_URL="", REDIS_URL="", PARLEY_SECRET_KEY=""
    )
    result = subprocess.run([*MANAGE, *arguments], env=environment, capture_output=True, **options)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


@pytest.mark.services
@pytest.mark.slow
def test_a_study_moves_to_another_site_and_back_and_goes_on(tmp_path, researcher, settings):
    person = Person(published(owner=researcher)).send(consent="yes")
    session = person.start_round()
    for reply in (None, Value(None, JSONField()), {"text": 'a "line"\n\u2028 😀', "share": 0.1 + 0.2}):
        LLMCall.objects.create(sent=[], reply=reply, cost="0.00000001")
    deleted_id = LLMCall.objects.create(sent=[]).pk
    LLMCall.objects.filter(pk=deleted_id).delete()
    tournament = Tournament.objects.create(config={}, scenario_count=0, stream=Stream.objects.create())
    tournament.figures.create(name="figure", content=bytes(range(256)))
    before = all_rows()

    call_command("backup", str(file := tmp_path / "site.zip"))
    assert file.stat().st_mode & 0o777 == 0o600
    on_other_site(tmp_path / "other", "restore", "-", input=file.read_bytes())
    assert (tmp_path / "other/secret_key").read_text() == settings.SECRET_KEY
    returned = on_other_site(tmp_path / "other", "backup", "-")
    Guest.objects.create()
    restore_backup(BytesIO(returned), "returned.zip", replace=True)

    assert all_rows() == before
    assert LLMCall.objects.filter(reply__isnull=True).count() == 1
    assert LLMCall.objects.create(sent=[]).pk == deleted_id + 1
    assert person.client.get(f"/desk/{session.pk}/state/").json()["state"]["round"]["my_turn"]


def test_a_backup_from_an_earlier_release_is_migrated(researcher):
    study = published(owner=researcher)

    def from_before_heartbeats(members):
        manifest = json.loads(members["manifest.json"])
        manifest["migrations"] = [key for key in manifest["migrations"] if key[0] != "health"]
        del manifest["tables"]["health.heartbeat"], members["tables/health.heartbeat.jsonl"]
        members["manifest.json"] = json.dumps(manifest)

    restore_backup(altered(backup(), from_before_heartbeats), "old.zip", replace=True)
    assert Study.objects.get(owner=researcher).current_version.hash == study.current_version.hash
    assert "health_heartbeat" in connection.introspection.table_names()


@pytest.mark.services
def test_a_restore_that_fails_halfway_changes_nothing(researcher):
    damaged = altered(backup(), lambda members: members.update({"tables/auth.user.jsonl": b""}))
    Guest.objects.create()
    before = all_rows()
    with pytest.raises(BackupError, match=r"auth\.user should have 1 rows\)\. Nothing was changed"):
        restore_backup(damaged, "damaged.zip", replace=True)
    assert all_rows() == before


def test_a_restore_says_why_it_will_not_start(researcher, monkeypatch):
    file = backup()
    for source, replace, reason in [
        (file, False, "restore with --replace"),
        (BytesIO(file.getvalue()[:-100]), True, "is damaged, or is not a file from"),
        (altered(file, with_manifest(format_version=2)), True, "format version 2. Upgrade"),
        (altered(file, with_manifest(migrations=[["jobs", "9999"]])), True, "from a later Parley"),
        (altered(file, with_manifest(secret_key="another")), True, "PARLEY_SECRET_KEY differs"),
    ]:
        with pytest.raises(BackupError, match=reason):
            restore_backup(source, "site.zip", replace=replace)
    note_worker(["moves"])
    monkeypatch.setattr("parley.backups.restoring.time.sleep", lambda _: note_worker(["moves"]))
    with pytest.raises(BackupError, match="Parley is running"):
        restore_backup(file, "site.zip", replace=True)


def test_a_backup_overwrites_nothing(tmp_path):
    (file := tmp_path / "site.zip").write_text("precious")
    with pytest.raises(CommandError, match="exists"):
        call_command("backup", str(file))
    assert file.read_text() == "precious"
