"""Opening rooms, and moving their clocks."""

from datetime import timedelta

from django.db.models import F
from django.test import Client
from django.utils import timezone

from mediation import load_scenario
from mediation.models import Room, RoomMessage, RoomSeat
from mediation.rooms.api import Occupant, RoomSetup, open_room
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from parley.people.guests import COOKIE, cookie_value
from parley.people.models import Guest, Ownership

PARTIES = ("finance", "medical", "maker")
GOOD_DEAL = {"listing": "shared", "access": "step", "discount": "d20", "refund": "full", "term": "long"}
GREEDY = {"listing": "shared", "access": "review", "discount": "d32", "refund": "full", "term": "short"}
SECRET = "ZEBRA-{}"


def secretive_scenario():
    """Each brief holds a marker, and each party's points and walk-away value have digits of their own."""
    document = load_scenario("insurer_drug_contract").model_dump()
    for index, party in enumerate(document["parties"], 1):
        party["brief"] = SECRET.format(party["id"])
        party["points"]["term"]["long"] += index * 0.0625 + 0.00390625
        party["walk_away"] += index * 0.0625 + 0.00390625
    return document


def open_for(people=PARTIES, owner=None, **settings):
    setup = RoomSetup(**{"scenario": load_scenario("insurer_drug_contract"), "pace_seconds": 0} | settings)
    occupants = [Occupant(party, Guest.objects.create().pk, f"/next/{party}/") for party in people]
    return open_room(setup, Ownership(owner and owner.pk, "study:1"), occupants, seed=0)


def cookie_of(room, party):
    return cookie_value(room.seats.get(party=party).guest)


def client_of(room, party):
    client = Client(headers={"host": "localhost"})
    client.cookies[COOKIE] = cookie_of(room, party)
    return client


def let_pass(seconds):
    """Move every stored time back, and run what has come due, as a server that was up would have."""
    span, now = timedelta(seconds=seconds), timezone.now()
    for model, names in [
        (Room, ("opened_at", "deadline", "last_turn_at", "silence_noted_at")),
        (RoomSeat, ("seen_at",)),
        (RoomMessage, ("created_at",)),
        (Job, ("run_after",)),
    ]:
        model.objects.update(**{name: F(name) - span for name in names})
    Job.objects.filter(run_after__lt=now).update(run_after=now)
    run_due_jobs()


def speakers(room):
    return list(room.messages.values_list("speaker", flat=True))
