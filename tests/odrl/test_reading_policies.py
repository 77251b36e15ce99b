import json
import re
import subprocess
import sys
from collections import Counter

import pytest

from odrl import Bambon, PolicyError, describe_policy, read_policies, read_policy, write_policy
from odrl.policies.files import load_policies, parse_policy
from tests.odrl.documents import EURO, play, policy, rule, term, use

ODRL = "http://www.w3.org/ns/odrl/2/"
LIMIT = term("count", "lteq", 100)


def normalized(document):
    return write_policy(read_policy(document))


@pytest.mark.parametrize(
    "written",
    [
        {"action": "odrl:use", "constraint": term("odrl:count", "odrl:lteq", 100)},
        {"action": ODRL + "use", "constraint": [term(ODRL + "count", ODRL + "lteq", 100)]},
        {"action": {"@id": "odrl:use"}, "constraint": [term({"@id": "count"}, {"@id": "odrl:lteq"}, 100)]},
        {"odrl:action": {"odrl:type": "use"}, "odrl:constraint": {f"odrl:{k}": v for k, v in LIMIT.items()}},
        {ODRL + "action": ["use"], ODRL + "constraint": {"@list": [LIMIT]}},
        {
            "action": [{"rdf:value": {"@id": "odrl:use"}}],
            "constraint": term("count", "lteq", {"@value": 100}),
        },
    ],
)
def test_every_spelling_of_a_rule_normalizes_to_one(written):
    assert normalized({"odrl:permission": written})["permission"] == [rule("use", LIMIT)]


def test_repeated_contradictory_and_odd_terms_stay_as_written():
    odd = [LIMIT, LIMIT, term("count", "gt", 500), term("count", "resembles", {"a": [1]}), {"xone": [LIMIT]}]
    written = policy(rule("use", *odd), rule("use", *odd), prohibition=[rule(["print", "sell"])], note="kept")
    assert normalized(written) == written | {"@context": "http://www.w3.org/ns/odrl.jsonld"}


def test_duties_remedies_consequences_and_refinements_are_kept():
    pay = {
        "rdf:value": {"@id": "odrl:compensate"},
        "refinement": [term("payAmount", "eq", "5.00", unit=EURO)],
    }
    written = policy(
        rule("use", duty=[rule(pay, consequence=[rule("inform")])]),
        prohibition=[rule("index", remedy=[rule("anonymize")])],
        target="urn:example:asset",
    )
    assert normalized(written) == written | {"@context": "http://www.w3.org/ns/odrl.jsonld"}


def test_operands_of_different_namespaces_stay_different():
    written = use(term("a:count", "lteq", 1), term("b:count", "lteq", 1), LIMIT)
    written["@context"] = {"a": "https://a.example/", "b": "https://b.example/"}
    operands = [constraint.operand for constraint in read_policy(written).rules[0].constraints]
    assert operands == ["https://a.example/count", "https://b.example/count", "count"]


def test_policies_are_found_inside_a_catalogue():
    catalogue = {"dcat:dataset": [{"odrl:hasPolicy": use(LIMIT)}, {"odrl:hasPolicy": [use()]}]}
    assert read_policies(catalogue) == [read_policy(use(LIMIT)), read_policy(use())]
    with pytest.raises(PolicyError, match="holds 2 policies"):
        read_policy(catalogue)


def test_a_constraint_named_by_its_identifier_is_looked_up():
    graph = {"@graph": [use({"@id": "urn:c1"}), {"@id": "urn:c1", **LIMIT}]}
    assert normalized(graph)["permission"] == [rule("use", {"@id": "urn:c1", **LIMIT})]


def test_a_policy_reads_as_sentences():
    written = policy(
        rule("use", LIMIT, term("elapsedTime", "lt", "P30D"), duty=[rule("attribute")]),
        prohibition=[rule("sell", term("spatial", "isAnyOf", ["US", "CN"]))],
    )
    assert describe_policy(read_policy(written)) == [
        "May use where the number of uses is at most 100 and the elapsed time is less than 30 days. "
        "In return, must attribute.",
        "Must not sell where the place is US or CN.",
    ]


