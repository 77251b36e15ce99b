from collections import Counter

import pytest
from django.core.management import call_command

from negotiation.models import Agent
from studies.actions.pilots import run_bot, start_pilot
from studies.actions.publishing import publish
from studies.models import Study, Visit
from studies.reports.league import leaderboard_of
from tests.negotiation.test_api import add_agent, outside
from tests.studies.building import Person, published

pytestmark = pytest.mark.django_db


def league(*partners, rounds=1, **options):
    return {
        "name": "league",
        "kind": "league",
        "title": "League",
        "options": {"rounds": rounds, "partners": list(partners), **options},
    }


def test_the_example_pilots_with_no_key(researcher, admin_client):
    call_command("study", "load", "--example", "league", "--owner", researcher.username)
    study = Study.objects.get(slug="league")
    publish(study, researcher)
    for bot in start_pilot(study, 2, researcher).participants.all():
        run_bot(bot)
    board = leaderboard_of(study, tests=True)
    assert board.measures == ["Its points", "Agreement", "Rating: liking"]
    assert sorted(standing.rounds for standing in board.standings) == [1, 1, 1, 1, 2]
    assert "Leaderboard" in admin_client.get(f"/admin/studies/study/{study.pk}/results/?tests=on").text
    assert (
        "MiCRO (talks)"
        in admin_client.get(f"/admin/studies/step/{study.steps.get(kind='league').pk}/change/").text
    )
    assert "Nobody has finished yet." in admin_client.get("/study/league/leaderboard/").text


def test_people_are_balanced_over_agents_roles_and_order_and_meet_none_twice(client):
    partners = [{"name": name, "strategy": "Linear", "delay": 100} for name in "ABC"]
    study = published(league(*partners, rounds=2))
    for _ in range(12):
        person = Person(study)
        for _ in range(2):
            person.walk_away_from_round()
        assert len({visit.opponent for visit in person.row.visits.all()}) == 2
    cells = Counter(Visit.objects.values_list("opponent", "round_number", "role"))
    assert len(cells) == 12
    assert max(cells.values()) - min(cells.values()) <= 2
    assert max(Counter(Visit.objects.values_list("opponent")).values()) <= 9
    assert client.get(f"/study/{study.slug}/leaderboard/").status_code == 404


def test_an_agent_that_is_offline_is_passed_over_and_recorded(researcher, client):
    bot = add_agent("bot", researcher)
    steps = league(outside().model_dump(), {"name": "Local", "strategy": "Linear"}, is_public=True)
    study = published(steps, owner=researcher)
    sessions = [Person(study).walk_away_from_round() for _ in range(2)]
    assert "bot" in sessions[1].flags["agents_passed_over"]
    bot.turns()
    assert Agent.objects.get().is_online
    Person(study).walk_away_from_round()
    standings = {each.agent: (each.rounds, each.passed_over > 0) for each in leaderboard_of(study).standings}
    assert standings == {"Local": (2, False), "bot": (1, True)}
    assert "35.00" not in client.get(f"/study/{study.slug}/leaderboard/").text
