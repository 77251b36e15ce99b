import csv

import pytest
from django.core.management import CommandError, call_command

from negotiation.models import Session
from parley.jobs.running import run_due_jobs
from studies.actions.copying import import_study
from studies.actions.pilots import run_bot, start_pilot
from studies.actions.publishing import Unfit, publish
from studies.drafts.files import write_study
from studies.drafts.freezing import freeze
from studies.exports.selection import Selection
from studies.exports.writing import write_folder
from studies.models import Study
from tests.negotiation.scenarios import FOOD, PRICE, in_points
from tests.studies.building import CONSENT, Person, draft, published, rounds
from tests.studies.prolific_world import bonus_step

pytestmark = pytest.mark.django_db


def tables(study, folder):
    write_folder(Selection(study, include_test=True), folder)
    return {
        path.stem: list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in folder.glob("*.csv")
    }


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr("negotiation.actions.timers.seconds_to_answer", lambda *_: 0)


@pytest.mark.parametrize("name", ["campsite", "split-the-items", "anchoring", "angry-or-happy"])
def test_an_example_loads_publishes_and_pilots(name, researcher, tmp_path, no_waiting):
    call_command("study", "load", "--example", name, "--owner", researcher.username)
    study = Study.objects.get(slug=name)
    publish(study, researcher)
    assert freeze(import_study(write_study(study).encode(), "again.yaml", researcher)) == freeze(study)
    bots = start_pilot(study, 4, researcher).participants.all()
    for bot in bots:
        run_bot(bot)
    assert {bot.exit_status for bot in bots.all()} == {"done"}
    sessions = tables(study, tmp_path)["sessions"]
    assert {row["flags"] for row in sessions} == {"{}"}
    assert "agreed" in {row["status"] for row in sessions}
    assert all(row["first_offer"] or row["partner_first_offer"] for row in sessions)


def test_an_unknown_example_lists_the_known():
    with pytest.raises(CommandError, match="anchoring"):
        call_command("study", "load", "--example", "nothing")


def test_a_factor_varies_the_messages_while_the_offers_stay(researcher, no_waiting):
    call_command("study", "load", "--example", "angry-or-happy")
    study = Study.objects.get(slug="angry-or-happy")
    publish(study, None)
    heard = {}
    for _ in range(3):
        person = Person(study)
        person.send(consent="yes")
        person.send()
        session = person.start_round()
        while run_due_jobs() and (session := Session.objects.get(pk=session.pk)).is_running:
            demand = {"Price": "$150", "Warranty": "1 month", "Service": "1 month"}
            move = {"kind": "offer", "seen": session.move_count, "offer": demand}
            person.client.post(f"{session.get_absolute_url()}move/", move, content_type="application/json")
        heard[person.row.cell["emotion"]] = list(session.moves.filter(role=1, kind="offer"))
        assert session.status == "out_of_steps"
    for moves in heard.values():
        levels = [
            [issue.values.index(move.offer[issue.name]) + 1 for issue in session.domain.issues]
            for move in moves
        ]
        assert levels == [[8, 7, 8], [8, 7, 7], [8, 6, 7], [7, 6, 7], [7, 6, 6], [6, 6, 6]]
        assert [bool(move.message) for move in moves] == [False, True] * 3
    assert "angry" in heard["angry"][1].message
    assert "glad" in heard["happy"][1].message


def test_the_brief_shows_the_draw_that_is_played_and_the_export_has_the_papers_measures(tmp_path):
    scenario = in_points(
        FOOD, PRICE, no_deal=(5, -6000), story="Worth {Ann: Food}.", pool_table="Ann: Food\n11\n22"
    )
    offers = [{"Food": 0, "Price": 900_000}, {"Food": 1, "Price": 800_000.5}]
    script = {"name": "S", "strategy": "Script", "offers": offers, "messages": ["Take it or leave it"]}
    materials = {"scenario": {"small": scenario.model_dump(mode="json")}, "partner": {"s": script}}
    study = published(rounds(2), defaults={"scenario": "small", "partner": "s"}, materials=materials)
    person, shown = Person(study), []
    for _ in range(2):
        shown.append(11 if "Worth 11." in person.html else 22)
        session = person.start_round()
        for seen, price in enumerate([100_000, 150_000, None]):
            move = {
                "kind": "offer" if price else "accept",
                "seen": 2 * seen,
                "offer": {"Food": 3, "Price": price},
            }
            assert person.client.post(
                f"{session.get_absolute_url()}move/", move, content_type="application/json"
            ).json()["ok"]
            run_due_jobs(session.scope)
        person.reload()
    exported = tables(study, tmp_path)
    assert sorted(shown) == [11, 22]
    assert [row["drawn_row"] for row in exported["sessions"]] == [str(worth // 11) for worth in shown]
    row = exported["sessions"][shown.index(11)]
    expected = {"points": 11 - 100_000.5, "partner_points": 500_006.5, "partner_no_deal_points": -6000}
    expected |= {
        "first_offer_points": 600_033,
        "concession": 50_000,
        "partner_concession": 100_002.5,
        "offers": 2,
    }
    expected |= {
        "partner_messages": 1,
        "partner_words": 5,
        "deal__food": 1,
        "deal__price": 800_000.5,
        "first__price": 100_000,
    }
    assert {name: float(row[name]) for name in expected} == expected
    assert row["closed_by"] == "participant"
    moves = [
        [move[name] for name in ("offer_number", "answers_move", "offer__food")]
        for move in exported["moves"][:5]
    ]
    assert moves == [["1", "", "3"], ["1", "", "0"], ["2", "", "3"], ["2", "", "1"], ["", "4", "1"]]


def test_a_room_draws_its_payoffs_and_exports_the_draw(tmp_path):
    room = {"scenario": "engine_order", "mediator": "none", "pool_generator": "shuffled_priorities"}
    lobby = {"name": "lobby", "kind": "lobby", "title": "Wait", "options": {"size": 2}}
    study = published(lobby, {"name": "room", "kind": "room", "title": "Room", "options": {"room": room}})
    run_bot(start_pilot(study, 4, None).participants.first())
    draws = {(row["room"], row["drawn"]) for row in tables(study, tmp_path)["rooms"]}
    assert len(draws) == len({drawn for _, drawn in draws}) == 2


@pytest.mark.parametrize(
    ("defaults", "problem"),
    [
        ({"least_messages": 3}, "need free talk"),
        ({"person_knows": ["weights"]}, "Start it empty"),
        ({"hides_total": True, "tools": ["utility_plot"]}, "cannot be offered"),
    ],
)
def test_settings_that_cannot_be_kept_are_not_published(defaults, problem):
    with pytest.raises(Unfit, match=problem):
        publish(draft(CONSENT, rounds(), defaults=defaults), None)


def test_a_new_study_starts_with_an_empty_draft_and_an_old_file_does_not(admin_client):
    form = {"title": "New", "slug": "new", "capacity": 10}
    assert admin_client.post("/admin/studies/study/add/", form).status_code == 302
    assert Study.objects.get(slug="new").starting_draft == "empty"
    assert draft().starting_draft == "best"


def test_a_bonus_pays_native_points_to_the_hundredth_that_was_shown():
    scenario = in_points(FOOD).model_dump()
    scenario["roles"][0]["reserved_value"] = 0.0124
    study = published(
        bonus_step(measure="points", cents_per_100_points=10_000),
        rounds(),
        defaults={"scenario": "s"},
        materials={"scenario": {"s": scenario}},
    )
    person = Person(study).send()
    person.walk_away_from_round()
    assert "£1.24, for 1.24 bonus points" in person.reload().html
