"""The sequences of the protocol's test kit, over HTTP. "!" marks a message that must change nothing."""

import pytest

from odrl.dataspace.actions.stewarding import terminate
from odrl.dataspace.models import Message
from parley.jobs.running import run_due_jobs
from tests.odrl.dataspace.building import latest, on_offer, request
from tests.odrl.dataspace.scripted import MESSAGES, uses

AS_PROVIDER = """R O Acc Agr V Fin · R Agr V Fin · R O Tc · R O R Tp · R Tp · R Tc · R Agr Tc · R O Tp
    · R O Acc Tp · R Agr V Tp · R Agr V Fin !Tc · R O !V · R O Acc !V · R O R !R"""
AS_CONSUMER = """R O Acc Agr V Fin · R Agr V Fin · R O R Tp · R O Tc · R Tp · R Tc · R Agr Tc · R O Tp
    · R O Acc Tp · R Agr V Tp · R !Fin · R O !Agr · R O !Fin · R O Acc !Fin · R O Acc !O · R O Acc Agr !Fin"""


def sequences(text):
    return [" ".join(each.split()) for each in text.split("·")]


def play(partner, sequence, parleys, terms_before):
    """Parley's jobs run only when its message is due, so that the partner's can come first."""
    steps, state = sequence.split(), None
    for step, following in zip(steps, [*steps[1:], ""], strict=True):
        letter = step.lstrip("!").replace("Tc", "T").replace("Tp", "T")
        if step in parleys:
            if letter == "T":
                terminate(latest().pk, "Not today.")
            run_due_jobs()
            body = partner.take(letter)
            assert letter != "T" or body["reason"] == ["Not today."]
        else:
            messages, moves = Message.objects.count(), latest() and latest().session.move_count
            status, reply = partner.post(
                *partner.message(letter, terms_before(following) if letter in "RO" else None)
            )
            if step.startswith("!"):
                assert (status, reply["@type"]) == (400, "ContractNegotiationError")
                assert (Message.objects.count(), latest().session.move_count) == (messages, moves)
                assert partner.parleys_state() == state
                continue
            assert status == (200 if state else 201), reply
        state = MESSAGES[letter][2]
        assert partner.parleys_state() == state
    if state in ("FINALIZED", "TERMINATED"):
        run_due_jobs()
        assert (partner.inbox, latest().session.is_running) == ([], False)


@pytest.mark.parametrize("sequence", sequences(AS_PROVIDER))
def test_as_the_provider(partner, sequence):
    on_offer()
    play(
        partner,
        sequence,
        {"O", "Agr", "Fin", "Tp"},
        lambda following: uses(10 if following == "Agr" else 9000),
    )


@pytest.mark.parametrize("sequence", sequences(AS_CONSUMER))
def test_as_the_consumer(partner, sequence):
    request()
    play(
        partner, sequence, {"R", "Acc", "V", "Tc"}, lambda following: uses(9000 if following == "Acc" else 10)
    )
