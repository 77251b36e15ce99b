import threading
import time

import pytest
from django.db import IntegrityError, connection, transaction

from parley.people.models import Guest
from parley.sqlite.base import give_way

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has a single writer."),
]


def writer(written, name, *, gives_way=False):
    def write():
        if gives_way:
            give_way()
        with transaction.atomic():
            written.append(name)
            time.sleep(0.05)
        connection.close()

    thread = threading.Thread(target=write)
    thread.start()
    return thread


def test_a_move_does_not_wait_for_every_model_turn_that_came_before_it():
    written = []
    with transaction.atomic():
        threads = [writer(written, "turn", gives_way=True) for _ in range(20)]
        threads.append(writer(written, "move"))
        time.sleep(1)
    for thread in threads:
        thread.join()
    assert (len(written), written.index("move") < 10) == (21, True)


def test_a_write_that_fails_or_loses_its_connection_gives_up_its_place():
    guest, written = Guest.objects.create(), []
    with pytest.raises(IntegrityError):
        Guest.objects.create(pk=guest.pk)
    writer(written, "after a failure").join()
    with transaction.atomic():
        connection.close()
    writer(written, "after a close").join()
    assert written == ["after a failure", "after a close"]
