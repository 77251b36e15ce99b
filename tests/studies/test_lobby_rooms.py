import json
from random import Random

import pytest
from django.urls import reverse

from mediation.models import Room, RoomDesign, StoredRun
from mediation.rooms import api
from mediation.runner import evaluate
from parley.documents import DocumentError
from parley.jobs.running import run_due_jobs
from parley.llm.models import LLMCall
from studies.actions.copying import clone_study, import_study
from studies.actions.erasure import withdraw
from studies.actions.pilots import start_pilot
from studies.actions.publishing import Unfit, publish
from studies.drafts.files import write_study
from studies.drafts.freezing import freeze
from studies.exit_statuses import ExitStatus
from studies.exports.selection import Selection
from studies.lobby.results import room_results
from studies.models import Study
from studies.reports.pilots import pilot_report
from studies.reports.results import results_of
from tests.mediation.rooms import GOOD_DEAL, GREEDY, PARTIES, let_pass
from tests.studies.building import DEBRIEF, draft, published
from tests.studies.lobby import lobby, meet, room
from tests.studies.test_lobby_pairs import exported, whole_database

pytestmark = pytest.mark.django_db


def agree():
    opened = Room.objects.first()
    for party in PARTIES:
        api.table(opened.pk, party, GOOD_DEAL)
    run_due_jobs()


def test_a_room_in_a_study_is_watched_and_exported_with_each_persons_result(admin_client, tmp_path):
    study = published(lobby(3), room(), DEBRIEF)
    people = meet(study, 3)
    api.say(Room.objects.get().pk, "maker", "=1+1")
    assert [row["agreed"] for row in exported(study, tmp_path, "rooms")] == [""] * 3
    assert room_results(people[0].row) == []
    for page in (
        reverse("admin:study_dashboard", args=[study.pk]),
        f"/admin/studies/participant/{people[0].row.pk}/change/",
    ):
        assert f"/room/{Room.objects.get().pk}/" in admin_client.get(page).content.decode()
    agree()
    assert [person.reload().heading for person in people] == ["Debrief"] * 3
    [agreement] = results_of(Selection(study)).estimates["Rooms: agreement rate"]
    assert (agreement.participants, agreement.mean) == (1, 1)

    rows = {row["participant"]: row for row in exported(study, tmp_path, "rooms")}
    for person, brief in zip(people, Room.objects.get().setup.scenario.parties, strict=True):
        row, [result], points = rows[person.row.code], room_results(person.row), brief.points_for(GOOD_DEAL)
        assert (row["party"], float(row["points"]), row["agreed"]) == (brief.id, points, "1")
        assert result.gain == (points - brief.walk_away) / (brief.best_points - brief.walk_away)
        assert float(row["room_final_consensus"]) == pytest.approx(Room.objects.get().consensus)
    own = [row for row in exported(study, tmp_path, "room_turns") if row["is_own"] == "1"]
    assert sorted(row["text"] for row in own)[0] == "'=1+1"
    assert len(own) == 4
    assert {"lobby", "rooms", "room_turns"} <= {row["table"] for row in exported(study, tmp_path, "codebook")}


def test_a_rooms_latency_is_exported_in_turns_and_in_seconds(tmp_path):
    study = published(lobby(3), room(setup={"mediator": "social", "replace_after_seconds": None}), DEBRIEF)
    meet(study, 3)
    opened = Room.objects.get()
    for package in [GOOD_DEAL, GOOD_DEAL, GREEDY] * 3:
        api.bot_turn(opened.pk, "maker", Random(0))
        api.table(opened.pk, "medical", package)
        let_pass(31)
    api.close_room(opened.pk)
    run_due_jobs()
    metrics, row = StoredRun.objects.get().read().metrics, exported(study, tmp_path, "rooms")[0]
    assert float(row["room_rl"]) == pytest.approx(metrics.rl)
    assert float(row["room_rl_seconds"]) == pytest.approx(metrics.rl_seconds)


