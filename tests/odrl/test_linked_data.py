"""A document means what its JSON-LD expansion means, and Parley writes what others read."""

import copy
import json
import socket
from collections import Counter
from contextlib import suppress
from random import Random

import pytest
import rdflib

from odrl import (
    Bambon,
    PolicyError,
    count_hard_violations,
    explain_hard_violations,
    read_policy,
    write_policy,
)
from odrl.policies.contexts import bundled_context
from odrl.policies.files import load_policies
from tests.odrl.documents import EURO, policy, rule, term, use
from tests.odrl.linked_data import (
    CATENA_X,
    CONTEXT,
    DATASPACE,
    ODRL,
    PROFILE,
    REWRITES,
    SLIPS,
    expanded,
    objects_in,
)
from tests.odrl.test_hard_policy import FOR_THE_ASSIGNEE, FOR_THE_ASSIGNER

LIMIT = term("count", "lteq", 100)
PRICE = term("payAmount", "eq", 500, unit=EURO)
HARD_PRICE = policy(obligation=[rule("compensate", term("payAmount", "gteq", 400, unit=EURO))])
CASES = [
    (name, role, *case)
    for role, cases in (("assigner", FOR_THE_ASSIGNER), ("assignee", FOR_THE_ASSIGNEE))
    for name, case in cases.items()
]


def linked(document, *contexts):
    return {"@context": [CONTEXT, *contexts] if contexts else CONTEXT, **document}


def paying(action, context):
    return {"@context": context, "obligation": [{"action": {"rdf:value": action, "refinement": [PRICE]}}]}


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("A context was fetched."))


def test_an_agreement_has_the_same_verdict_however_it_is_written():
    rng = Random(0)
    for name, role, hard, agreement, lawful in CASES:
        written = write_policy(read_policy(agreement))
        for rewrite in rng.sample(REWRITES, 3):
            rewritten = rewrite(copy.deepcopy(written), rng)
            assert (count_hard_violations(rewritten, hard, role) == 0) == lawful, (name, rewritten)


def test_an_unknown_property_anywhere_makes_no_breach_lawful():
    rng, judged = Random(0), 0
    keys = ["https://example.com/unless", "ex:unless", "unless", "odrl:implies", "status"]
    values = ["always", 0, {"@id": "urn:example:x"}, [LIMIT]]
    for name, role, hard, agreement, lawful in CASES:
        for place in range(len(list(objects_in(agreement)))):
            changed = json.loads(json.dumps(rng.choice([agreement, agreement, linked(agreement)])))
            node = list(objects_in(changed))[place]
            is_a_value = node.keys() <= {"@id", "@value", "@type"}
            node[rng.choice(keys)] = rng.choice(values)
            with suppress(PolicyError):
                breaks = count_hard_violations(changed, hard, role) > 0
                assert breaks or (lawful and is_a_value), (name, changed)
                judged += 1
    assert judged > 300


@pytest.mark.parametrize(
    ("agreement", "hard", "cause"),
    [
        (linked(use(LIMIT), {"constraint": None}), use(LIMIT), "maps to null"),
        (linked(use(LIMIT), {"constraint": "https://example.com/remark"}), use(LIMIT), "example.com/remark"),
        (linked(use(LIMIT), {"count": "https://example.com/count"}), use(LIMIT), "uses is not limited"),
        (linked(use(LIMIT), {"odrl": "https://example.com/"}) | {"odrl:x": 1}, use(LIMIT), "example.com/x"),
        ({"@context": [PROFILE, {"@vocab": "urn:x:"}], **use(LIMIT)}, use(LIMIT), "uses is not limited"),
        (linked(use(LIMIT), "https://example.com/context"), use(LIMIT), '"https://example.com/context"'),
        (paying({"@id": "odrl:compensate"}, DATASPACE), HARD_PRICE, 'does not give "refinement" ODRL'),
        (paying({"@id": "compensate"}, CONTEXT), HARD_PRICE, 'does not give {"@id": "compensate"} ODRL'),
        (
            linked(policy(rule("use", LIMIT, uid="urn:r")))
            | {"@included": {"uid": "urn:r", "action": "print"}},
            policy(rule("print", term("count", "lteq", 5))),
            "grants more",
        ),
        (
            {
                "@context": CONTEXT,
                "@graph": [policy(rule("urn:train")), {"uid": "urn:train", "includedIn": "use"}],
            },
            use(LIMIT),
            "grants more",
        ),
    ],
)
def test_what_a_context_or_a_graph_hides_is_named(agreement, hard, cause):
    assert cause in " ".join(explain_hard_violations(agreement, hard))


def test_a_hard_policy_keeps_a_limit_that_its_context_would_drop():
    hard = paying({"@id": "odrl:compensate"}, DATASPACE)
    prices = [policy(obligation=[rule("compensate", PRICE | {"rightOperand": price})]) for price in (500, 5)]
    assert [count_hard_violations(agreement, hard) for agreement in prices] == [0, 1]


def test_catena_x_short_and_full_names_are_one_operand_where_the_context_says_so():
    hard = use(term("https://w3id.org/catenax/2025/9/policy/Membership", "eq", "active"))
    short = use(term("Membership", "eq", "active"))
    assert count_hard_violations({"@context": [PROFILE, CATENA_X], **short}, hard) == 0
    assert count_hard_violations({"@context": [PROFILE], **short}, hard) == 1


