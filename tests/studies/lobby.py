"""Studies with groups, and people who go through their lobbies."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from studies.lobby.models import Ticket
from tests.studies.building import Person

SCENARIO = "insurer_drug_contract"


def lobby(size=2, name="lobby", **options):
    return {"name": name, "kind": "lobby", "title": "Lobby", "options": {"size": size, **options}}


def pair(name="pair", **options):
    return {"name": name, "kind": "pair", "title": "Pair", "options": options}


def room(name="room", setup=None, only_for=None, **options):
    setup = {"scenario": SCENARIO, "mediator": "none", **(setup or {})}
    options = {"design_name": name, "room": setup, **options}
    return {"name": name, "kind": "room", "title": "Room", "options": options, "only_for": only_for or {}}


def factor(name, **levels):
    return {"name": name, "levels": [{"name": level, "changes": more} for level, more in levels.items()]}


def arrive(study, count):
    """People who have pressed Join, at a study that begins with its lobby."""
    people = [Person(study).send() for _ in range(count)]
    return [person.reload() for person in people]


def meet(study, count):
    """People whose first round or room has begun, in the order of their roles."""
    people = arrive(study, count)
    for person in people:
        get_ready(person)
    run_due_jobs()
    return sorted(people, key=lambda person: ticket_of(person).seat)


def get_ready(person):
    return person.client.post(person.reload().url, {"turn": person.turn})


def ticket_of(person):
    return Ticket.objects.filter(participant=person.row).last()


def let_wait(seconds, *, connected=True, people=None):
    """As if these people had joined that much earlier."""
    tickets = Ticket.objects.filter(status="waiting")
    tickets = tickets.filter(participant__in=[p.row for p in people]) if people else tickets
    earlier = timedelta(seconds=seconds)
    tickets.update(joined_at=F("joined_at") - earlier, deadline=F("deadline") - earlier)
    if not connected:
        tickets.update(seen_at=F("seen_at") - earlier)


def run_timers(name):
    """Run now the jobs of this class that are waiting for their time."""
    Job.objects.filter(work__endswith=name, status=Job.Status.WAITING).update(run_after=timezone.now())
    run_due_jobs()
