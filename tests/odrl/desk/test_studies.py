import csv
import json

import pytest
from django.core.management import call_command

from negotiation.actions.moves import make_move
from negotiation.actions.scenarios import create_scenario
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.domains import domain_for
from negotiation.models import Session
from parley.jobs.running import run_due_jobs
from studies.actions.copying import import_study
from studies.actions.pilots import start_pilot
from studies.actions.publishing import Unfit
from studies.drafts.files import write_study
from tests.odrl.desk.building import FAIR, bundled
from tests.studies.building import draft, published, rounds
from tests.studies.lobby import lobby, meet, pair

pytestmark = pytest.mark.django_db


def exported(study, folder):
    call_command("study", "export", study.slug, "--out", str(folder), "--include-test")
    texts = ((folder / f"{name}.csv").read_text("utf-8-sig") for name in ("sessions", "moves"))
    return [list(csv.DictReader(text.splitlines())) for text in texts]


def test_a_study_round_is_played_and_exported(tmp_path):
    study = published(
        rounds(2),
        defaults={"scenario": "hospital-records", "partner": "bambon", "n_steps": 5, "role": "alternating"},
        materials={"partner": {"bambon": {"name": "Bambon", "strategy": "Bambon"}}},
    )
    start_pilot(study, 2, None)
    run_due_jobs()
    sessions, moves = exported(study, tmp_path)
    assert [row["agreed"] for row in sessions] == ["1"] * 4
    assert all(0 <= float(row["pareto_distance"]) < 0.2 for row in sessions)
    domain = domain_for(bundled())
    for row in moves:
        offer, role = domain.validate(json.loads(row["offer"])), int(row["role"])
        own = float(row["utility" if row["is_own"] == "1" else "partner_utility"])
        assert (domain.breaches(role, offer), own) == ([], pytest.approx(domain.utility(role, offer)))


def test_two_participants_meet_and_agree(tmp_path, admin_user, client):
    study = published(lobby(), pair(), defaults={"scenario": "hospital-records"})
    meet(study, 2)
    session = Session.objects.get()
    first = session.role_to_move
    make_move(session.pk, first, Actor.PERSON, 0, Decision(MoveKind.OFFER, FAIR))
    make_move(session.pk, 1 - first, Actor.PERSON, 1, Decision(MoveKind.ACCEPT))
    sessions, moves = exported(study, tmp_path)
    assert [row["agreed"] for row in sessions] == ["1", "1"]
    assert [json.loads(row["offer"]) for row in moves] == [FAIR] * 4
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    assert "€55,555" in client.get(f"/admin/negotiation/session/{session.pk}/change/").content.decode()


def test_a_partner_that_cannot_play_the_scenario_stops_publishing():
    with pytest.raises(Unfit, match="Conceder"):
        published(rounds(), defaults={"scenario": "hospital-records"})


def test_a_study_file_carries_an_uploaded_scenario(researcher, other_researcher):
    study, spec = draft(owner=researcher), bundled().model_copy(update={"title": "Mine"})
    study.scenario = create_scenario(spec, researcher.pk, in_playground=False)
    study.save()
    copy = import_study(write_study(study).encode(), "study.yaml", other_researcher)
    assert (copy.scenario.owner, copy.scenario.freeze()) == (other_researcher, spec)