def test_an_unread_context_passes_where_the_hard_policy_has_it_too():
    agreement = linked(use(LIMIT), "https://example.com/context")
    assert count_hard_violations(agreement, agreement) == 0
    assert "https://example.com/context" in write_policy(read_policy(agreement))["@context"]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (linked(use(), {"a": {"@id": 5}}), "not valid JSON-LD"),
        (linked(use(), 7), "not valid JSON-LD"),
        (linked(use(), *({f"t{n}": "urn:t"} for n in range(200))), "more than 200 contexts"),
        (
            {
                "@context": CONTEXT,
                "@graph": [use({"uid": "urn:0"})]
                + [{"uid": f"urn:{n}", "and": {"@list": [{"uid": f"urn:{n + 1}"}] * 9}} for n in range(40)],
            },
            "refer to each other too often",
        ),
    ],
)
def test_bad_json_ld_is_refused_with_the_cause(document, cause):
    with pytest.raises(PolicyError, match=cause):
        read_policy(document)


def test_a_list_of_one_label_with_a_comma_stays_a_list():
    written = use(term("spatial", "isAnyOf", ["Washington, DC"]))
    assert read_policy(linked(written, {"ex": "urn:ex:"})) == read_policy(written)


def test_pyld_and_rdflib_read_each_name_that_parley_writes_as_it_was_meant():
    terms = [term("industry", "neq", "arms"), term("odrl:retention", "lt", "3", dataType="xsd:integer")]
    pay = {"rdf:value": {"@id": "odrl:compensate"}, "refinement": [PRICE]}
    own = {"@id": "urn:train", "includedIn": "use"}
    source = policy(rule(["share", own], *terms, duty=[rule(pay, payeeParty="urn:seller")]))
    _, agreement = Bambon("Us", source, role="assignee", no_agreement_until=0).observe(read_policy(source))
    meant = """share use industry neq retention lt dataType compensate payAmount eq payeeParty includedIn"""
    document = json.dumps(agreement | {"@context": bundled_context(CONTEXT) | SLIPS})
    for graph in (document, json.dumps(expanded(agreement))):
        triples = rdflib.Graph().parse(data=graph, format="json-ld", base="http://relative.example/")
        names = {str(part) for triple in triples for part in triple if isinstance(part, rdflib.URIRef)}
        assert {ODRL + name for name in meant.split()} | {"urn:seller"} <= names
        assert not [name for name in names if "relative.example" in name]


def test_an_edited_copy_of_a_constraint_is_not_merged_with_the_first():
    twins = policy(
        rule("read", LIMIT | {"uid": "urn:c"}), rule("print", term("count", "lteq", 5, uid="urn:c"))
    )
    again = read_policy(write_policy(read_policy(twins)))
    assert [each.constraints[0].values[0].text for each in again.rules] == ["100", "5"]


def test_an_accepted_offer_is_an_agreement_even_under_an_alias_for_its_type():
    offer = {"@context": [CONTEXT, {"kind": "@type"}], "kind": "Offer", "permission": [rule("use")]}
    _, agreement = Bambon("Us", use(), no_agreement_until=0).observe(offer)
    assert expanded(agreement)[0]["@type"] == [ODRL + "Agreement"]


def statements(node, path=""):
    """Each name and value of an expanded policy, after the properties that lead to it."""
    for key, parts in node.items():
        for part in parts if isinstance(parts, list) else [parts]:
            place = f"{path}/{key.removeprefix(ODRL)}"
            yield from statements(part, place) if isinstance(part, dict) else [f"{place} {part}"]


def test_normalizing_a_public_policy_changes_no_statement_but_to_mend_it(samples):
    folder = samples / "dataspace/context"
    files = {DATASPACE: folder / "dspace.jsonld", PROFILE: folder / "odrl.jsonld"}
    real = {address: json.loads(path.read_bytes())["@context"] for address, path in files.items()}
    changed = {}
    for path in sorted((samples / "odrl/policies").glob("*.jsonld")):
        [found] = load_policies(path)
        before = next(
            node
            for node in objects_in(expanded(json.loads(path.read_bytes()), real))
            if {f"{ODRL}permission", f"{ODRL}prohibition", f"{ODRL}obligation"} & node.keys()
        )
        [after] = expanded(write_policy(found), real)
        if Counter(statements(before)) != Counter(statements(after)):
            changed[path.stem] = sorted(set(statements(after)) - set(statements(before)))
    # These have a relative URL or plain text where they mean a term or a link.
    operand = "/permission/constraint/leftOperand/@id " + ODRL
    assert changed == {
        "dsp_contract-agreement-message": [operand + "dateTime"],
        "dsp_contract-request-message": [operand + "dateTime"],
        "dsp_dataset": [operand + "spatial"],
        "tractusx_contractagreements_1": [
            "/assignee/@id <CONSUMER_IDENTIFIER>",
            "/assigner/@id <PROVIDER_IDENTIFIER>",
            f"/permission/action/@id {ODRL}use",
            "/permission/constraint/and/leftOperand/@id https://w3id.org/catenax/2025/9/policy/FrameworkAgreement",
        ],
    }
