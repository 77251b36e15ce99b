import json
import threading
from datetime import timedelta
from random import Random

import pytest
from django.db import connection
from django.utils import timezone

from mediation import evaluate
from mediation.models import Room, RoomDesign, StoredRun, StoredScenario
from mediation.rooms import api
from mediation.rooms.actions import oversight
from mediation.runs.files import read_runs, run_as_json
from parley.commands import Refused
from parley.events.models import Event
from parley.health.models import Uptime
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from parley.people.scopes import erase_scope
from tests.mediation.rooms import (
    GOOD_DEAL,
    GREEDY,
    PARTIES,
    SECRET,
    client_of,
    let_pass,
    open_for,
    secretive_scenario,
    speakers,
)

pytestmark = pytest.mark.django_db


def agree(room):
    api.table(room.pk, "finance", GOOD_DEAL)
    tabled_at = api.talk_of(room).on_the_table.turn
    for party in "medical", "maker":
        api.vote(room.pk, party, tabled_at, accept=True)


def command(client, room, name, **body):
    return client.post(f"/rooms/{room.pk}/{name}/", body, content_type="application/json")


def test_a_room_ends_when_all_accept_one_package():
    room, ended = open_for(), []

    def note(room, **_):
        ended.append(api.results(room.pk))

    api.room_ended.connect(note)
    agree(room)
    api.room_ended.disconnect(note)
    [results] = ended
    assert {party: (r.points, r.walk_away, r.agreement, r.flags) for party, r in results.items()} == {
        "finance": (54, 50, True, []),
        "medical": (77, 48, True, []),
        "maker": (59, 50, True, []),
    }
    with pytest.raises(Refused, match="over"):
        api.say(room.pk, "maker", "Wait!")


def test_a_vote_in_a_room_belongs_to_the_package_that_was_seen():
    room = open_for()
    api.table(room.pk, "finance", GOOD_DEAL)
    api.vote(room.pk, "medical", 1, accept=True)
    api.table(room.pk, "finance", GREEDY)
    with pytest.raises(Refused, match="Another package"):
        api.vote(room.pk, "maker", 1, accept=True)
    api.table(room.pk, "maker", GOOD_DEAL)
    api.table(room.pk, "finance", GOOD_DEAL)
    assert api.talk_of(room).on_the_table.votes == {"maker": True, "finance": True}
    assert api.results(room.pk) == {}


def test_at_a_rooms_deadline_everyone_gets_their_walk_away_value():
    room = open_for(duration_seconds=60)
    api.table(room.pk, "finance", GOOD_DEAL)
    Room.objects.update(deadline=timezone.now())
    with pytest.raises(Refused, match="over"):
        api.vote(room.pk, "maker", 1, accept=True)
    let_pass(5)
    assert {(r.end_reason, r.agreement, r.points == r.walk_away) for r in api.results(room.pk).values()} == {
        ("deadline", False, True)
    }
    assert not Job.objects.exclude(status="done").exists()


def test_room_messages_have_limits_and_are_never_doubled():
    room = open_for()
    client = client_of(room, "maker")
    assert [command(client, room, "say", text="Hi", key="a").status_code for _ in "12"] == [200, 200]
    assert room.messages.count() == 1
    for body in {"text": "x" * 1001}, {"text": " "}, {"text": 1}, {"text": "Hi", "speaker": "finance"}:
        assert command(client, room, "say", **body).status_code == 400
    assert command(client, room, "table", package={"term": "long"}).status_code == 400
    assert 429 in [command(client, room, "say", text="Hi", key="a").status_code for _ in range(41)]


def test_a_guest_of_another_room_finds_nothing():
    room, stranger = open_for(), client_of(open_for(), "maker")
    assert stranger.get(f"/rooms/{room.pk}/").status_code == 404
    assert stranger.get(f"/rooms/{room.pk}/state/").status_code == 404
    assert command(stranger, room, "say", text="Hi").status_code == 404


@pytest.mark.parametrize("show_consensus", [True, False])
def test_a_rooms_old_state_and_its_events_make_a_fresh_load(show_consensus, researcher):
    room = open_for(show_consensus=show_consensus)
    client = client_of(room, "medical")
    state = client.get(f"/rooms/{room.pk}/state/").json()["state"]
    api.say(room.pk, "maker", "Hello")
    api.post_notice(room.pk, "Five minutes left.")
    let_pass(31)
    oversight.add_time(room.pk, researcher, 5)
    agree(room)
    run_due_jobs()
    for event in Event.objects.filter(audience__in=["*", "seat:1"]).order_by("number"):
        state |= event.data.get("set", {})
        state["messages"] += event.data.get("add", {}).values()
    assert state == client.get(f"/rooms/{room.pk}/state/").json()["state"]
    assert (state["consensus"], state["result"]["points"]) == (1 if show_consensus else None, 77)


def test_a_rooms_page_holds_only_its_own_brief():
    room = open_for(scenario=secretive_scenario())
    page = client_of(room, "finance").get(room.get_absolute_url()).text
    assert [party for party in PARTIES if SECRET.format(party) in page] == ["finance"]
    assert [digits for digits in (".06640625", ".12890625", ".19140625") if digits in page] == [".06640625"]


