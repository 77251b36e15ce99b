from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from negotiation.actions.record import flag_session
from parley.jobs.running import run_due_jobs
from parley.llm.models import Budget, LLMCall
from studies.actions.pilots import start_pilot
from studies.exports.selection import Selection
from studies.exports.writing import write_folder
from studies.models import Participant, Study, Visit
from studies.reports.dashboard import dashboard_of
from studies.reports.pilots import pilot_report
from tests.fake_provider import Answer
from tests.studies.building import CONSENT, DEBRIEF, TWO_BY_TWO, Person, draft, published, rounds
from tests.studies.test_exports import read

LLM_PARTNER = {
    "defaults": {"partner": "llm", "first_mover": "partner"},
    "materials": {
        "partner": {"llm": {"name": "Talker", "strategy": "LLM", "model": "Fake", "prompt": "Bargain."}}
    },
}


@pytest.fixture
def client(client_of, researcher):
    return client_of(researcher)


def act(client, person, name, **fields):
    url = reverse("admin:studies_participant_change", args=[person.row.pk])
    return client.post(url, {"act": name, **fields}, follow=True).text


def test_a_researchers_acts_reach_the_participant_and_the_export(client, researcher, tmp_path):
    study = published(CONSENT, rounds(), DEBRIEF, owner=researcher)
    person = Person(study)
    act(client, person, "message", text="Any <trouble>?")
    assert person.client.post(person.url + "pulse/").json()["notices"] == 1
    assert "Any &lt;trouble&gt;?" in person.reload().html

    session = person.send(consent="yes").start_round()
    deadline = session.deadline
    act(client, person, "message", text="Five more minutes")
    act(client, person, "extend", minutes="5")
    assert "already over" in act(client, person, "end", session="an-earlier-one")
    act(client, person, "end", session=session.pk)
    session.refresh_from_db()
    assert (session.deadline - deadline, session.status) == (timedelta(minutes=5), "stopped")
    assert "Five more minutes" in person.open(session.get_absolute_url()).html
    assert person.reload().heading == "Debrief"

    act(client, person, "remove")
    assert person.reload().heading == "The researcher has ended your participation"
    assert "has already left" in act(client, person, "extend", minutes="5")
    client.post(reverse("admin:study_dashboard", args=[study.pk]), {"status": "paused"})

    write_folder(Selection(study), tmp_path)
    events = read(tmp_path / "events.csv")
    assert [row["kind"] for row in events if (row["component"], row["actor"]) == ("Study", "researcher")] == [
        *("published", "paused", "messaged", "messaged", "extended_time", "ended_session", "removed")
    ]
    assert read(tmp_path / "sessions.csv")[0]["ended_by"] == "researcher"


def test_the_dashboard_counts_the_funnel_cells_stuck_people_and_fallbacks(client, researcher):
    study = published(factors=TWO_BY_TWO[:1], owner=researcher, running={"capacity": 3})
    Person(study).send(consent="no")
    done, playing, gone = (Person(study).send(consent="yes") for _ in range(3))
    Person(study)
    done.walk_away_from_round()
    done.send()
    flag_session(playing.start_round().pk, "model_failed", "It timed out.")
    long_ago = timezone.now() - timedelta(minutes=10)
    Participant.objects.filter(pk=gone.row.pk).update(active_at=long_ago, seen_at=long_ago)
    Visit.objects.update(started_at=long_ago)

    board = dashboard_of(study, tests=False)
    assert [(row["step"], row["reached"], row["left"]) for row in board["funnel"]] == [
        *[("consent", 4, 1), ("rounds", 3, 0), ("debrief", 1, 0)]
    ]
    assert sorted(cell["finished"] + cell["under_way"] for cell in board["cells"]) == [1, 2]
    assert [(row.is_connected, row.problem) for row in board["under_way"]] == [(False, "Stuck"), (True, "")]
    html = client.get(reverse("admin:study_dashboard", args=[study.pk])).text
    assert "model_failed: 1" in html
    assert "Turned away (full): 1" in html


