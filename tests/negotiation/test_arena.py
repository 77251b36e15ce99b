import csv
import json

import pytest
import yaml
from django.core.management import CommandError, call_command

from negotiation.arena.models import Arena
from negotiation.models import Session
from parley.batches import actions as batches
from parley.jobs.running import run_due_jobs
from parley.llm.models import Budget
from tests.desks import MIDDLE
from tests.fake_provider import Answer
from tests.negotiation.test_api import add_agent

pytestmark = pytest.mark.django_db
SMALL = {"agents": ["Boulware", "Conceder"], "scenarios": ["job-offer"], "n_steps": 3}


def run(folder, *flags, **config):
    (folder / "small.yaml").write_text(yaml.safe_dump(SMALL | config))
    call_command("arena", "run", str(folder / "small.yaml"), "--out", str(folder), *flags)
    return list(csv.DictReader((folder / "encounters.csv").read_text().splitlines()))


def add_in_admin(client, **config):
    return client.post(
        "/admin/arena/arena/add/", {"name": "Mine", "config": yaml.safe_dump(SMALL | config)}, follow=True
    )


def test_a_stopped_and_resumed_arena_gives_the_commands_rows(admin_client, tmp_path):
    assert "4 encounters, with no model calls." in add_in_admin(admin_client).text
    arena = Arena.objects.get()
    url = f"/admin/arena/arena/{arena.pk}/"
    admin_client.post(f"{url}command/", {"command": "start"})
    run_due_jobs(most=9)
    batches.stop(Arena, arena.pk, "Enough.")
    run_due_jobs(most=12)
    admin_client.post(f"{url}command/", {"command": "resume"})
    run_due_jobs()
    assert Session.objects.count() == 4
    page = admin_client.get(f"{url}change/")
    assert [standing.agent for standing in page.context["ranking"]] == ["Boulware", "Conceder"]
    assert f"/admin/negotiation/session/{Session.objects.first().pk}/change/" in page.text
    rows = run(tmp_path)
    assert list(csv.DictReader(admin_client.get(f"{url}encounters.csv").text.splitlines())) == rows
    assert [(row["first"][0], row["second"][0]) for row in rows] == [
        tuple(pair) for pair in ("BB", "BC", "CB", "CC")
    ]
    assert float(rows[1]["first_claimed"]) == pytest.approx((float(rows[1]["first_utility"]) - 0.35) / 0.65)
    assert "Salary" in (tmp_path / "transcripts/4.txt").read_text()
    admin_client.post(f"{url}delete/", {"post": "yes"})
    assert Session.objects.count() == 4


def test_prompts_rate_each_other_and_a_spent_budget_stops_it_until_it_is_raised(
    provider, language_model, tmp_path
):
    def play(request):
        is_kind, asked = "Be kind" in request["messages"][0]["content"], request["messages"][-1]["content"]
        if "How satisfied" in asked:
            return Answer(json.dumps({"rating": 7 if "Kindly" in asked.partition("They ")[2] else 2}))
        action = "accept" if "We offered" in asked else "offer"
        return Answer(
            json.dumps({"action": action, "offer": MIDDLE, "message": "Kindly" if is_kind else "Now"})
        )

    provider.respond = play
    agents = [{"name": name, "model": "Fake", "prompt": f"Be {name}."} for name in ("kind", "curt")]
    config = {"agents": agents, "self_play": False, "max_tokens": 1000}
    with pytest.raises(CommandError, match="Raise it under Budgets"):
        run(tmp_path, **config)
    assert provider.requests == []
    Budget.objects.filter(scope__startswith="arena").update(max_tokens=None)
    rows = run(tmp_path, **config)
    assert {row["status"] for row in rows} == {"agreed"}
    assert [row["second_rating"] for row in rows] == ["2", "7"]


def test_an_outside_agent_meets_itself(researcher, client):
    bot = add_agent("bot", researcher)
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    add_in_admin(client, agents=[{"agent": "bot"}])
    client.post(f"/admin/arena/arena/{Arena.objects.get().pk}/command/", {"command": "start"})
    bot.move(bot.turns()[0], offer=MIDDLE)
    bot.move(bot.turns()[0], "accept")
    assert (bot.turns(), Arena.objects.get().status) == ([], "finished")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"agents": ["Nobody"]}, "is not installed"),
        ({"agents": ["Linear", "Linear"]}, "same name"),
        ({"agents": ["Bambon"]}, "cannot play"),
        ({"scenarios": ["nothing"]}, "no scenario"),
        ({"repeats": 1000, "scenarios": ["job-offer"] * 6}, "the limit is 20,000"),
    ],
)
def test_a_bad_config_names_its_fault(tmp_path, config, cause):
    with pytest.raises(CommandError, match=cause):
        run(tmp_path, **config)
