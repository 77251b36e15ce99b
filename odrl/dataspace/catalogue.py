"""What we offer a partner, and what a partner offers us."""

import uuid
from itertools import islice
from typing import NamedTuple

from django.conf import settings

from odrl.checking.violations import ROLES
from odrl.dataspace import client
from odrl.dataspace.models import Dataset, Partner
from odrl.dataspace.protocol.addresses import is_identifier, is_under, segment, with_version_path
from odrl.dataspace.protocol.catalogues import dataset_in, links_in
from odrl.dataspace.protocol.messages import VERSION, document, version_path_in
from odrl.dataspace.protocol.policies import terms_in
from odrl.dataspace.protocol.states import PROVIDER
from odrl.dataspace.terms import Terms, only_name_in
from odrl.policies.contexts import DATASPACE_ADDRESS
from odrl.policies.model import Document, PolicyError
from odrl.policies.reader import read_policy
from parley.commands import Refused

BASE_PATH = f"/dsp/{VERSION}"
# For where the protocol demands a name, and neither the operator nor the partner has given us one.
NAMELESS = "urn:parley:connector"
# Parley moves no data.
FORMAT = "urn:parley:out-of-band"
MAX_CATALOGUES = 10


class Listing(NamedTuple):
    address: str
    """Where the partner speaks our version of the protocol."""
    offer_id: str
    terms: Terms


def terms_for(dataset: Dataset, partner_id: str) -> Terms:
    """Until the partner's opening is known, ours stands in for it."""
    role = dataset.role
    own_name = settings.DATASPACE_ID or only_name_in(read_policy(dataset.hard_policy), ROLES[role])
    names = [own_name or NAMELESS, partner_id]
    assigner, assignee = names if role == PROVIDER else reversed(names)
    return Terms(
        role=role,
        target=dataset.uid,
        assigner=assigner,
        assignee=assignee,
        has_own_name=bool(own_name),
        ours=dataset.opening,
        theirs=dataset.opening,
        hard_policy=dataset.hard_policy,
    )


def offered_to(partner: Partner, **which: object) -> list[Dataset]:
    """A hard policy that names its assignees keeps a dataset from all others."""
    return [
        dataset
        for dataset in Dataset.objects.filter(provider=None, is_open=True, **which).select_related("owner")
        if partner.is_open_to(dataset.owner) and not terms_for(dataset, partner.uid).breaches(dataset.opening)
    ]


def audience_of(dataset: Dataset) -> list[str]:
    return [each.uid for each in Partner.objects.filter(is_active=True) if offered_to(each, pk=dataset.pk)]


def our_catalogue(partner: Partner, address: str) -> Document:
    datasets = [our_dataset(dataset, partner, address) for dataset in offered_to(partner)]
    contexts = [
        context for each in datasets for context in each.pop("@context") if context != DATASPACE_ADDRESS
    ]
    return document(
        "Catalog",
        [*dict.fromkeys(contexts), DATASPACE_ADDRESS],
        **{"@id": uuid.uuid5(uuid.NAMESPACE_URL, f"{address}/catalog").urn},
        participantId=settings.DATASPACE_ID or NAMELESS,
        service=[_service(address)],
        **({"dataset": datasets} if datasets else {}),
    )


def our_dataset(dataset: Dataset, partner: Partner, address: str) -> Document:
    terms = terms_for(dataset, partner.uid)
    offer = {"@id": dataset.offer_id.urn, "@type": "Offer", **dataset.opening}
    if terms.has_own_name:
        offer["assigner"] = terms.assigner
    return document(
        "Dataset",
        offer.pop("@context"),
        **{"@id": dataset.uid, "dct:title": str(dataset)},
        hasPolicy=[offer],
        distribution=[{"@type": "Distribution", "format": FORMAT, "accessService": _service(address)}],
    )


def _service(address: str) -> Document:
    return {
        "@id": uuid.uuid5(uuid.NAMESPACE_URL, address).urn,
        "@type": "DataService",
        "endpointURL": address,
    }


def look_up(dataset: Dataset) -> Listing:
    """Asks the dataset's provider for its offer, or raises `Refused`. Call it outside any transaction."""
    partner = dataset.provider
    assert partner is not None
    try:
        address, listed = _find(partner, dataset.uid)
    except client.Unreachable as error:
        raise Refused("unreachable", str(error)) from None
    try:
        offer_id, terms = best_offer(listed, terms_for(dataset, partner.uid))
    except PolicyError as error:
        raise Refused(
            "invalid", f'{partner}\'s offer of "{dataset.uid}" cannot be negotiated: {error}'
        ) from None
    return Listing(address, offer_id, terms)


def _find(partner: Partner, uid: str) -> tuple[str, Document]:
    """The address that offers the dataset, and its entry. It may be listed only in a nested catalogue."""
    addresses = [_address_of(partner)]
    reply = client.call(partner, addresses[0], f"catalog/datasets/{segment(uid)}")
    if reply.is_success:
        return addresses[0], reply.body
    foreign: list[str] = []
    # The list grows as it is read.
    for address in islice(addresses, MAX_CATALOGUES if reply.status in (400, 404) else 0):
        catalogue = client.call(partner, address, "catalog/request", document("CatalogRequestMessage")).body
        if listed := dataset_in(catalogue, uid):
            return address, listed
        for link in links_in(catalogue):
            if link not in addresses:
                (addresses if is_under(partner.url, link) else foreign).append(link)
    hint = (
        f" A catalogue at {foreign[0][:200]} was not read: it is not below {partner.url}." if foreign else ""
    )
    raise Refused("invalid", f'{partner} does not offer us "{uid}". {reply}{hint}')


def best_offer(listed: Document, terms: Terms) -> tuple[str, Terms]:
    """The first of a dataset's offers that we could sign, or else the first that can be read."""
    contexts, offers = listed.get("@context"), listed.get("hasPolicy", [])
    if not (isinstance(contexts, list) and DATASPACE_ADDRESS in contexts):
        raise PolicyError(f"the answer is no dataset of version {VERSION}, or is too large.")
    if not all(map(is_identifier, contexts)):
        raise PolicyError('its "@context" must be a list of addresses.')
    readable, problem = [], PolicyError("it has no offer with an identifier.")
    for offer in (offers if isinstance(offers, list) else [offers])[:10]:
        if isinstance(offer, dict) and isinstance(offer.get("@id"), str):
            try:
                terms.require_parties(offer)
                readable.append((offer["@id"], terms_in(offer, contexts)))
            except PolicyError as error:
                problem = error
    if not readable:
        raise problem
    offer_id, theirs = next((pair for pair in readable if terms.is_acceptable(pair[1])), readable[0])
    return offer_id, terms.model_copy(update={"theirs": theirs})


def _address_of(partner: Partner) -> str:
    base = partner.url.removesuffix("/")
    reply = client.call(partner, base, ".well-known/dspace-version")
    # The registered address may be the protocol's own, which has no version document below it.
    if reply.status == 404:
        return base
    path = version_path_in(reply.body)
    if path is not None and is_under(base, address := with_version_path(base, path)):
        return address
    raise Refused("invalid", f"{partner} lists no version {VERSION} of the protocol below {base}. {reply}")
