import subprocess

import pytest
from django.db import connection
from django.urls import reverse

from negotiation.actions.drafts import save_own_draft
from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Session
from parley.jobs.running import run_due_jobs
from studies.actions.exits import leave
from studies.actions.links import make_links
from studies.actions.oversight import send_message
from studies.exit_statuses import ExitStatus
from studies.exports.selection import Selection
from studies.exports.writing import write_folder
from support_agent.actions.chat import send_chat
from tests.fake_provider import Answer
from tests.studies.building import CONSENT, TWO_BY_TWO, Person, item, published, rounds, survey
from tests.studies.test_exports import read


def tables_holding(marker):
    """Every table of the database, whatever app it belongs to."""
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            if any(marker in str(row) for row in cursor.fetchall()):
                found.add(table)
    return found


def type_everywhere(study, marker, researcher):
    (link,) = make_links(study, [marker], researcher)
    person = Person().post(link.get_absolute_url()).send(q1=marker)
    session = person.start_round()
    seat = session.seats.first()
    send_chat(seat, marker)
    run_due_jobs()
    send_message(person.row, researcher, f"Hello {marker}")
    make_move(session.pk, 0, Actor.PERSON, 0, Decision(MoveKind.OFFER, seat.draft_offer, marker))
    save_own_draft(seat, 1, {}, marker)
    run_due_jobs()
    person.reload().client.post(person.url + "draft/", {"turn": person.turn, "q1": marker})
    return person


def test_a_marker_typed_in_every_field_is_in_no_table_after_withdrawal(provider, language_model, researcher):
    provider.script(Answer('{"action": "end", "message": "No."}'))
    study = published(
        survey(item("before", "text")),
        rounds(),
        survey(item("after", "text"), name="last"),
        defaults={"partner": "llm", "assistant": "helper"},
        materials={
            "partner": {"llm": {"name": "Talker", "strategy": "LLM", "model": "Fake", "prompt": "Bargain."}},
            "assistant": {"helper": {"name": "Helper", "model": "Fake"}},
        },
    )
    leaving, _ = (type_everywhere(study, marker, researcher) for marker in ("zebra-7431", "okapi-2958"))
    everywhere = tables_holding("zebra-7431")
    assert everywhere >= {
        *("studies_answer", "studies_visit", "studies_participant", "studies_personallink", "studies_act"),
        *("negotiation_move", "negotiation_seat", "support_agent_chatmessage", "llm_llmcall", "events_event"),
    }
    scope = leaving.row.scope

    assert leaving.post(leaving.url + "withdraw/").heading == "You have withdrawn"
    assert tables_holding("zebra-7431") == tables_holding(f"{scope}/") == tables_holding(f"{scope}'") == set()
    assert tables_holding("okapi-2958") == everywhere


def test_withdrawal_leaves_a_count_frees_the_place_and_bars_a_second_enrolment(db, tmp_path):
    study = published(rounds(), factors=TWO_BY_TWO[:1], running={"capacity": 2})
    named, anonymous = Person(study, "?id=abc"), Person(study)
    for person in (named, anonymous):
        person.start_round()
        assert person.open(person.url + "withdraw/").row is not None
        person.post(person.url)
    assert not Session.objects.exists()
    assert (
        Person(study, "?id=abc").heading
        == anonymous.open(study.get_absolute_url()).heading
        == "You have withdrawn"
    )

    write_folder(Selection(study, include_ids=True), tmp_path)
    rows = read(tmp_path / "participants.csv")
    assert [(row["status"], row["outside_id"], row["factor_pace"], row["enrolled_at"]) for row in rows] == [
        ("withdrawn", "", "", "")
    ] * 2
    assert Person(study).heading == "Round"


def test_a_crash_between_leaving_and_erasing_is_finished_by_a_job(db):
    study = published(CONSENT)
    make_links(study, ["zebra-7431"], None)
    person = Person(study, "?id=zebra-7431").send(consent="yes")
    leave(person.row, ExitStatus.WITHDRAWN)
    assert tables_holding("zebra-7431")
    run_due_jobs()
    assert not tables_holding("zebra-7431")


def test_a_researcher_erases_on_request_after_typing_the_number(researcher, client_of):
    person, client = Person(published(owner=researcher), "?id=zebra-7431"), client_of(researcher)
    url = reverse("admin:studies_participant_change", args=[person.row.pk])
    assert "P0001" in client.get(reverse("admin:studies_participant_changelist") + "?q=zebra").text
    client.post(url, {"act": "erase", "confirm": "P0002"})
    assert tables_holding("zebra-7431")
    assert "P0001 is erased" in client.post(url, {"act": "erase", "confirm": "p0001"}, follow=True).text
    assert not tables_holding("zebra-7431")


@pytest.mark.services
@pytest.mark.skipif(connection.vendor != "sqlite", reason="It is about SQLite's files")
def test_no_file_of_the_database_keeps_what_was_erased(transactional_db):
    person = Person(published(survey(item("note", "text")), survey(item("more"), name="more")), "?id=QUAGGA")
    person.send(q1="QUAGGA wrote")
    # In another process, since closing a file here would drop this one's locks on the database.
    read = ["cat", *(f"{connection.settings_dict['NAME']}{ending}" for ending in ("", "-wal"))]
    assert b"QUAGGA" in subprocess.check_output(read)
    person.post(f"{person.url}withdraw/")
    assert b"QUAGGA" not in subprocess.check_output(read)
