"""Each of these gets the protocol's error, and changes nothing."""

import json

import pytest

from negotiation.models import Move
from odrl.dataspace import views
from odrl.dataspace.actions import beginning
from odrl.dataspace.models import Dataset, Message, Negotiation, Partner
from odrl.dataspace.protocol.addresses import checked_base, is_under, with_version_path
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from tests.odrl.dataspace.building import MOST, dataset, on_offer, register
from tests.odrl.dataspace.scripted import CONTEXT, DATASET, uses, validate


def everything():
    return [list(model.objects.values()) for model in (Negotiation, Message, Move, Job)]


def test_a_wrong_token_and_another_partners_token_find_nothing(partner):
    on_offer()
    partner.send("R", uses(9000))
    run_due_jobs()
    _, others = register("https://other.example", "urn:example:other")
    before, pid = everything(), partner.pids["providerPid"]
    for token in ("wrong", others):
        for letter in ("R", "Acc", "T"):
            assert partner.post(*partner.message(letter, uses(20)), token)[0] == 404
        assert partner.call(f"{partner.parley}/negotiations/{pid}", None, token)[0] == 404
    for path in (f"catalog/datasets/{DATASET}", f"negotiations/{pid}"):
        status, reply = partner.call(f"{partner.parley}/{path}")
        validate(reply)
        assert status == 404
    assert partner.call(f"{partner.parley}/negotiations/nonsense", None, partner.token)[0] == 404
    assert partner.send("Acc", consumerPid="urn:example:another") == 400
    Partner.objects.update(is_active=False)
    assert partner.send("Acc") == 404
    assert everything() == before


def test_bad_first_messages(partner):
    on_offer()
    _, good = partner.message("R", uses(20))
    limit = uses(20)["permission"][0]["constraint"][0]

    def offering(**terms):
        return good | {"offer": good["offer"] | terms}

    def limited(*constraints):
        return offering(permission=[{"action": "use", "constraint": list(constraints)}])

    cases = [
        (b"{", "not JSON"),
        (b"[" * 5000, "nested"),
        ([], "@type"),
        (good | {"@context": ["https://example.org/other"]}, "@context"),
        (good | {"consumerPid": "../../admin"}, "consumerPid"),
        (good | {"providerPid": "urn:x"}, "first message"),
        (good | {"callbackAddress": f"{partner.url}-2"}, "callbackAddress"),
        (good | {"callbackAddress": f"{partner.url}/../other"}, "callbackAddress"),
        (good | {"padding": "x" * 100_000}, "larger than"),
        (good | {"offer": 7}, "offer"),
        (offering(target="urn:example:other"), "no such dataset"),
        (offering(assignee="urn:example:other"), "assignee"),
        (offering(**{"odrl:assignee": "urn:example:other"}), "parties"),
        (offering(permission=[]), "permission"),
        (offering(permission=[{"action": {"rdf:value": "use"}}]), "plain text"),
        (limited(limit | {"operator": ["lteq"]}), "operators"),
        (limited(limit | {"rightOperand": "20x"}), "not a number"),
        (json.dumps(limited(limit | {"odrl:unit": 0.125})).replace("0.125", "1e999").encode(), "not JSON"),
        (limited(*(limit | {"leftOperand": f"o{n}"} for n in range(101))), "more than 100 constraints"),
    ]
    before = everything()
    for body, cause in cases:
        status, reply = partner.post("request", body)
        assert (status, cause in reply["reason"][0]) == (400, True), reply
    assert everything() == before and partner.paths == []
    assert partner.post("request", good)[0] == 201
    partner.pids = {}
    assert partner.send("R", uses(30)) == 400


def test_a_partner_has_a_limit_on_calls_and_on_open_negotiations(partner, monkeypatch):
    on_offer()
    monkeypatch.setattr(beginning, "MAX_OPEN", 1)
    partner.send("R", uses(20))
    partner.pids, partner.own_pid = {}, "urn:example:second"
    assert partner.send("R", uses(20)) == 429
    monkeypatch.setattr(views, "CALLS_A_MINUTE", 0)
    assert partner.call(f"{partner.parley}/catalog/datasets/{DATASET}", None, partner.token)[0] == 429


def test_a_partner_sees_no_dataset_that_is_closed_or_meant_for_others(partner, researcher):
    def listed():
        ask = {"@context": CONTEXT, "@type": "CatalogRequestMessage"}
        _, catalogue = partner.call(f"{partner.parley}/catalog/request", ask, partner.token)
        return [each["@id"] for each in catalogue.get("dataset", [])]

    dataset(uses(10), uses(MOST) | {"assignee": "urn:example:other"})
    on_offer(uid="closed", is_open=False)
    on_offer(uid="a-researchers", owner=researcher)
    assert listed() == [] and Dataset.objects.count() == 3
    assert partner.send("R", uses(10)) == 400
    Partner.objects.get().stewards.add(researcher)
    assert listed() == ["a-researchers"]


@pytest.mark.parametrize(
    "address",
    [
        "https://a.example/dspx",
        "https://a.example.org/dsp",
        "https://a.example:444/dsp",
        "http://a.example/dsp",
        "https://a.example@b.example/dsp",
        "https://a.example/dsp/%2e%2e/x",
        "https://a.example/dsp/..;/x",
        "https://a.example/dsp\\..\\x",
        "https://a.example/dsp?x=",
        "https://a.example/dsp/x\n",
    ],
)
def test_these_are_not_below_a_partners_address(address):
    assert is_under("https://a.example/dsp/", "https://A.example:443/dsp/2025-1/")
    assert not is_under("https://a.example/dsp", address)


def test_plain_http_is_for_loopback_and_a_version_path_may_repeat_the_base():
    assert checked_base("http://localhost:8000/") == "http://localhost:8000"
    with pytest.raises(ValueError, match="this machine only"):
        checked_base("http://127.0.0.1.example.org")
    for path in ("/dsp/2025-1", "2025-1/"):
        assert with_version_path("https://a.example/dsp", path) == "https://a.example/dsp/2025-1"
