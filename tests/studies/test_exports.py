import csv
import hashlib
import itertools
import json
import math
from io import BytesIO
from zipfile import ZipFile

import pandas
import pytest
from django.core.management import CommandError, call_command

from negotiation.actions.moves import make_move
from negotiation.actions.record import flag_session
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Scenario
from parley.jobs.running import run_due_jobs
from studies.actions.pilots import start_pilot
from studies.actions.publishing import publish
from studies.exports.selection import Selection
from studies.reports.plots import interval_plot
from studies.reports.results import estimate, results_of
from support_agent.models import Advice
from tests.studies.building import TWO_BY_TWO, Person, item, published, rounds, survey

pytestmark = pytest.mark.django_db

TABLES = ["participants", "sessions", "moves", "chat", "advice"]
TABLES += ["lobby", "rooms", "room_turns", "events", "answers", "llm_calls", "payments", "feedback"]


@pytest.fixture
def export(tmp_path):
    def run(study, *flags):
        call_command("study", "export", study.slug, "--out", str(tmp_path), *flags)
        return {name: read(tmp_path / f"{name}.csv") for name in [*TABLES, "codebook"]}

    return run


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_empty_tables_have_headers_that_the_codebook_describes(export, tmp_path):
    after = survey(item("glad", scale="mood"), timing="after_each_round")
    codebook = export(published(rounds(), after, factors=TWO_BY_TWO))["codebook"]
    headers = [(name, column) for name in TABLES for column in pandas.read_csv(tmp_path / f"{name}.csv")]
    assert headers == [(row["table"], row["column"]) for row in codebook]
    assert all(row["description"] for row in codebook)
    assert {("sessions", "scale_mood"), ("participants", "factor_pace")} < set(headers)


def test_utilities_and_distances_follow_from_the_moves_and_the_frozen_study(export, tmp_path):
    Scenario.objects.update(apply_discount=True, first_discount=0.8, second_discount=0.9)
    study = published(
        rounds(2), factors=TWO_BY_TWO, defaults={"role": "alternating", "first_mover": "random"}
    )
    start_pilot(study, 4, None)
    run_due_jobs()
    Scenario.objects.update(first_reserved_value=0.1, terms={})
    tables = export(study, "--include-test")
    assert {row["agreed"] for row in tables["sessions"]} == {"0", "1"}

    for session in tables["sessions"]:
        frozen = (tmp_path / f"study-{session['version_hash'][:12]}.json").read_bytes()
        assert hashlib.sha256(frozen).hexdigest() == session["version_hash"]
        scenario = json.loads(frozen)["materials"]["scenario"][session["scenario"]]
        issues, reserved = scenario["terms"]["issues"], [role["reserved_value"] for role in scenario["roles"]]

        def utilities(options, issues=issues):
            pairs = list(zip(issues, options, strict=True))
            return tuple(round(sum(i["weights"][r] * o["scores"][r] for i, o in pairs), 9) for r in (0, 1))

        points = {utilities(options) for options in itertools.product(*(i["options"] for i in issues))}
        frontier = [p for p in points if not any(q != p and q[0] >= p[0] and q[1] >= p[1] for q in points)]
        nash = max(frontier, key=lambda p: max(0, p[0] - reserved[0]) * max(0, p[1] - reserved[1]))

        last = [move for move in tables["moves"] if move["session"] == session["session"]][-1]
        point, role = reserved, int(session["role"])
        if last["kind"] == "accept":
            deal = json.loads(last["offer"])
            point = utilities(
                [next(o for o in i["options"] if o["label"] == deal[i["name"]]) for i in issues]
            )
        expected = {
            "utility": point[role],
            "partner_utility": point[1 - role],
            "discounted_utility": point[role]
            * scenario["roles"][role]["discount"] ** float(last["relative_time"]),
            "joint_gain": sum(point) - sum(reserved),
            "pareto_distance": min(math.dist(point, other) for other in frontier),
            "nash_distance": math.dist(point, nash),
        }
        assert {name: float(session[name]) for name in expected} == pytest.approx(expected, abs=1e-8)
        assert session["ended_by"] == ("participant" if last["is_own"] == "1" else "partner")


def test_tests_and_outside_ids_are_left_out_unless_asked_for(export, tmp_path):
    study = published(survey(item("glad")))
    Person(study, "?id=panel-4711").send(q1="1")
    start_pilot(study, 1, None)
    run_due_jobs()
    assert [row["participant"] for row in export(study)["answers"]] == ["P0001"]
    assert not any(b"panel-4711" in path.read_bytes() for path in tmp_path.iterdir())
    people = export(study, "--include-test", "--include-ids")["participants"]
    assert [(row["outside_id"], row["is_test"]) for row in people] == [("panel-4711", "0"), ("", "1")]


def test_each_row_has_the_hash_of_its_participants_version(export):
    study = published(rounds(), survey(item("glad")))
    early = Person(study)
    study.steps.update(text="Changed")
    hashes = {"P0001": study.current_version.hash, "P0002": publish(study, None).hash}
    for person in (early, Person(study)):
        person.walk_away_from_round()
        person.send(q1="1")
    tables = export(study)
    for name in ("participants", "sessions", "moves", "events", "answers"):
        assert {
            row["participant"]: row["version_hash"] for row in tables[name] if row["participant"]
        } == hashes


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'quoted"])
def test_text_never_becomes_a_formula(export, tmp_path, text):
    person = Person(
        published(rounds(), survey(item("said", "text"), item("n", "number"), item("more", "text")))
    )
    person.walk_away_from_round(message=text)
    person.send(q1=text, q2="-2.5", q3='Ünï, "x"\nnext')
    assert export(person.row.study)["moves"][0]["message"] == f"'{text}"
    answers = pandas.read_csv(tmp_path / "answers.csv")
    assert (answers.text[0], answers.number[1], answers.text[2]) == (f"'{text}", -2.5, 'Ünï, "x"\nnext')


