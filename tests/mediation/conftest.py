import pytest

from mediation import load_scenario
from mediation.scenarios import Scenario


@pytest.fixture
def scenario():
    """Three parties and five topics."""
    return load_scenario("insurer_drug_contract")


@pytest.fixture
def office_move():
    """The smallest scenario with a trade in it, as a researcher would write it."""
    return {
        "slug": "office_move",
        "title": "Two teams move office",
        "topics": [
            {"id": "floor", "name": "Floor", "options": {"top": "top floor", "ground": "ground floor"}},
            {"id": "date", "name": "Date", "options": {"may": "May", "june": "June"}},
        ],
        "parties": [
            {
                "id": "design",
                "name": "Design",
                "brief": "You need daylight.",
                "points": {"floor": {"top": 8, "ground": 0}, "date": {"may": 2, "june": 0}},
                "walk_away": 2,
            },
            {
                "id": "sales",
                "name": "Sales",
                "brief": "May is your busiest month.",
                "points": {"floor": {"top": 0, "ground": 4}, "date": {"may": 0, "june": 6}},
                "walk_away": 2,
            },
        ],
    }


@pytest.fixture
def design(db, researcher, office_move):
    """design(**fields) is a researcher's draft experiment on the office move."""
    from mediation.models import Experiment, StoredScenario

    stored = StoredScenario.objects.create(
        owner=researcher, **StoredScenario.fields_from(Scenario(**office_move))
    )

    def make(**fields):
        usual = {"difficulties": ["hard"], "mediators": ["none", "social"], "repeats": 2, "max_turns": 8}
        experiment = Experiment.objects.create(name="Trial", owner=researcher, **usual | fields)
        experiment.scenarios.add(stored)
        return experiment

    return make


@pytest.fixture
def signed_in(client, researcher):
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    return client