def test_a_rooms_transcript_judged_offline_gives_the_live_metrics(signed_in, researcher):
    room, rng = (
        open_for(["finance", "medical"], researcher, difficulty="hard", mediator_gap_seconds=0),
        Random(0),
    )
    for _ in range(12):
        api.bot_turn(room.pk, "finance", rng)
        let_pass(7)
        api.table(room.pk, "medical", rng.choice([GOOD_DEAL, GREEDY]))
        let_pass(31)
    live = signed_in.get(f"/admin/mediation/room/{room.pk}/change/").context["metrics"]
    api.close_room(room.pk)
    run_due_jobs()
    stored = StoredRun.objects.get().read()
    [offline] = read_runs(run_as_json(stored).encode(), "room.json")
    offline.judgments = []
    assert evaluate(offline).metrics == live == stored.metrics
    assert None not in (live.cc, live.tle, live.rl, live.me, live.mi)
    assert live.rl_seconds >= 0
    assert Room.objects.get().consensus == offline.trajectory.overall[-1]


@pytest.mark.parametrize("bots", [PARTIES, PARTIES[:1]])
def test_bots_play_a_room_to_agreement_without_waiting_for_the_clock(bots):
    room, rng = open_for(bots), Random(0)
    for party in bots * 30:
        if not api.results(room.pk):
            api.bot_turn(room.pk, party, rng)
            run_due_jobs()
    result = api.results(room.pk)["finance"]
    assert (result.agreement, result.flags[:2]) == (True, ["bot", "has_bots"])


def test_a_person_who_stays_away_from_a_room_is_replaced_and_flagged():
    room = open_for(replace_after_seconds=60, mediator="none", silence_seconds=600)
    for _ in range(2):
        let_pass(35)
        for party in "finance", "medical":
            client_of(room, party).get(f"/rooms/{room.pk}/state/")
    assert "away for too long" in client_of(room, "maker").get(room.get_absolute_url()).text
    with pytest.raises(Refused, match="no longer"):
        api.say(room.pk, "maker", "Back!")
    let_pass(61)
    result = api.results(room.pk)["maker"]
    assert (result.end_reason, result.flags) == (
        "abandoned",
        ["has_simulated_parties", "left", "participant_left", "seat_taken_over"],
    )


def test_an_outage_costs_nobody_their_seat_in_a_room():
    room = open_for(replace_after_seconds=60)
    long_ago = timezone.now() - timedelta(seconds=100)
    room.seats.update(seen_at=long_ago)
    Room.objects.update(opened_at=long_ago)
    Uptime.objects.create(began=long_ago, ended=long_ago)
    Job.objects.update(run_after=long_ago)
    run_due_jobs()
    assert (Room.objects.get().flags, room.seats.filter(is_simulated=True).count()) == (["interrupted"], 0)


def test_a_researcher_watches_a_room_posts_a_notice_and_removes_someone(
    signed_in, researcher, other_researcher
):
    room = open_for(owner=researcher)
    url = f"/admin/mediation/room/{room.pk}/"
    cursor = signed_in.get(f"{url}change/").context["watched"]["cursor"]
    assert signed_in.get(f"{url}live/?cursor={cursor}").status_code == 204
    api.say(room.pk, "maker", "<b>Rude</b>")
    assert "&lt;b&gt;Rude" in signed_in.get(f"{url}live/?cursor={cursor}").text
    signed_in.post(f"{url}command/", {"notice": "Be civil."})
    signed_in.post(f"{url}command/", {"remove": "maker"})
    assert speakers(room) == ["maker", ""]
    assert "has removed you" in client_of(room, "maker").get(room.get_absolute_url()).text
    signed_in.force_login(other_researcher, "django.contrib.auth.backends.ModelBackend")
    assert signed_in.get(f"{url}live/").status_code == 404
    assert signed_in.post(f"{url}command/", {"close": ""}).status_code == 404


def test_a_room_design_freezes_with_its_options_in_order(signed_in, researcher, language_model):
    scenario = StoredScenario.objects.get(slug="insurer_drug_contract")
    design = RoomDesign.objects.create(
        name="A", owner=researcher, scenario=scenario, judge_model=language_model
    )
    thawed = api.RoomSetup(**json.loads(json.dumps(design.freeze().model_dump(mode="json"), sort_keys=True)))
    assert thawed == design.freeze()
    assert list(thawed.scenario.topic("discount").options)[:2] == ["d8", "d14"]
    assert signed_in.get(f"/admin/mediation/roomdesign/{design.pk}/change/").status_code == 200
    page = signed_in.post(f"/admin/mediation/roomdesign/{design.pk}/try/", {"party": "maker"}, follow=True)
    assert "You are Veltrix Pharma" in page.text


def test_the_playground_gives_a_guest_one_room_at_a_time(client):
    choice = {"scenario": "river_drought", "mediator": "social", "difficulty": "easy"}
    assert client.post("/play/room/", choice | {"scenario": "../x"}).status_code == 200
    for _ in range(2):
        assert "rule-based" in client.post("/play/room/", choice, follow=True).text
    assert sorted(Room.objects.values_list("end_reason", flat=True)) == ["", "closed"]


def test_erasing_a_scope_erases_its_rooms():
    agree(open_for())
    erase_scope("study:1")
    assert not any(model.objects.exists() for model in (Room, StoredRun, Event, Job))


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_people_who_speak_at_once_in_a_room_get_one_order():
    room, together = open_for(), threading.Barrier(9)

    def speak(party):
        together.wait()
        api.say(room.pk, party, "Me first!")
        connection.close()

    threads = [threading.Thread(target=speak, args=[party]) for party in PARTIES * 3]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert [message.turn.number for message in room.messages.all()] == list(range(1, 10))
    pushed = [event.data["add"]["messages"]["id"] for event in Event.objects.order_by("number")]
    assert pushed == [message.pk for message in room.messages.all()]