def test_what_a_researcher_does_in_a_room_is_logged_and_exported(client_of, researcher, tmp_path):
    study = published(lobby(3), room(when_gone="agent"), DEBRIEF, owner=researcher)
    people, client = meet(study, 3), client_of(researcher)
    opened, removed = Room.objects.get(), PARTIES[2]
    assert "They are in a room" in client.get(f"/admin/studies/participant/{people[0].row.pk}/change/").text

    def command(**form):
        return client.post(f"/admin/mediation/room/{opened.pk}/command/", form, follow=True).text

    api.say(opened.pk, removed, "Something rude")
    command(notice="Be civil.")
    command(remove=removed)
    assert "No person has that seat" in command(remove=removed)
    assert "Add from 1 to 120" in command(minutes="soon")
    command(minutes="5")
    shown = people[0].client.get(f"{opened.get_absolute_url()}state/").json()["state"]["deadline"]
    assert shown / 1000 == pytest.approx(opened.deadline.timestamp() + 300, abs=0.01)
    api.table(opened.pk, PARTIES[0], GOOD_DEAL)
    let_pass(1210)
    assert Room.objects.get().is_open
    command(close="")
    assert "has ended" in command(notice="Too late")
    run_due_jobs()

    acts = [row for row in exported(study, tmp_path, "events") if row["actor"] == "researcher"]
    kinds = [[row["kind"] for row in acts if row["participant"] == person.row.code] for person in people]
    assert kinds == [["posted_notice", "extended_time", "ended_room"]] * 2 + [["posted_notice", "removed"]]
    notice = next(row for row in acts if row["kind"] == "posted_notice")
    assert json.loads(notice["value"]) == {"text": "Be civil.", "researcher": "researcher"}
    assert "room_time_extended" in people[0].reload().row.flags
    turns = exported(study, tmp_path, "room_turns")
    own = [row["actor"] for row in turns if (row["participant"], row["is_own"]) == (people[2].row.code, "1")]
    assert own[:2] == ["person", "simulated"]


@pytest.mark.parametrize(("when_gone", "end_reason"), [("end", "closed"), ("agent", "")])
def test_the_studys_rule_applies_when_somebody_has_gone_from_a_room(when_gone, end_reason):
    people = meet(published(lobby(3), room(setup={"replace_after_seconds": 30}, when_gone=when_gone)), 3)
    let_pass(25)
    for party in PARTIES[:2]:
        api.say(Room.objects.get().pk, party, "Still here")
    let_pass(10)
    assert Room.objects.get().end_reason == end_reason
    assert [person.row.exit_status for person in people] == ["", "", ExitStatus.TIMED_OUT]
    assert [result.is_broken_off for result in room_results(people[0].row)] == [True] * bool(end_reason)


@pytest.mark.parametrize("has_ended", [True, False])
def test_erasing_one_person_from_a_studys_room_keeps_the_others_data(has_ended, tmp_path):
    study = published(lobby(3), room(when_gone="agent"), DEBRIEF)
    people = meet(study, 3)
    for party, word in zip(PARTIES, ["ZEBRA", "OKAPI", "TAPIR"], strict=True):
        api.say(Room.objects.get().pk, party, word)
    if has_ended:
        agree()
    withdraw(people[0].row)
    run_due_jobs()
    stored = whole_database()
    assert "ZEBRA" not in stored
    assert stored.count(str(people[0].guest.pk)) == 1
    assert {"[erased]", "OKAPI", "TAPIR"} <= {row["text"] for row in exported(study, tmp_path, "room_turns")}
    assert [row["agreed"] for row in exported(study, tmp_path, "rooms")] == ["1" if has_ended else ""] * 2
    for person in people[1:]:
        withdraw(person.row)
    assert not Room.objects.exists()
    assert "TAPIR" not in whole_database()


@pytest.mark.parametrize(("allowance", "status"), [("0.50", "answered"), ("0", "over_budget")])
def test_a_rooms_mediator_is_paid_from_its_groups_budget(
    language_model, provider, allowance, status, tmp_path
):
    setup = {"mediator": "generic", "mediator_model": language_model.name}
    study = published(lobby(3), room(setup=setup), rules={"participant_max_cost": allowance})
    people = meet(study, 3)
    api.say(Room.objects.get().pk, "maker", "Hello")
    run_due_jobs()
    calls = exported(study, tmp_path, "llm_calls")
    assert {(row["participant"], row["status"], bool(row["group"])) for row in calls} == {
        ("P0001", status, True)
    }
    spent = [int(row["llm_calls"]) for row in exported(study, tmp_path, "participants")]
    assert spent == [LLMCall.objects.count(), 0, 0]
    agree()
    assert "room_mediator_failed" in people[1].reload().row.flags


