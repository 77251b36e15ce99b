"""The `parley` command, less the safeguards named in FAULTS_WITHOUT, to show that the audit misses them."""

import os
from collections.abc import Callable
from typing import Any

import django

VARIABLE = "FAULTS_WITHOUT"
# With these, PostgreSQL acknowledges a commit before it has written it.
HASTY_POSTGRES = ["-c", "synchronous_commit=off", "-c", "wal_writer_delay=10s"]


def take_stale_moves() -> None:
    from negotiation.actions import moves

    moves.require_current = lambda session, seen: moves.require_running(session)


def rescue_no_jobs() -> None:
    from parley.workers import tasks

    tasks.sweep = lambda: None


def reserve_nothing() -> None:
    from parley.llm import budgets

    budgets.largest_usage = lambda model, request: budgets.usage_of(model, 0, 0)


def ignore_message_keys() -> None:
    from mediation.rooms.actions import moves

    moves._is_repeat = lambda room, party, key: False


def deliver_once() -> None:
    from odrl.dataspace.actions import delivery

    note_answer = delivery.note_answer

    def give_up(negotiation: str, message: int, answer: Any) -> None:
        if answer.verdict != delivery.Verdict.UNKNOWN:
            note_answer(negotiation, message, answer)

    delivery.note_answer = give_up


def pay_again() -> None:
    from studies.prolific import jobs
    from studies.prolific.models import Batch

    def send(batch: Any, confirmation: int) -> None:
        batch.recruitment.client().pay_once(batch.remote_id)
        Batch.objects.filter(pk=batch.pk).update(state=Batch.State.ACCEPTED)

    jobs.send = send


REMOVALS: dict[str, Callable[[], None]] = {
    "stale-check": take_stale_moves,
    "sweeper": rescue_no_jobs,
    "reservations": reserve_nothing,
    "message-keys": ignore_message_keys,
    "redelivery": deliver_once,
    "pay-once": pay_again,
}
NAMES = [*REMOVALS, "durable-commits"]

if __name__ == "__main__":
    from parley.cli import main

    django.setup()
    for name in REMOVALS.keys() & os.environ.get(VARIABLE, "").split():
        REMOVALS[name]()
    main()