def test_scale_scores_go_beside_their_round_or_their_participant(export):
    items = [item("a", scale="mood"), item("b", scale="mood", reverse=True, required=False)]
    each_round = survey(*items, timing="after_each_round")
    person = Person(published(rounds(2), each_round, survey(item("c", scale="trust"), name="last")))
    for answers in ({"q1": "5", "q2": "2"}, {"q1": "1"}):
        person.walk_away_from_round()
        person.send(**answers)
    tables = export(person.send(q1="3").row.study)
    assert [row["scale_mood"] for row in tables["sessions"]] == ["4.5", "1"]
    assert tables["participants"][0]["scale_trust"] == "3"
    first, second = (row["session"] for row in tables["sessions"])
    assert [row["session"] for row in tables["answers"]] == [first, first, second, second, ""]


def test_a_session_row_has_shares_adoption_and_flags(export):
    person = Person(published(rounds()))
    session = person.start_round()
    offer = session.domain.best_outcome(0)
    for seen, actor in enumerate([Actor.PERSON, Actor.PARTNER, Actor.AGENT, Actor.PARTNER]):
        make_move(session.pk, seen % 2, actor, seen, Decision(MoveKind.OFFER, offer))
    make_move(session.pk, 0, Actor.AUTOPILOT, 4, Decision(MoveKind.ACCEPT))
    flag_session(session.pk, "model_failed", "It timed out.")
    known = {"seat": session.seats.first(), "moves_made": 0, "draft_before": {}, "draft_before_utility": 0}
    for move, advised, sent in [
        (1, "end", "offer"),
        (1, "offer", "offer"),
        (5, "end", "accept"),
        (None, "end", ""),
    ]:
        Advice.objects.create(**known, advised_utility=0, kind=advised, sent_move_number=move, sent_kind=sent)
    tables = export(person.row.study)
    expected = {
        "advice_count": "4",
        "advice_adoption": "0.5",
        "share_stall_net": "0",
        "flag_model_failed": "1",
    }
    assert tables["sessions"][0].items() >= (expected | {"ended_by_actor": "autopilot"}).items()
    assert float(tables["sessions"][0]["share_agent"]) == pytest.approx(1 / 3)
    assert [row["was_adopted"] for row in tables["advice"]] == ["0", "1", "0", ""]


def test_the_export_command_names_what_is_wrong(tmp_path):
    with pytest.raises(CommandError, match='no study "dem"'):
        call_command("study", "export", "dem", "--out", str(tmp_path))
    (tmp_path / "file").touch()
    with pytest.raises(CommandError, match="File exists"):
        call_command("study", "export", "demo", "--out", str(tmp_path / "file"))


def test_results_treat_the_participant_as_the_unit():
    study = published(rounds(2), survey(item("glad", scale="mood"), timing="after_each_round"))
    for answers in ("12", "33", "45"):
        person = Person(study)
        for answer in answers:
            person.walk_away_from_round()
            person.send(q1=answer)
    (mood,) = results_of(Selection(study)).estimates["Scale: mood, by round"]
    # The means are 1.5, 3 and 4.5, and t with two degrees of freedom is 4.3027.
    assert (mood.participants, mood.mean, mood.high) == pytest.approx(
        (3, 3, 3 + 4.3027 * 1.5 / 3**0.5), abs=1e-3
    )


def test_a_share_keeps_an_interval_when_everybody_agrees():
    share = estimate("all", [1] * 10, is_share=True)
    assert (share.low, share.high) == pytest.approx((0.7225, 1), abs=1e-4)
    ticks = interval_plot("Agreement rate", [share]).ticks
    assert (ticks[0], ticks[-1]) == (("0", 0), ("1", 100))


def test_results_list_levels_in_the_order_of_the_design():
    levels = [
        {"name": name, "changes": {"n_steps": n}} for n, name in enumerate(["low", "medium", "high"], 1)
    ]
    study = published(rounds(), factors=[{"name": "time", "levels": levels}])
    for _ in levels:
        Person(study).walk_away_from_round()
    estimates = results_of(Selection(study, is_summary=True)).estimates["Agreement rate"]
    assert [each.condition for each in estimates] == ["time=low", "time=medium", "time=high"]


def test_the_admin_exports_in_the_background_and_keeps_nothing_of_somebody_who_withdraws(
    admin_client, monkeypatch
):
    study = published(survey(item("glad")), rounds())
    people, url = [Person(study).send(q1="1") for _ in range(2)], f"/admin/studies/study/{study.pk}/export/"
    for module in ("selection", "writing"):
        monkeypatch.setattr(f"studies.exports.{module}.BATCH_SIZE", 1)
    assert "Exporting…" in admin_client.post(url, {"in_background": ""}, follow=True).text
    run_due_jobs()
    assert (study.export.percent, study.export.stream.last_number) == (50, 3)
    with ZipFile(BytesIO(admin_client.get(f"{url}?download").getvalue())) as archive:
        assert archive.read("answers.csv").count(b"glad?") == 2
    people[0].post(f"{people[0].url}withdraw/")
    assert admin_client.get(f"{url}?download").status_code == 404
