from django.test import Client
from django.utils import timezone

from odrl import read_policy
from odrl.dataspace.actions.beginning import answer_first_message, request_dataset
from odrl.dataspace.actions.datasets import set_policies
from odrl.dataspace.actions.partners import give_new_token
from odrl.dataspace.models import Dataset, Negotiation, Partner
from odrl.dataspace.protocol.messages import read_message
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from tests.odrl.dataspace.scripted import CONTEXT, DATASET, NAME, uses

# Each side's hard limit has digits that appear nowhere else.
MOST, LEAST = 7351, 2749


def register(url, uid=NAME):
    partner = Partner(uid=uid, url=url, token_variable="PARLEY_TEST_PARTNER_TOKEN")
    return partner, give_new_token(partner)


def dataset(opening, hard, **fields):
    row = Dataset(**{"uid": DATASET, "decider": "bambon"} | fields)
    set_policies(row, read_policy(opening), read_policy(hard))
    row.save()
    return row


def on_offer(**fields):
    return dataset(uses(10), uses(MOST), **fields)


def wanted(**fields):
    return dataset(uses(9000), uses(LEAST, "gteq"), provider=Partner.objects.get(uid=NAME), **fields)


def request(**fields):
    return request_dataset(wanted(**fields), "http://127.0.0.1:1")


def latest():
    return Negotiation.objects.first()


def retry():
    """As if the wait before the next attempt had passed."""
    Job.objects.filter(work__endswith="Deliver", status="waiting").update(run_after=timezone.now())
    run_due_jobs()


def private_dataspace(owner, secret):
    """A partner's client, and one row of each kind that bears the secret."""
    partner, token = register("https://partner.example", secret)
    partner.stewards.add(owner)
    offered = on_offer(uid=secret, owner=owner)
    offer = {"@id": "urn:x", "@type": "Offer", "target": secret, **uses(20)}
    body = {"@context": CONTEXT, "@type": "ContractRequestMessage", "consumerPid": "urn:c", "offer": offer}
    first = read_message(body | {"callbackAddress": partner.url}, "request", is_first=True)
    negotiation = answer_first_message(partner, first)
    negotiation.state, negotiation.agreement_id = "FINALIZED", secret
    negotiation.agreement = {"@context": CONTEXT, **offer}
    negotiation.save()
    return Client(headers={"Authorization": f"Bearer {token}"}), partner, offered, negotiation
