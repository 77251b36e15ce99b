"""What is signed, what is not, and what the partner learns."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from odrl import count_hard_violations
from odrl.dataspace.actions.stewarding import approve, terminate
from odrl.dataspace.catalogue import look_up
from odrl.dataspace.models import Message, Negotiation
from odrl.dataspace.reports import obstacles
from parley.commands import Refused
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from tests.odrl.dataspace.building import LEAST, MOST, latest, on_offer, request, retry, wanted
from tests.odrl.dataspace.scripted import CONTEXT, DATASET, NAME, uses, validate

PAY = {"action": "odrl:compensate"}


def answer(partner, letter):
    run_due_jobs()
    return partner.take(letter)


def count_in(policy):
    return int(policy["permission"][0]["constraint"][0]["rightOperand"])


def test_bambon_concedes_to_its_limit_and_then_ends_without_telling_why(partner):
    on_offer(rounds=4)
    counts = []
    for _ in range(4):
        partner.send("R", uses(9000))
        counts.append(count_in(answer(partner, "O")["offer"]))
    assert counts == sorted(counts) and 10 < counts[0] < counts[-1] == MOST
    assert partner.send("R", uses(9000)) == 200
    assert answer(partner, "T")["reason"] == ["No agreement was reached."]
    assert f"at most {MOST}" in obstacles(latest())[0]


def test_the_agreement_is_the_accepted_offer_and_each_side_can_fetch_it_once_final(partner, settings):
    on_offer()
    partner.send("R", uses(9000))
    offer = answer(partner, "O")["offer"]
    partner.send("Acc")
    agreement = answer(partner, "Agr")["agreement"]
    assert agreement["permission"] == offer["permission"]
    assert [agreement[key] for key in ("target", "assigner", "assignee")] == [
        DATASET,
        "urn:example:parley",
        NAME,
    ]
    url, settings.DATASPACE_TOKEN = f"{partner.site}/dsp/agreements/{agreement['@id']}", "ours"
    assert partner.call(url, None, partner.token)[0] == 404
    partner.send("V")
    answer(partner, "Fin")
    for token in (partner.token, "ours"):
        status, held = partner.call(url, None, token)
        assert (status, held | {"@context": 0}) == (200, agreement | {"@context": 0})
    assert count_hard_violations(held, uses(MOST)) == 0
    assert [partner.call(url, None, token)[0] for token in ("wrong", None)] == [404, 404]


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        (uses(8999), "at most 8999 (before: 9000)"),
        (uses(9000, "lt"), "less than 9000"),
        (uses(9000, duty=[PAY]), "adds: In return, must compensate"),
        (uses(9000) | {"obligation": [PAY]}, "adds: Must compensate"),
        (uses(9000) | {"odrl:obligation": [PAY]}, "adds: Must compensate"),
        (uses(9000) | {"assignee": "urn:example:other"}, "assignee: urn:example:other"),
        (uses(9000) | {"assigner": "urn:example:other"}, "assigner: urn:example:other"),
        (uses(9000) | {"target": "urn:example:other"}, "target: urn:example:other"),
        (uses(9000, target="urn:example:other"), "target: urn:example:other"),
        (uses(9000, **{"urn:example:unless": "asked"}), "urn:example:unless"),
        (uses(9000) | {"@context": {"use": "urn:example:look"}}, '"@context"'),
    ],
)
def test_an_agreement_with_one_changed_term_is_terminated_with_the_reason(partner, changed, reason):
    request()
    answer(partner, "R")
    assert partner.send("Agr", changed) == 200
    [told] = answer(partner, "T")["reason"]
    assert reason in told and str(LEAST) not in told
    assert (latest().state, latest().agreement) == ("TERMINATED", None)


def test_an_agreement_in_other_spelling_is_verified(partner):
    request()
    answer(partner, "R")
    limit = {"leftOperand": "http://www.w3.org/ns/odrl/2/count", "operator": "lteq"}
    limit["rightOperand"] = {"@value": "9000.0", "@type": "xsd:decimal"}
    rule = {"action": "odrl:use", "target": DATASET, "constraint": [{"and": [limit]}]}
    partner.send("Agr", {"permission": [rule], "prohibition": [], "timestamp": "2027-01-01T00:00:00Z"})
    answer(partner, "V")


@pytest.mark.parametrize("reaction", ["400", "termination", "its own terms"])
def test_a_provider_that_takes_only_its_catalogues_offer_gets_that_if_it_is_lawful(partner, reaction):
    partner.catalogue = uses(3000)
    partner.answers = [400] if reaction == "400" else []
    first = request()
    run_due_jobs()
    if reaction != "400":
        assert partner.take("R")["offer"]["@id"] == "urn:example:listed"
        partner.send(*(["T"] if reaction == "termination" else ["Agr", partner.catalogue]))
        run_due_jobs()
    del partner.inbox[:-1]
    offer = partner.take("R")["offer"]
    assert (offer["@id"], offer["permission"]) == ("urn:example:listed", partner.catalogue["permission"])
    partner.send("Agr")
    answer(partner, "V")
    partner.send("Fin")
    assert first.successor().state == "FINALIZED"


@pytest.mark.parametrize(
    ("listed", "obstacle"), [(uses(10), f"at least {LEAST}"), (uses(3000, duty=[PAY]), "must compensate")]
)
def test_otherwise_the_terms_in_the_way_are_named(partner, listed, obstacle):
    partner.catalogue, partner.answers = listed, [400]
    request()
    answer(partner, "R")
    [negotiation] = Negotiation.objects.all()
    assert negotiation.state == "TERMINATED" and obstacle in obstacles(negotiation)[0]


def test_a_provider_may_begin_but_not_sell_us_the_same_dataset_twice(partner):
    assert partner.send("O", uses(9000)) == 400
    wanted()
    assert partner.send("O", uses(9000)) == 201
    answer(partner, "Acc")
    partner.send("Agr")
    answer(partner, "V")
    partner.send("Fin")
    partner.pids, partner.own_pid = {}, "urn:example:again"
    assert (latest().state, partner.send("O", uses(9000))) == ("FINALIZED", 400)


@pytest.mark.parametrize("role", ["provider", "consumer"])
def test_nothing_binds_us_until_a_person_approves(partner, role):
    if role == "provider":
        on_offer(decider="approval")
        partner.send("R", uses(10))
    else:
        request(decider="approval")
        with pytest.raises(Refused, match="no deal"):
            approve(latest().pk, "ada")
        answer(partner, "R")
        partner.send("Agr")
    run_due_jobs()
    assert partner.inbox == [] and latest().awaits_approval
    approve(latest().pk, "ada")
    answer(partner, "Agr" if role == "provider" else "V")


def test_a_termination_waits_for_a_state_that_allows_it(partner):
    request()
    answer(partner, "R")
    partner.send("O", uses(9000))
    answer(partner, "Acc")
    terminate(latest().pk, "Second thoughts.")
    run_due_jobs()
    assert partner.inbox == []
    partner.send("Agr")
    assert answer(partner, "T")["reason"] == ["Second thoughts."]
    assert "never_finalized" in latest().session.flags


def age():
    Job.objects.filter(work__endswith="Expire", status="waiting").update(
        run_after=timezone.now() - timedelta(1)
    )
    run_due_jobs()


def test_a_forgotten_negotiation_ends_though_the_partner_is_gone(partner):
    on_offer()
    partner.answers = [503] * 9
    partner.send("R", uses(9000))
    age()
    assert latest().state == "REQUESTED"
    age()
    assert latest().state == "TERMINATED" and not Message.objects.filter(status="waiting")


def test_once_our_verification_may_have_arrived_we_never_back_out(partner):
    request()
    answer(partner, "R")
    partner.send("Agr")
    partner.answers = [503, *[404] * 6]
    for _ in range(7):
        retry()
    age()
    with pytest.raises(Refused, match="too late"):
        terminate(latest().pk, "")
    assert (partner.send("Fin"), latest().state) == (200, "FINALIZED")


def test_with_no_name_of_its_own_parley_goes_by_the_partners_name_for_it(partner, settings):
    settings.DATASPACE_ID = ""
    on_offer()
    partner.send("R", uses(10) | {"assigner": "urn:example:them"})
    assert answer(partner, "Agr")["agreement"]["assigner"] == "urn:example:them"
    partner.pids = {}
    request()
    assert "assignee" not in answer(partner, "R")["offer"]
    partner.send("Agr")
    answer(partner, "V")


def test_the_catalogue_has_the_opening_and_not_the_hard_policy(partner):
    ask = {"@context": CONTEXT, "@type": "CatalogRequestMessage", "filter": []}
    validate(partner.call(f"{partner.site}/.well-known/dspace-version")[1])
    validate(partner.call(f"{partner.parley}/catalog/request", ask, partner.token)[1])
    on_offer()
    _, catalogue = partner.call(f"{partner.parley}/catalog/request", ask, partner.token)
    _, listed = partner.call(f"{partner.parley}/catalog/datasets/{DATASET}", None, partner.token)
    for document in (catalogue, listed):
        validate(document)
        assert f'"{MOST}"' not in json.dumps(document)
    assert catalogue["dataset"] == [{key: part for key, part in listed.items() if key != "@context"}]
    [offer] = listed["hasPolicy"]
    assert count_in(offer) == 10
    assert partner.post("request", partner.message("R", {})[1] | {"offer": offer})[0] == 201
    assert answer(partner, "Agr")["agreement"]["permission"] == offer["permission"]


def test_a_dataset_is_found_in_a_nested_catalogue_below_the_registered_address(partner):
    def catalogue(*links, **parts):
        nested = [{"distribution": [{"accessService": {"endpointURL": link}}]} for link in links]
        return 200, {"@context": CONTEXT, "@type": "Catalog", "catalog": nested, **parts}

    beside = partner.url.replace("/connector", "/beside")
    partner.pages = {
        f"/connector/v1/catalog/datasets/{DATASET}": (404, {}),
        "/connector/v1/catalog/request": catalogue(beside, f"{partner.url}/sub/"),
        "/connector/sub/catalog/request": catalogue(f"{partner.url}/v1"),
    }
    row = wanted()
    with pytest.raises(Refused, match="/beside was not read"):
        look_up(row)
    assert partner.paths[1:] == list(partner.pages)
    listed = {"@id": DATASET, "hasPolicy": [{"@id": "urn:example:deep", "@type": "Offer", **uses(3000)}]}
    partner.pages["/connector/sub/catalog/request"] = catalogue(catalog=[{"dataset": [listed]}])
    assert look_up(row)[:2] == (f"{partner.url}/sub", "urn:example:deep")
