import csv
import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from mediation.archive import store_runs
from mediation.comparison.report import Estimate
from mediation.experiments import actions
from mediation.models import Experiment, StoredRun, StoredScenario
from mediation.runs.record import Failure
from mediation.scenarios import bundled_scenarios
from parley.jobs.running import run_due_jobs
from parley.people.models import Ownership
from tests.studies.admin_forms import FormReader

SCENARIOS, EXPERIMENTS, RUNS = (
    f"/admin/mediation/{m}/" for m in ("storedscenario", "experiment", "storedrun")
)


@pytest.fixture
def finished(design):
    experiment = design(mediators=["none", "placebo"], repeats=3, max_turns=24)
    actions.start(experiment.pk)
    run_due_jobs()
    return experiment


def test_a_researcher_copies_a_bundled_scenario_and_cannot_change_it(signed_in, researcher):
    river = StoredScenario.objects.get(slug="river_drought")
    assert "walk-away" in signed_in.get(f"{SCENARIOS}{river.pk}/change/").text
    text = (
        signed_in.get(f"{SCENARIOS}{river.pk}/edit/", follow=True).context["adminform"].form["text"].value()
    )
    signed_in.post(f"{SCENARIOS}{river.pk}/edit/", {"text": text})
    signed_in.post(f"{SCENARIOS}add/", {"text": text})
    copy = StoredScenario.objects.get(owner=researcher).scenario
    assert (copy.slug, copy.parties) == ("river_drought_copy", bundled_scenarios()["river_drought"].parties)
    assert StoredScenario.objects.get(pk=river.pk).document == river.document


def test_a_faulty_scenario_is_explained_and_its_text_kept(signed_in, office_move):
    del office_move["parties"][0]["points"]["date"]
    page = signed_in.post(f"{SCENARIOS}add/", {"text": json.dumps(office_move)}).text
    assert "has no points for date/june" in page
    assert "You need daylight." in page


def test_an_experiment_is_designed_estimated_started_and_cancelled(signed_in, language_model):
    form = {
        "name": "Pilot",
        "scenarios": StoredScenario.objects.get(slug="river_drought").pk,
        "difficulties": ["easy", "hard"],
        "mediators": ["none", "social"],
        "judge_model": language_model.pk,
        **{"repeats": 3, "first_seed": 0, "num_thoughts": 2, "runs_at_once": 2, "max_cost": "0.01"},
    }
    page = signed_in.post(f"{EXPERIMENTS}add/", form, follow=True)
    assert "12 runs" in page.text
    assert "The estimate is above the cap" in page.text
    url = f"{EXPERIMENTS}{Experiment.objects.get().pk}/"
    page = signed_in.post(
        f"{url}command/", {"command": "start", "digest": page.context["plan"].digest}, follow=True
    )
    assert "0 of 12 runs done" in signed_in.get(f"{url}progress/").text
    assert "its design is fixed" in signed_in.post(f"{url}edit/", form, follow=True).text
    assert (
        "Cancelled by researcher" in signed_in.post(f"{url}command/", {"command": "cancel"}, follow=True).text
    )
    assert signed_in.get(f"{url}progress/").json()["state"]["status"] == "stopped"
    signed_in.post(f"{url}command/", {"command": "copy"})
    assert Experiment.objects.get(status="draft").scenarios.count() == 1


