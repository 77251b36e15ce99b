"""A restore brings back nobody who withdrew, and pays nobody twice."""

from io import StringIO

import pytest
from django.core.management import call_command

from studies.actions.erasure import withdraw
from studies.models import Participant
from studies.pay.models import Bonus
from studies.prolific.models import Batch
from tests.launch.test_backups import backup
from tests.studies.building import Person, published
from tests.studies.prolific_world import run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


def restore(file, folder):
    (folder / "backup.zip").write_bytes(file.getvalue())
    call_command("restore", str(folder / "backup.zip"), "--replace", stdout=(said := StringIO()))
    return said.getvalue()


@pytest.mark.slow
def test_whoever_withdrew_after_the_backup_is_erased_again(tmp_path):
    study = published()
    gone, stays = (Person(study).send(consent="yes").row for _ in range(2))
    before = backup()
    withdraw(gone)
    assert "since the backup: 1." in restore(before, tmp_path)
    assert [Participant.objects.get(pk=each.pk).visits.exists() for each in (gone, stays)] == [False, True]


@pytest.mark.parametrize("shows_on_prolific", [True, False])
@pytest.mark.slow
def test_a_batch_that_was_confirmed_before_the_backup_is_not_sent_again(world, tmp_path, shows_on_prolific):
    world.open().finish()
    world.prepare()
    world.confirm()
    before = backup()
    run_jobs("Pay")
    if shows_on_prolific:
        run_jobs("Poll")
    restore(before, tmp_path)
    run_jobs("Pay")
    assert (world.payments_asked, Batch.objects.get().state) == (1, "cancelled")
    assert bool(Bonus.objects.get().paid_at) == shows_on_prolific