def test_the_pilot_command_takes_bots_through_the_demo_without_a_server(transactional_db, capsys):
    call_command("study", "pilot", "demo", "--participants", "4")
    assert "4 of 4 finished" in capsys.readouterr().out
    demo = Study.objects.get(slug="demo")
    assert len({str(bot.cell) for bot in demo.participants.filter(is_test=True)}) == 4
    assert dashboard_of(demo, tests=False)["places_taken"] == 0
    assert dashboard_of(demo, tests=True)["fallbacks"] == []


def test_a_pilot_refuses_an_unfit_study_or_size(db):
    with pytest.raises(CommandError, match="There is no partner"):
        call_command("study", "pilot", draft(defaults={"partner": None}).slug)
    with pytest.raises(CommandError, match="from 1 to 200"):
        call_command("study", "pilot", "demo", "--participants", "0")


def test_a_pilot_reports_the_cost_of_each_participant(provider, language_model, tmp_path):
    provider.script(Answer('{"action": "end", "message": "No."}', tokens=(1000, 500)))
    study = draft(rounds(2), **LLM_PARTNER)
    pilot = start_pilot(study, 2, None)
    run_due_jobs()
    assert "2.0 LLM calls, which cost $0.0040" in pilot_report(pilot).summary
    write_folder(Selection(study, include_test=True), tmp_path)
    assert [float(row["llm_cost"]) for row in read(tmp_path / "sessions.csv")] == [0.002] * 4
    assert [row["participant"] for row in read(tmp_path / "llm_calls.csv")] == ["T0001"] * 2 + ["T0002"] * 2


@pytest.mark.parametrize(("rule", "heading"), [("continue", "Round"), ("leave", "The study ends here")])
def test_a_participants_budget_ends_as_the_study_says(provider, language_model, rule, heading):
    person = Person(
        published(rounds(2), rules={"participant_max_cost": 0, "when_budget_ends": rule}, **LLM_PARTNER)
    )
    session = person.start_round()
    run_due_jobs()
    session.refresh_from_db()
    assert (provider.requests, LLMCall.objects.get().status) == ([], "over_budget")
    assert "is reached" in session.flags["partner_failed"]
    assert person.reload().heading == heading


def test_enrolment_stops_when_the_study_cannot_fund_another_participant(language_model):
    study = published(rounds(), rules={"participant_max_cost": 1}, running={"max_cost": 5}, **LLM_PARTNER)
    assert Person(study).heading == "Round"
    Budget.objects.filter(scope=study.ownership.scope).update(used_cost=4.01)
    assert Person(study).heading == "This study is paused"
    assert dashboard_of(study, tests=False)["is_out_of_budget"]


@pytest.mark.parametrize("driver", ["Support Agent", "Linear"])
def test_a_bot_asks_its_assistant_and_hands_over_to_autopilot(db, tmp_path, driver):
    settings = {
        "assistant": "a",
        "assistant_starts_on": False,
        "autonomy": "suggest",
        "autopilot": "p",
        "partner": "hard",
    }
    autopilot = {"name": "P", "allowed": True, "driver": driver, "step_delay": 0}
    study = draft(
        rounds(),
        defaults=settings,
        materials={"assistant": {"a": {"name": "A"}}, "autopilot": {"p": autopilot}},
    )
    start_pilot(study, 1, None)
    run_due_jobs()
    write_folder(Selection(study, include_test=True), tmp_path)
    (session,) = read(tmp_path / "sessions.csv")
    assert 0 < float(session["share_person"]) < 1
    assert (session["assistant_started_on"], session["has_fallback"]) == ("0", "0")
    assert [row["author"] for row in read(tmp_path / "chat.csv")][:2] == ["person", "agent"]
    assert read(tmp_path / "advice.csv")[0]["kind"] == "offer"