def test_the_report_and_its_files_hold_the_runs(signed_in, finished):
    url = f"{EXPERIMENTS}{finished.pk}/report/"
    assert "rule-based" in signed_in.get(url).text
    runs = list(csv.DictReader(io.StringIO(signed_in.get(f"{url}runs.csv").text)))
    assert {int(row["run"]): float(row["cc"]) for row in runs} == {
        stored.pk: pytest.approx(stored.read().metrics.cc) for stored in finished.runs.all()
    }
    rows = csv.DictReader(io.StringIO(signed_in.get(f"{url}report.csv?baseline=placebo").text))
    [row] = [row for row in rows if (row["measure"], row["baseline"]) == ("cc", "placebo")]
    signed = [float(run["cc"]) * (1 if run["arm"] == "none" else -1) for run in runs]
    assert (row["n"], float(row["value"])) == ("3", pytest.approx(sum(signed) / 3))
    assert b"<svg" in signed_in.get(f"{url}differences.svg").content
    assert signed_in.get(f"{url}consensus.pdf").content.startswith(b"%PDF")
    assert len(zipfile.ZipFile(io.BytesIO(signed_in.get(f"{url}runs.zip").content)).namelist()) == 6
    assert len(signed_in.get(f"{RUNS}?trials__experiment={finished.pk}").context["cl"].result_list) == 6


def test_a_runs_page_has_a_chart_for_each_topic_and_forks(signed_in, finished):
    stored = finished.runs.filter(arm="placebo").first()
    page = signed_in.get(f"{RUNS}{stored.pk}/change/")
    assert [chart.name for chart in page.context["charts"]] == ["All topics", "Floor", "Date"]
    assert stored.read().conversation[0].thoughts[0].text in page.text
    assert (
        "did not speak at turn 1"
        in signed_in.post(f"{RUNS}{stored.pk}/draft/", {"turn": 1}, follow=True).text
    )
    turn = stored.read().trajectory.mediator_turns[0]
    assert "Fork of run" in signed_in.post(f"{RUNS}{stored.pk}/draft/", {"turn": turn}, follow=True).text


def test_an_imported_transcript_stays_text(signed_in):
    upload = SimpleUploadedFile("talk.csv", b"speaker,text\nA,<script>1</script>\nB,Hello\n")
    page = signed_in.post(f"{RUNS}add/", {"file": upload, "topics": "Rent"}, follow=True).text
    assert "&lt;script&gt;1" in page
    upload = SimpleUploadedFile("talk.csv", b"who,what\nA,Hi\n")
    assert "no row names the columns" in signed_in.post(f"{RUNS}add/", {"file": upload}).text


def test_a_downloaded_run_imports_as_it_was(signed_in, finished):
    stored = finished.runs.last()
    content = signed_in.get(f"{RUNS}{stored.pk}/run.json").content
    signed_in.post(f"{RUNS}add/", {"file": SimpleUploadedFile("run.json", content)})
    assert StoredRun.objects.get(experiment=None).record == stored.record
    spoilt = SimpleUploadedFile("run.json", content.replace(b"Two teams", b"Two\\u0000teams"))
    assert "holds a NUL" in signed_in.post(f"{RUNS}add/", {"file": spoilt}).text


def test_another_researcher_sees_none_of_it(client, finished, other_researcher):
    client.force_login(other_researcher, "django.contrib.auth.backends.ModelBackend")
    experiment, run = f"{EXPERIMENTS}{finished.pk}/", f"{RUNS}{finished.runs.first().pk}/"
    scenario = finished.scenarios.get().pk
    urls = [experiment + page for page in ("change/", "edit/", "progress/", "report/", "report/runs.zip")]
    urls += [
        f"{run}change/",
        f"{run}run.json",
        f"{SCENARIOS}{scenario}/scenario.yaml",
        f"{SCENARIOS}add/?copy={scenario}",
    ]
    assert {client.get(url).status_code for url in urls} == {404}
    assert client.post(f"{experiment}command/", {"command": "copy"}).status_code == 404
    assert "Two teams" not in client.get(f"{EXPERIMENTS}add/").text


def test_deleting_an_experiment_deletes_its_runs(signed_in, finished):
    assert signed_in.get(f"{EXPERIMENTS}{finished.pk}/delete/").status_code == 200
    signed_in.post(f"{EXPERIMENTS}{finished.pk}/delete/", {"post": "yes"})
    assert not StoredRun.objects.exists()


def table_at(client, url):
    return list(csv.DictReader(io.StringIO(client.get(url).text)))


