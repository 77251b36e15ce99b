"""Run as a program on a site of version 1: upgrades it, exports it, and finishes what it had begun."""

import sys
from datetime import datetime, timedelta
from pathlib import Path

import django
from django.core.management import call_command
from django.utils import timezone

FIXTURES = Path(__file__).parent / "version1"


def set_clock():
    """The rounds' clocks would otherwise have run out long ago."""
    now = datetime.fromisoformat((FIXTURES / "made-at.txt").read_text().strip())

    def let_pass(seconds):
        nonlocal now
        now += timedelta(seconds=seconds)

    timezone.now = lambda: now
    return let_pass


def check_moved_bonuses():
    from django.contrib.auth.models import User
    from django.contrib.contenttypes.models import ContentType

    from studies.pay.models import Bonus
    from studies.prolific.models import BatchItem

    assert [kind.app_label for kind in ContentType.objects.filter(model="bonus")] == ["pay"]
    assert User.objects.get().has_perm("pay.view_bonus")
    assert list(Bonus.objects.values_list("pk", "cents")) == [(1, 30), (2, 30)]
    assert list(BatchItem.objects.values_list("bonus", "batch__state", "earlier_payments")) == [
        (1, "quoted", [25])
    ]


def check_drafts_are_as_published():
    from studies.drafts.freezing import freeze
    from studies.models import Study

    for study in Study.objects.all():
        assert freeze(study) == study.current_version.design, study.slug


def finish(let_pass):
    from mediation.models import Room
    from negotiation.actions.moves import make_move
    from negotiation.decisions import Actor, Decision, MoveKind
    from parley.jobs.models import Job
    from parley.jobs.running import run_due_jobs
    from studies.actions.progress import current_step
    from studies.models import Participant, Visit

    run_due_jobs()
    solo = Visit.objects.get(participant__study__slug="solo")
    assert [move.actor for move in solo.session.moves.all()] == ["person", "partner"] * 2
    make_move(solo.session_id, 0, Actor.PERSON, 4, Decision(MoveKind.ACCEPT))
    assert current_step(solo.participant) is None

    # Nobody comes back, so the clocks that were queued must end the pair, the room and the wait.
    Room.objects.update(deadline=timezone.now() + timedelta(seconds=45))
    for _ in range(33):
        let_pass(10)
        run_due_jobs()
    ends = Participant.objects.filter(study__slug__in=["solo", "pair", "lobby"]).order_by("study__slug")
    assert list(ends.values_list("exit_status", flat=True)) == ["unmatched", "timed_out", "timed_out", "done"]
    room = Room.objects.get()
    assert (room.end_reason, room.ends_when_left, room.turn_count > 1) == ("deadline", True, True)
    assert not Job.objects.exclude(error="").exists()


if __name__ == "__main__":
    django.setup()
    if sys.argv[2:] == ["from-backup"]:
        call_command("restore", str(FIXTURES / "backup.zip"))
    else:
        call_command("migrate", verbosity=0)
    for slug in ("paid", "pair", "room", "solo", "lobby"):
        call_command("study", "export", slug, "--out", str(Path(sys.argv[1]) / slug))
    check_moved_bonuses()
    check_drafts_are_as_published()
    finish(set_clock())