def test_a_published_room_does_not_follow_its_design():
    study = published(lobby(3), room())
    RoomDesign.objects.filter(name="room").update(mediator="placebo")
    meet(study, 3)
    assert Room.objects.get().setup.mediator == "none"
    RoomDesign.objects.filter(name="room").delete()
    with pytest.raises(Unfit, match="was deleted"):
        publish(study, None)


def test_a_study_with_a_room_comes_back_whole_from_its_file(researcher, other_researcher, language_model):
    study = draft(lobby(3), room(setup={"judge_model": language_model.name}), owner=researcher)
    assert freeze(import_study(write_study(study).encode(), "study.yaml", other_researcher)) == freeze(study)
    assert freeze(clone_study(study, researcher)).steps == freeze(study).steps
    assert RoomDesign.objects.filter(name="room").count() == 2


@pytest.mark.parametrize(
    ("setup", "problem"),
    [
        ({"scenario": "/etc/nothing"}, "is no bundled scenario"),
        ({"duration_seconds": 90}, 'would not keep its "duration_seconds"'),
        ({"prompts": {"repair": "Mine"}}, 'would not keep its "prompts"'),
        ({"mediator_model": {"name": "Mine"}}, "cannot define a model"),
    ],
)
def test_a_file_with_a_room_that_would_change_is_refused(setup, problem):
    with pytest.raises(DocumentError, match=problem):
        draft(lobby(3), room(setup=setup))


def test_a_researcher_adds_a_lobby_and_a_room_in_the_admin(client_of, researcher, other_researcher):
    study, client = draft(DEBRIEF, owner=researcher), client_of(researcher)
    draft(lobby(), room("foreign"), owner=other_researcher)
    design = RoomDesign.objects.get(name="Drug contract, mediated")
    for kind, entered in [("lobby", {}), ("pair", {}), ("room", {"design": design.pk})]:
        url = f"/admin/studies/step/add/?study={study.pk}&kind={kind}"
        response = client.get(url)
        assert "foreign" not in response.content.decode()
        shown = {field.name: field.value() for field in response.context["adminform"].form}
        data = {name: value for name, value in shown.items() if value is not None and value is not False}
        response = client.post(url, data | entered)
        assert response.status_code == 302, response.context["adminform"].form.errors
    steps = publish(study, researcher).design.steps
    assert [step.kind for step in steps] == ["lobby", "pair", "room", "debrief"]
    assert steps[2].options["room"]["mediator"] == "social"


def test_a_collaborator_can_keep_the_owners_room_design(client_of, researcher, other_researcher):
    study = draft(lobby(), room("private"), owner=researcher)
    study.collaborators.add(other_researcher)
    response = client_of(other_researcher).get(f"/admin/studies/step/{study.steps.last().pk}/change/")
    assert "selected>private</option>" in response.content.decode()


def test_bots_pilot_the_bundled_study_of_a_mediated_and_an_unmediated_room(tmp_path):
    study = Study.objects.get(slug="mediated-room")
    assert study.status == Study.Status.OPEN
    pilot = start_pilot(study, 7, None)
    run_due_jobs()
    assert pilot_report(pilot).summary.startswith("7 of 7 finished.")
    assert {bot.rounds for bot in pilot_report(pilot).bots} == {1}
    rows = exported(study, tmp_path, "rooms", include_test=True)
    assert {(row["factor_mediator"], row["mediator"], row["room_interventions"] != "0") for row in rows} == {
        ("mediated", "social", True),
        ("unmediated", "none", False),
    }
    assert sorted(row["simulated_parties"] for row in rows) == ["0"] * 6 + ["2"]
    assert exported(study, tmp_path, "rooms") == []
    for row in rows:
        offline = StoredRun.objects.get(pk=row["run"]).read()
        offline.judgments = []
        assert float(row["room_cc"]) == pytest.approx(evaluate(offline).metrics.cc)