def test_a_filtered_reports_downloads_say_so_and_count_the_failures(signed_in, design):
    experiment = design(difficulties=["easy", "hard"], repeats=1, max_turns=4)
    actions.start(experiment.pk)
    run_due_jobs()
    stored = experiment.runs.get(difficulty="hard", arm="social")
    run = stored.read()
    run.failures.append(Failure(turn=1, actor="mediator", reason="Down."))
    stored.write(run)
    url = f"{EXPERIMENTS}{experiment.pk}/report/%s?difficulty=hard"
    archive = signed_in.get(url % "runs.zip")
    assert len(zipfile.ZipFile(io.BytesIO(archive.content)).namelist()) == 2
    assert "-hard-runs.zip" in archive["Content-Disposition"]
    rows = table_at(signed_in, url % "report.csv")
    assert {(row["arm"], row["difficulty_filter"], row["failed_calls"]) for row in rows} == {
        ("none", "hard", "0"),
        ("social", "hard", "1"),
    }
    assert "Difficulty: hard. With “social”, 1 calls" in signed_in.get(url % "consensus.svg").text


def test_two_runs_of_one_name_get_a_report(signed_in, finished, researcher):
    run = finished.runs.first().read()
    rows = store_runs([run, run], Ownership(researcher.pk))
    judging = actions.draft_judging([row.pk for row in rows], researcher.pk)
    actions.start(judging.pk)
    run_due_jobs()
    assert {row["n"] for row in table_at(signed_in, f"{EXPERIMENTS}{judging.pk}/report/report.csv")} == {"2"}


def test_a_placebo_is_no_rule_based_stand_in_and_its_fork_measures_no_intervention(signed_in, finished):
    rows = table_at(signed_in, f"{EXPERIMENTS}{finished.pk}/report/report.csv")
    assert rows[0]["notice"].startswith("Played by rule-based parties and judge:")
    stored = finished.runs.filter(arm="placebo").first()
    for _click in range(2):
        signed_in.post(f"{RUNS}{stored.pk}/draft/", {"turn": stored.read().trajectory.mediator_turns[0]})
    fork = Experiment.objects.get(status="draft")
    Experiment.objects.filter(pk=fork.pk).update(repeats=2)
    actions.start(fork.pk)
    run_due_jobs()
    measures = {row["measure"] for row in table_at(signed_in, f"{EXPERIMENTS}{fork.pk}/report/report.csv")}
    assert "cc" in measures
    assert not measures & {"me", "rl", "mi", "interventions"}
    assert len({len(row.observations["rule-based"]["overall"]) for row in fork.runs.all()}) == 1


def test_an_interval_that_excludes_zero_is_seen_to():
    assert Estimate(9, -0.0003, -0.0004, -0.0002).as_difference == "-0.0003 [-0.0004, -0.0002]"
    assert Estimate(9, -0.0001, -0.0004, 0.0002).as_difference == "+0.000 [0.000, 0.000]"


def test_a_runs_page_names_its_metrics_and_shows_no_number_for_an_undefined_one(signed_in, finished):
    page = signed_in.get(f"{RUNS}{finished.runs.filter(arm='none').first().pk}/change/").text
    assert "Response latency (RL)" in page
    assert "-1.000" not in page


def test_resume_says_that_models_are_frozen_and_puts_no_old_cap_back(signed_in, design, language_model):
    experiment = design(party_model=language_model, max_cost=5)
    actions.start(experiment.pk)
    url = f"{EXPERIMENTS}{experiment.pk}/"
    signed_in.post(f"{url}command/", {"command": "cancel"})
    page = signed_in.get(f"{url}change/").text
    assert "The models are frozen" in page
    Experiment.objects.update(max_cost=1)
    signed_in.post(f"{url}command/", FormReader(page).values | {"command": "resume"})
    assert Experiment.objects.values_list("status", "max_cost").get() == ("stopped", 1)
