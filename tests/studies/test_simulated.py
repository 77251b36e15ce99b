import json

import pytest

from parley.jobs.running import run_due_jobs
from studies.actions.pilots import start_pilot
from studies.models import Answer, Study
from studies.reports.power import Finding, findings_of
from studies.simulating.choosing import simulation_from
from tests import fake_provider
from tests.studies.building import item, page, published, survey
from tests.studies.test_bargaining import tables

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("size", "is_found"), [(2, True), (0, False)])
def test_a_pilot_finds_a_planted_effect_and_none_where_there_is_none(size, is_found, admin_client):
    factor = {"name": "framing", "levels": [{"name": "gain"}, {"name": "loss"}]}
    questions = survey(item("a", scale="trust"), item("b", scale="trust", reverse=True))
    study = published(page("frame", only_for={"framing": ["loss"]}), questions, factors=[factor])
    url = f"/admin/studies/study/{study.pk}/pilot/"
    admin_client.post(url, {"participants": 30, "effect": "framing=loss", "size": size})
    run_due_jobs()
    [finding] = findings_of(study.pilots.get())
    assert (finding.measure, finding.is_found and finding.difference > 0) == ("Scale: trust", is_found)
    report = admin_client.get(url).text
    assert ("for each level" in report) == is_found and "<td>0.000</td>" not in report


def test_the_sample_that_is_needed_is_that_of_the_usual_tables():
    assert [
        Finding("", 1, size, 0.01, within).needed
        for size, within in [(0.5, False), (0.8, False), (0.5, True)]
    ] == [64, 26, 34]


def test_a_model_reads_the_pages_and_finishes_the_demo_marked_as_simulated(
    provider, language_model, tmp_path
):
    def play(request):
        schema, prompt = (
            request["response_format"]["json_schema"]["schema"]["properties"],
            request["messages"][-1]["content"],
        )
        if "action" in schema:
            offer = {
                name: part["enum"][0] for name, part in schema.get("offer", {}).get("properties", {}).items()
            }
            action = "accept" if "accept" in schema["action"]["enum"] else "offer"
            return fake_provider.Answer(json.dumps({"action": action, "offer": offer, "message": "Aye."}))
        wanted = ["I agree to take part", "A fixed number of points", "Disagree"]
        answers = {
            name: next(each for each in wanted if each in part["enum"])
            if "enum" in part
            else 40
            if part["type"] == "number"
            else "Arr."
            for name, part in schema.items()
        }
        assert "{{" not in prompt
        return fake_provider.Answer(json.dumps(answers))

    provider.respond = play
    study = Study.objects.get(slug="demo")
    [bot] = start_pilot(study, 1, None, simulation_from("Fake", "A pirate.", "", 0)).participants.all()
    run_due_jobs()
    bot.refresh_from_db()
    assert (bot.exit_status, bot.flags) == ("done", {})
    assert {
        answer.item: answer.value for answer in Answer.objects.filter(item__in=["effort", "comments"])
    } == {"effort": 40, "comments": "Arr."}
    check = next(
        each for each in provider.requests if "What do you get if" in each["messages"][-1]["content"]
    )
    assert all(words in check["messages"][0]["content"] for words in ("A pirate.", "How it works"))
    exported = tables(study, tmp_path)
    assert "Aye." in [move["message"] for move in exported["moves"]]
    assert {
        row["simulated"]
        for name, rows in exported.items()
        if name != "codebook"
        for row in rows
        if row["participant"]
    } == {"model"}
