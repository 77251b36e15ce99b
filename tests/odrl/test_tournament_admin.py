import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from odrl import actions
from odrl.jobs import PlayScenario
from odrl.models import PlayedScenario, Tournament
from odrl.tournament.config import Config
from parley.batches import actions as batches
from parley.events.models import Stream
from parley.jobs.models import Job
from parley.jobs.running import claim_job, run_due_jobs
from parley.people.models import Ownership
from tests.studies.admin_forms import FormReader

SMALL = "corpora: [far_wide]\nsteps: 4\nrivals: [Conceder]"
FORM = {"name": "Trial", "design": "quick", "reading": "strict", "scenarios": 1, "changes": SMALL}
PLAY = "odrl.jobs.PlayScenario"
ADMIN = "/admin/odrl/tournament/"


@pytest.fixture
def signed_in(client, researcher):
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    return client


def test_a_stopped_and_resumed_tournament_gives_the_commands_rows(signed_in, tmp_path):
    page = signed_in.post(f"{ADMIN}add/", FORM).url
    base = page.removesuffix("change/")
    signed_in.post(f"{base}command/", {"command": "cancel"})
    run_due_jobs()
    assert "Stopped: 0 of 1 scenarios" in signed_in.get(f"{base}progress/").json()["state"]["html"]
    assert signed_in.get(f"{base}state/").json()["state"] == {"status": "stopped", "played": 0, "total": 1}
    signed_in.post(f"{base}steer/", {"resume": ""})
    run_due_jobs()
    shown = signed_in.get(page)
    assert "Bambon against each rival" in shown.text
    assert signed_in.get(f"{base}figures/outcomes.png").content.startswith(b"\x89PNG")

    config, out = tmp_path / "config.yaml", tmp_path / "rows.csv"
    config.write_text(shown.context["config"])
    call_command("odrl", "tournament", "run", "--config", str(config), "--out", str(out), "--workers", "1")
    assert signed_in.get(f"{base}rows.csv").content == out.read_bytes()

    signed_in.post(f"{base}delete/", {"post": "yes"})
    assert not any(model.objects.exists() for model in (Tournament, PlayedScenario, Stream, Job))


def test_a_double_click_starts_one_tournament(signed_in):
    form = FormReader(signed_in.get(f"{ADMIN}add/").text).values | FORM
    first, second = (signed_in.post(f"{ADMIN}add/", form).url for _click in range(2))
    assert (Tournament.objects.count(), second) == (1, first)


def test_every_scenario_is_queued_once_and_only_a_few_at_a_time_and_the_report_last(db):
    tournament = actions.start_tournament("Long", Config(scenarios=8), Ownership())
    played = []
    while len(played) < 40:
        queued = list(tournament.tasks.filter(status="running"))
        assert len(queued) == min(16, 40 - len(played))
        played.append(queued[len(played) % len(queued)])
        batches.finish(tournament, played[-1])
    assert sorted(task.position for task in played) == list(range(40))
    assert [job.work for job in Job.objects.order_by("pk")] == [PLAY] * 40 + ["odrl.jobs.WriteReport"]


def test_a_failure_holds_the_report_back_and_a_job_from_before_a_resumption_writes_nothing(db):
    config = Config(scenarios=1, corpora=["far_wide"])
    actions.start_tournament("Trial", config, Ownership())
    work = PlayScenario(claim_job(Job.objects.get().key))
    work.give_up("The worker died.")
    assert Tournament.objects.values_list("status", "stop_reason").get() == ("stopped", "The worker died.")
    batches.resume(Tournament, Tournament.objects.get().pk)
    work.give_up("Late")
    work.run()
    assert Tournament.objects.values_list("status", "stop_reason").get() == ("running", "")
    assert list(PlayedScenario.objects.values_list("status", "rows")) == [("running", []), ("waiting", [])]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("rivals: [tests.odrl.agents.Pushover]", "only a superuser may name a class"),
        ("corpora: [{name: mine, folder: scenarios}]", "only from the command line"),
        ("scenarios: 5000", "the limit is 100,000"),
        ("rivals: [Bambi]", "is not an agent"),
        ("rivals: [", "not plain YAML"),
    ],
)
def test_the_form_refuses_with_the_cause(signed_in, changes, message):
    assert message in signed_in.post(f"{ADMIN}add/", FORM | {"changes": changes}).text
    assert not Tournament.objects.exists()


def test_a_researcher_sees_only_their_own_tournaments(signed_in, other_researcher):
    pk = actions.start_tournament("Secret", Config(scenarios=1), Ownership(other_researcher.pk)).pk
    assert "Secret" not in signed_in.get(ADMIN).text
    for route in ("change/", "progress/", "rows.csv", "figures/outcomes.png"):
        assert signed_in.get(f"{ADMIN}{pk}/{route}").status_code == 404
    assert signed_in.post(f"{ADMIN}{pk}/command/", {"command": "cancel"}).status_code == 404


@pytest.mark.browser
@pytest.mark.services
def test_workers_play_a_tournament_while_its_page_follows(page, server, sign_in, researcher):
    sign_in(page, server, researcher)
    page.goto(f"{server.url}{ADMIN}add/")
    page.get_by_label("Name").fill("Trial")
    page.get_by_label("Scenarios of each corpus").fill("1")
    page.get_by_label("Other settings").fill(SMALL)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Finished: 1 of 1 scenarios played")).to_be_visible(timeout=180_000)
    expect(page.get_by_role("heading", name="Bambon against each rival")).to_be_visible()