def nested(depth):
    return LIMIT if depth == 0 else {"and": [nested(depth - 1)]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            use(LIMIT, term("elapsedTime", "lt", "P1X")),
            'permission "use", constraint 2: "P1X" is not a duration',
        ),
        (use(term("dateTime", "lt", "01/02/2027")), '"01/02/2027" is not a date. Write it like "2027-03-01"'),
        (use(term("payAmount", "lt", "1.200,50")), '"1.200,50" is not a number'),
        (use({"leftOperand": "count", "operator": "lt"}), 'constraint 1: it has no "rightOperand"'),
        (policy({"action": "use", "constraints": [LIMIT]}), 'Write "constraint"'),
        (policy({"constraint": [LIMIT]}), 'permission 1: it has no "action"'),
        (use({"@id": "urn:a", "and": [{"@id": "urn:a"}]}), "refer to themselves"),
        (use(nested(40)), "nested more than 64 levels"),
        (policy(*[rule("use")] * 501), "more than 500 rules"),
        (use(*[LIMIT] * 5001), "more than 5,000 constraints"),
        ({"hello": 1}, "no ODRL policy found"),
        (b'{"permission": [], "permission": []}', '"permission" appears twice'),
        (b'{"permission": [}', "not JSON at line 1, column 17"),
        ('{"permission": "é"}'.encode("cp1252"), "Save it as UTF-8"),
        (b'{"permission": NaN}', "NaN is not a number"),
        (b"\n", "the file is empty"),
        (b"[" * 100_000, "nested more than 64 levels"),
        (b" " * 2_000_001, "larger than 2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_the_file_and_the_cause(content, message):
    with pytest.raises(PolicyError, match=rf"^offer\.json: .*{re.escape(message)}"):
        parse_policy(content if isinstance(content, bytes) else json.dumps(content).encode(), "offer.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    content = json.dumps(use(LIMIT), indent=2).replace("\n", "\r\n").encode(encoding)
    assert parse_policy(content, "offer.json") == read_policy(use(LIMIT))


def test_the_library_imports_nothing_heavy():
    heavy = "{'django', 'negmas', 'numpy', 'pandas', 'pydantic'}"
    code = f"import odrl, sys; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def scalars(value):
    """Every value in a document by its local name, whatever its spelling and its wrapping."""
    if isinstance(value, dict):
        return scalars([part for key, part in value.items() if key != "@context"])
    if isinstance(value, list):
        return sum(map(scalars, value), Counter())
    return Counter([re.split(r"[/#:]", str(value))[-1]])


def written_policies(value):
    if isinstance(value, dict):
        if any(re.search(r"(^|[:/])(permission|prohibition|obligation)$", key) for key in value):
            return [value]
        value = list(value.values())
    return [found for part in value for found in written_policies(part)] if isinstance(value, list) else []


@pytest.fixture(scope="module")
def public_files(samples):
    files = sorted((samples / "odrl/policies").glob("*.jsonld"))
    assert len(files) >= 37
    return files


def test_public_policies_lose_nothing_and_normalize_to_a_fixed_point(public_files):
    for path in public_files:
        sources = written_policies(json.loads(path.read_bytes()))
        documents = [write_policy(found) for found in load_policies(path)]
        assert sources, path.name
        assert not scalars(sources) - scalars(documents), path.name
        assert [normalized(document) for document in documents] == documents, path.name


@pytest.mark.parametrize("roles", [(None, None), ("assigner", "assignee")])
def test_a_public_policy_is_agreed_when_both_sides_open_with_it(public_files, roles):
    for path in public_files:
        for opening in load_policies(path):
            _, agreement = play(*(Bambon("Side", opening, role=role) for role in roles))
            assert agreement, path.name
            assert read_policy(agreement) == opening._replace(type="Agreement"), path.name
