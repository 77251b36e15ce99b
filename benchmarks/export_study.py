"""Time `parley study export` and the results page on a large study, and measure the export's memory.

    python benchmarks/export_study.py [--participants 1000]

The rows are made up and written in bulk, into a data folder that is deleted afterwards. With DATABASE_URL
set, they go into that database, which should be an empty one.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from random import Random
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5
PER_ROUND = {"moves": 20, "activities": 30, "chat": 10, "advice": 5, "calls": 5}
SENTENCE = "I could move on the start date, if you can do better on the days at home. "
MAX_SECONDS, MAX_MEGABYTES = 60, 500


def fill(participants: int) -> None:
    import django
    from django.core.management import call_command
    from django.db import transaction

    django.setup()
    call_command("migrate", verbosity=0)
    from parley.people.models import Guest
    from studies.actions.enrolment import Arrival, enrol
    from studies.actions.publishing import publish
    from studies.models import Study

    study = Study.objects.get(slug="demo")
    study.steps.filter(kind="practice").delete()
    study.steps.filter(kind="rounds").update(options={"rounds": ROUNDS})
    Study.objects.filter(pk=study.pk).update(capacity=participants, n_steps=PER_ROUND["moves"] // 2)
    publish(study, None)
    rng = Random(0)
    with transaction.atomic():
        for _ in range(participants):
            finish(enrol(study, Arrival(Guest.objects.create(), "benchmark")), rng)


def finish(participant: Any, rng: Random) -> None:
    from django.utils import timezone

    from studies.models import Answer, Visit

    now = timezone.now()
    participant.visits.all().delete()
    visits = Visit.objects.bulk_create(
        Visit(
            participant=participant,
            position=position,
            step=stop.step.name,
            levels=stop.levels,
            round_number=stop.round_number,
            round_position=stop.round_position,
            started_at=now,
            finished_at=now,
            **({"session": play(participant, stop, rng), "role": 0} if stop.step.kind == "rounds" else {}),
        )
        for position, stop in enumerate(participant.plan)
    )
    Answer.objects.bulk_create(
        Answer(
            visit=visit,
            item=item.name,
            kind=item.kind,
            attempt=1,
            value={"slider": 50, "text": SENTENCE}.get(item.kind) or rng.choice(item.options),
            score=rng.randint(1, 5),
        )
        for visit, stop in zip(visits, participant.plan, strict=True)
        for item in stop.items
    )
    participant.exit_status, participant.left_at, participant.position = "done", now, len(visits)
    participant.save()


def play(participant: Any, stop: Any, rng: Random) -> Any:
    from django.utils import timezone

    from negotiation.models import Activity, Move, Seat, Session
    from parley.events.models import Stream
    from parley.llm.models import LLMCall
    from studies.setups import person_seat, session_setup
    from support_agent.models import Advice, ChatMessage

    design, now, session_id = participant.design, timezone.now(), uuid.uuid4()
    owned = vars(participant.ownership.below(f"session:{session_id}"))
    treatment = design.treatment(stop.levels, stop.step)
    setup = session_setup(design, treatment, {0: person_seat(design, treatment)}, 0, rng)
    session = Session(**owned, id=session_id, frozen_setup=setup.model_dump(mode="json"), status="agreed")
    offers = [
        {i.name: rng.choice(i.values) for i in session.domain.issues} for _ in range(PER_ROUND["moves"])
    ]
    session.stream, session.offer, session.move_count = (
        Stream.objects.create(**owned),
        offers[-1],
        len(offers),
    )
    session.started_at = session.turn_started_at = session.ended_at = now
    session.save(force_insert=True)
    seat, _ = (
        Seat.objects.create(session=session, role=role, utility=session.domain.utility(role, offers[-1]))
        for role in (0, 1)
    )

    def add(model: Any, count: int, **fields: Any) -> None:
        model.objects.bulk_create(model(**fields) for _ in range(count))

    times = {"created_at": now, "response_ms": 9000, "turn_relative_time": 0.5, "relative_time": 0.5}
    Move.objects.bulk_create(
        Move(
            session=session,
            number=index + 1,
            role=index % 2,
            actor="person",
            kind="offer",
            offer=offer,
            message=SENTENCE,
            **times,
        )
        for index, offer in enumerate(offers)
    )
    edit = {"component": "Editor", "actor": "person", "kind": "draft_edited", "value": {"changed": offers[0]}}
    add(Activity, PER_ROUND["activities"], session=session, role=0, moves_made=2, **edit)
    add(ChatMessage, PER_ROUND["chat"], seat=seat, author="agent", text=SENTENCE * 4, moves_made=2)
    drafts = {
        "draft_before": offers[0],
        "draft_before_utility": 0.5,
        "advised": offers[2],
        "advised_utility": 0.6,
    }
    add(
        Advice,
        PER_ROUND["advice"],
        seat=seat,
        moves_made=2,
        kind="offer",
        sent_move_number=3,
        sent=offers[2],
        **drafts,
    )
    texts = {"sent": {"messages": [SENTENCE * 80]}, "reply": {"content": SENTENCE * 4}}
    add(LLMCall, PER_ROUND["calls"], **owned, purpose="assistant", status="answered", cost=0.001, **texts)
    return session


def results_page_cpu() -> float:
    """The second time, when the code is loaded, and with garbage collected as a server does it."""
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    from parley.collector import tune_garbage_collector
    from studies.models import Study

    browser = Client(SERVER_NAME="localhost")
    browser.force_login(User.objects.create(username="researcher", is_staff=True, is_superuser=True))
    for _ in range(2):
        tune_garbage_collector()
        started = time.process_time()
        page = browser.get(reverse("admin:study_results", args=[Study.objects.get(slug="demo").pk]))
        assert page.status_code == 200
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=1000)
    participants = parser.parse_args().participants
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PARLEY_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="parley.settings")
        sys.path.insert(0, str(ROOT))
        fill(participants)
        out, started = Path(folder, "export"), time.perf_counter()
        export = subprocess.Popen(
            [sys.executable, ROOT / "manage.py", "study", "export", "demo", "--out", out]
        )
        _, status, usage = os.wait4(export.pid, 0)
        seconds = time.perf_counter() - started
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        written = sum(path.stat().st_size for path in out.iterdir()) / 1e6
        page_seconds = results_page_cpu()
    print(
        f"{participants:,} participants with {ROUNDS} rounds each: {seconds:.1f} s "
        f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU), "
        f"{megabytes:.0f} MB of memory, {written:.0f} MB written. "
        f"The results page takes {page_seconds:.1f} s of CPU."
    )
    sys.exit(1 if status or seconds > MAX_SECONDS or megabytes > MAX_MEGABYTES else 0)


if __name__ == "__main__":
    main()
