"""Policies in the protocol's form, and the official examples."""

import json

import pytest

from odrl import PolicyError, bundled_scenarios, count_hard_violations, load_scenario, read_policy
from odrl.bargaining.changes import changes
from odrl.dataspace.catalogue import best_offer, terms_for
from odrl.dataspace.models import Dataset
from odrl.dataspace.protocol.addresses import base_in
from odrl.dataspace.protocol.catalogues import links_in
from odrl.dataspace.protocol.messages import (
    KINDS,
    provider_pid_in,
    read_message,
    reason_in,
    require_type,
    version_path_in,
    write_message,
)
from odrl.dataspace.protocol.policies import read_terms, read_whole, terms_in, terms_of_ours
from odrl.dataspace.protocol.states import Kind
from tests.odrl.dataspace.scripted import uses, validate
from tests.odrl.documents import EURO, policy, rule, term, use
from tests.odrl.linked_data import DATASPACE, ODRL, PROFILE, expanded, objects_in

PRICED = policy(
    rule(
        "cc:Sharing",
        term("industry", "neq", "arms"),
        {"or": {"@list": [term("count", "lt", 2.5), term("schema:audience", "isAnyOf", [1, True])]}},
        duty=[
            rule(
                {"rdf:value": "compensate", "refinement": [term("payAmount", "eq", 5, unit=EURO)]},
                compensatedParty="urn:x",
            )
        ],
    ),
    prohibition=[rule("sell", remedy=[rule("delete")])],
    conflict="perm",
)


def as_message(ours):
    offer = {"@id": "urn:o", "@type": "Offer", "target": "urn:t", **terms_of_ours(ours)}
    return write_message(Kind.OFFER, ("urn:p", "urn:c"), offer).body


def test_every_bundled_opening_can_be_sent_and_stays_lawful():
    for slug, folder in bundled_scenarios().items():
        found = load_scenario(folder)
        for opening, hard, role in (
            (found.provider, found.hard_provider, "assigner"),
            (found.consumer, found.hard_consumer, "assignee"),
        ):
            validate(as_message(opening))
            sent = read_terms(terms_of_ours(opening))._replace(shared=opening.shared)
            assert count_hard_violations(sent, hard, role) == 0, slug


def test_the_protocols_own_context_expands_what_we_send_as_it_was_meant(samples):
    folder = samples / "dataspace/context"
    files = {DATASPACE: folder / "dspace.jsonld", PROFILE: folder / "odrl.jsonld"}
    real = {address: json.loads(path.read_bytes())["@context"] for address, path in files.items()}
    validate(message := as_message(read_policy(PRICED)))
    names = {name for node in objects_in(expanded(message, real)) for name in (*node, node.get("@id"))}
    meant = "industry neq count compensate payAmount unit compensatedParty remedy delete sell conflict perm"
    assert {ODRL + name for name in meant.split()} <= names
    assert {"http://creativecommons.org/ns#Sharing", "http://schema.org/audience", "urn:x"} <= names


def test_a_refinement_is_sent_as_a_constraint():
    [duty] = as_message(read_policy(PRICED))["offer"]["permission"][0]["duty"]
    price = {"leftOperand": "odrl:payAmount", "operator": "eq", "rightOperand": "5", "odrl:unit": EURO}
    assert (duty["action"], duty["constraint"]) == ("odrl:compensate", [price])


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (policy(obligation=[rule("compensate")]), '"permission" or a "prohibition"'),
        (policy(rule("use", target=["urn:a", "urn:b"])), "several of target"),
        (use({"leftOperand": "count", "operator": "eq", "rightOperandReference": "urn:x"}), "rightOperand"),
    ],
)
def test_what_the_protocol_cannot_say_is_refused(document, cause):
    with pytest.raises(PolicyError, match=cause):
        terms_of_ours(read_policy(document))


def test_the_order_of_rules_and_constraints_is_no_change():
    one, other = term("count", "lteq", 5), term("purpose", "isAnyOf", ["a", "b"])
    before = policy(rule("use", one, other), rule("use", one))
    assert changes(read_policy(before), read_policy(policy(rule("use", one), rule("use", other, one)))) == []
    assert changes(read_policy(before), read_policy(policy(rule("use", one), rule("use", other)))) == [
        "permission to use: no longer the number of uses is at most 5"
    ]


def test_every_official_example_is_read(samples):
    routes = dict(KINDS.values())
    terms = terms_for(
        Dataset(uid="urn:t", opening=terms_of_ours(read_policy(uses(5))), hard_policy=uses(5)), "urn:p"
    )
    unused = []
    for path in sorted((samples / "dataspace").glob("*/example/*.json")):
        body = json.loads(path.read_bytes())
        type_ = body.get("@type", "")
        if type_ in routes:
            envelope = read_message(body, routes[type_], is_first="initial" in path.stem)
            if envelope.policy:
                rules = read_terms(terms_in(envelope.policy, envelope.contexts)).rules
                assert rules == read_whole(envelope.policy, envelope.contexts).rules
                assert len(rules) == len(envelope.policy["permission"])
        elif type_.endswith("Error"):
            assert reason_in(body) == body["reason"][0]
        elif "catalog" in body:
            assert links_in(body) == ["https://provder-a.com/subcatalog"]
        elif "serviceEndpoint" in body:
            assert base_in(body) == base_in({"service": [body]}) == "https://bar.example.com/some/path"
        elif (
            listed := body if type_ == "Dataset" else body.get("dataset", [0])[0] if type_ == "Catalog" else 0
        ):
            offer_id, known = best_offer({"@context": body["@context"], **listed}, terms)
            assert offer_id == listed["hasPolicy"][0]["@id"] and known.read(known.theirs).rules
        elif type_ == "CatalogRequestMessage":
            assert require_type(body, type_) is body
        elif type_ == "ContractNegotiation":
            assert provider_pid_in(body) == body["providerPid"]
        elif "protocolVersions" in body:
            assert version_path_in(body) == "/some/path/2025-1"
        else:
            unused.append(path.stem)
    # Over HTTPS, a dataset is asked for by a GET with no body.
    assert unused == ["dataset-request-message"]
