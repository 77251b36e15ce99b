"""Messages that are lost, doubled, refused or crossed, and a server that is killed."""

import threading

import pytest

from odrl.dataspace.actions.beginning import answer_first_message
from odrl.dataspace.actions.receiving import receive
from odrl.dataspace.actions.stewarding import terminate
from odrl.dataspace.models import Message, Negotiation, Partner
from odrl.dataspace.protocol.messages import read_message
from parley.commands import Refused
from parley.jobs.running import run_due_jobs
from tests.odrl.dataspace.building import latest, on_offer, request, retry
from tests.odrl.dataspace.scripted import uses
from tests.races import at_once
from tests.servers import wait_for


def test_each_message_that_arrives_twice_has_its_effect_once(partner):
    on_offer()
    steps = [("R", uses(9000), "O"), ("R", uses(8000), "O"), ("Acc", None, "Agr"), ("V", None, "Fin")]
    for letter, terms, ours in steps:
        route, body = partner.message(letter, terms)
        pids, statuses = partner.pids, []
        for _ in range(3):
            partner.pids = pids
            statuses.append(partner.post(route, body)[0])
            run_due_jobs()
        assert set(statuses) == {200 if pids else 201}
        partner.take(ours)
    assert (Negotiation.objects.get().session.move_count, Message.objects.count()) == (5, 8)


def test_a_message_is_sent_again_unchanged_and_a_termination_keeps_its_place_behind_it(partner):
    on_offer()
    partner.answers = [503, 429]
    partner.send("R", uses(9000))
    run_due_jobs()
    terminate(latest().pk, "")
    assert partner.parleys_state() == "REQUESTED" and "503" in latest().unacknowledged().error
    retry()
    retry()
    *offers, (last, _) = partner.inbox
    assert offers == [offers[0]] * 3 and last.endswith("/termination")


def test_an_answer_stands_for_an_acknowledgement_that_was_lost(partner):
    partner.answers = [503, 503, 503]
    request()
    for ours, theirs in (("R", ["O", uses(9000)]), ("Acc", ["Agr"]), ("V", ["Fin"])):
        run_due_jobs()
        del partner.inbox[1:]
        partner.take(ours)
        assert partner.send(*theirs) == 200
    retry()
    assert (latest().state, partner.inbox) == ("FINALIZED", [])


@pytest.mark.parametrize(
    ("their_state", "ours", "sent"),
    [("OFFERED", "OFFERED", 1), ("TERMINATED", "TERMINATED", 1), ("REQUESTED", "TERMINATED", 5)],
)
def test_after_a_refusal_the_partners_state_decides(partner, their_state, ours, sent):
    on_offer()
    partner.answers, partner.state = [400] * 4, their_state
    partner.send("R", uses(9000))
    for _ in range(5):
        retry()
    assert (latest().state, len(partner.inbox)) == (ours, sent)


def test_a_redirect_is_not_followed(partner):
    partner.answers = [307]
    request()
    run_due_jobs()
    assert "/elsewhere" not in partner.paths and "follows no redirect" in latest().ending


def test_nothing_goes_to_an_address_that_is_no_longer_the_partners(partner):
    on_offer()
    partner.send("R", uses(9000))
    Partner.objects.update(url=f"{partner.url}/moved")
    run_due_jobs()
    assert partner.paths == [] and "registered address" in latest().unacknowledged().error


@pytest.mark.services
def test_messages_that_cross_leave_one_history(transactional_db, scripted):
    on_offer()
    row = Partner.objects.get()

    def arriving(letter, terms=None):
        route, body = scripted.message(letter, terms)
        envelope = read_message(body, route, is_first=not scripted.pids)
        if not scripted.pids:
            return lambda: answer_first_message(row, envelope)
        return lambda: receive(Negotiation.objects.get(their_pid=scripted.own_pid), envelope)

    def begin(number):
        scripted.own_pid, scripted.pids, scripted.inbox = f"urn:example:{number}", {}, []
        [pids] = {each.pids for each in at_once(*[arriving("R", uses(9000))] * 3)}
        scripted.pids = dict(zip(("providerPid", "consumerPid"), pids, strict=True))

    def kinds():
        return [(each.kind, each.status) for each in latest().messages.all()][1:]

    for number in range(0, 9, 3):
        # Their termination, against our offer on its way.
        begin(number)
        assert not any(isinstance(each, Exception) for each in at_once(run_due_jobs, arriving("T")))
        run_due_jobs()
        assert latest().state == "TERMINATED" and not latest().unacknowledged()

        # Two different answers to one offer.
        begin(number + 1)
        run_due_jobs()
        results = at_once(arriving("Acc"), arriving("R", uses(8000)))
        assert sorted(type(each).__name__ for each in results) == ["Negotiation", "Refused"]
        assert latest().session.move_count == 3
        run_due_jobs()

        # Their acceptance, against our termination.
        begin(number + 2)
        run_due_jobs()
        results = at_once(arriving("Acc"), lambda: (terminate(latest().pk, ""), run_due_jobs()))
        assert all(isinstance(each, Negotiation | Refused | tuple) for each in results), results
        run_due_jobs()
        assert latest().state == "TERMINATED" and ("agreement", "acknowledged") not in kinds()

    # Their acceptance arrives while our offer is still unacknowledged.
    begin(9)
    scripted.answers = [lambda: at_once(arriving("Acc")) and 200]
    run_due_jobs()
    assert kinds() == [("offer", "acknowledged"), ("acceptance", "received"), ("agreement", "acknowledged")]


def test_a_server_killed_with_its_agreement_on_the_way_sends_the_same_one_again(idle_server, scripted):
    on_offer()
    killed = threading.Event()
    scripted.answers = [lambda: killed.wait(60) and 200]
    scripted.parley = f"{idle_server.start().url}/dsp/2025-1"
    scripted.send("R", uses(10))
    wait_for(lambda: scripted.inbox)
    idle_server.kill()
    killed.set()
    agreement = scripted.take("Agr")
    idle_server.start()
    wait_for(lambda: scripted.inbox)
    assert scripted.take("Agr") == agreement
    assert scripted.send("V") == 200
    wait_for(lambda: latest().state == "FINALIZED")
    assert latest().agreement_id == agreement["agreement"]["@id"]
