"""Made the files beside it. Run it in a checkout of 74dc423, with that on PYTHONPATH, and name a folder.

The secret key in the data folder and the backup belongs to no real site.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import django.core.management

out, data = Path(sys.argv[1]), Path(tempfile.mkdtemp())
os.environ.update(
    DJANGO_SETTINGS_MODULE="parley.settings", PARLEY_DATA_DIR=str(data), PARLEY_ALLOWED_HOSTS="testserver"
)
django.setup()


def make_site():
    from django.contrib.auth.models import Permission, User
    from django.utils import timezone

    from mediation.models import Room
    from mediation.rooms import api as rooms
    from negotiation.actions.moves import make_move
    from negotiation.decisions import Actor, Decision, MoveKind
    from parley.jobs.running import run_due_jobs
    from studies.prolific.fake.server import FakeProlific
    from support_agent.actions.chat import send_chat
    from tests.studies.building import CONSENT, Person, item, published, rounds, survey
    from tests.studies.lobby import arrive, lobby, meet, pair, room
    from tests.studies.prolific_world import TOKEN_VARIABLE, World, bonus_step

    def offer(session, role, message=""):
        session.refresh_from_db()
        decision = Decision(MoveKind.OFFER, session.domain.best_outcome(role), message)
        make_move(session.pk, role, Actor.PERSON, session.move_count, decision)

    owner = User.objects.create(username="researcher", is_staff=True)
    owner.user_permissions.add(Permission.objects.get(codename="view_bonus"))
    coach = {"defaults": {"assistant": "coach"}, "materials": {"assistant": {"coach": {"name": "Coach"}}}}
    steps = [CONSENT, bonus_step(floor_cents=30), rounds(), survey(item("glad", scale="mood"))]
    with FakeProlific() as fake:
        os.environ[TOKEN_VARIABLE] = fake.market.token
        world = World(fake, owner).open(*steps, running={"slug": "paid"})
        for earlier in ([25], []):
            person = world.arrive().send(consent="yes").send()
            person.walk_away_from_round("No deal, café.")
            person.send(q1="4")
            person.submission.bonus_payments = earlier
        from studies.prolific.actions import batching

        batching.prepare(world.recruitment, owner, {1: 25})
    from parley.jobs.models import Job

    Job.objects.filter(work__contains="prolific").delete()

    pairs = meet(published(lobby(), pair(), running={"slug": "pair"}), 2)
    offer(pairs[0].row.visits.last().session, 0, "Hello")
    meet(published(lobby(), room(setup={"mediator": "social"}), running={"slug": "room"}), 2)
    solo = Person(published(rounds(), running={"slug": "solo"}, **coach)).start_round()
    send_chat(solo.seats.first(), "What should I offer?")
    offer(solo, 0)
    run_due_jobs()
    # What follows leaves jobs waiting.
    arrive(published(lobby(), pair(), running={"slug": "lobby"}), 1)
    rooms.say(Room.objects.get().pk, "finance", "Shall we begin?")
    offer(solo, 0, "Again")
    (out / "made-at.txt").write_text(timezone.now().isoformat() + "\n")


def make_files():
    from django.core.management import call_command
    from django.db import connection

    from odrl import Bambon

    with (out / "study.yaml").open("w") as file:
        call_command("study", "dump", "mediated-room", stdout=file)
    for slug in ("paid", "pair", "room", "solo", "lobby"):
        call_command("study", "export", slug, "--out", str(data / "exports" / slug))
    shutil.make_archive(str(out / "exports"), "zip", data / "exports")
    shutil.rmtree(data / "exports")
    call_command("backup", str(out / "backup.zip"))
    connection.cursor().execute("VACUUM")
    connection.close()
    shutil.make_archive(str(out / "data-folder"), "zip", data)
    run = ("--scenario", "insurer_drug_contract", "--mediator", "social", "--output", str(out / "run.json"))
    call_command("mediation", "run", *run)

    def use(operator, count):
        limit = {"leftOperand": "count", "operator": operator, "rightOperand": count}
        return {"@type": "odrl:Offer", "permission": [{"action": "use", "constraint": [limit]}]}

    provider = Bambon("Provider", use("lteq", 10), hard_policy=use("lteq", 100), role="assigner")
    consumer = Bambon("Consumer", use("lteq", 300), hard_policy=use("gteq", 50), role="assignee")
    _, offer = provider.observe(consumer.observe(provider.opening_offer())[1])
    states = {"provider": provider.to_state(), "consumer": consumer.to_state(), "offer": offer}
    (out / "bambon.json").write_text(json.dumps(states))


django.core.management.call_command("migrate", verbosity=0)
make_site()
make_files()
