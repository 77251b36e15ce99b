"""Beginning a negotiation: at a partner's first message, or with a request of our own."""

import uuid
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.urls import reverse

from negotiation.actions.sessions import start_session
from negotiation.domains import domain_for
from negotiation.specs import PartnerSpec, RoleSpec, ScenarioSpec, SeatSetup, SessionSetup
from odrl.bargaining.changes import changes
from odrl.dataspace import players
from odrl.dataspace.actions.receiving import offered_terms, require_callback, take_offer
from odrl.dataspace.actions.sending import advance, lock_negotiation, queue, record
from odrl.dataspace.catalogue import BASE_PATH, look_up, offered_to, terms_for
from odrl.dataspace.domain import DOMAIN
from odrl.dataspace.models import Dataset, Decider, Negotiation, Partner
from odrl.dataspace.protocol.messages import Envelope
from odrl.dataspace.protocol.states import CONSUMER, ENDS, PROVIDER, STATE_AFTER, Kind, State
from odrl.dataspace.terms import Terms
from parley.commands import Refused
from parley.people.models import Guest, Ownership

LIFETIME = timedelta(days=7)
MAX_OPEN = 100

_BRIEF = (
    "You negotiate a real contract with **another organisation's connector**. It gets your offers, and the "
    "words with which you end a negotiation, but no other message. You can neither offer nor accept a deal "
    "that breaks your **hard limits**, which it never sees."
)


def answer_first_message(partner: Partner, envelope: Envelope) -> Negotiation:
    """Takes the partner's lock. Raises `Refused` or `PolicyError`, and then changes nothing."""
    role = PROVIDER if envelope.kind == Kind.REQUEST else CONSUMER
    address = require_callback(partner.url, envelope)
    if repeated := _begun_by(partner, role, envelope):
        return repeated
    dataset = (_offered if role == PROVIDER else _wanted)(partner, envelope)
    terms = terms_for(dataset, partner.uid).as_called_in(envelope.policy)
    terms = terms.model_copy(update={"theirs": offered_terms(envelope, terms)})
    scenario = _scenario(terms)
    with transaction.atomic():
        Partner.objects.select_for_update(no_key=True).get(pk=partner.pk)
        if repeated := _begun_by(partner, role, envelope):
            return repeated
        _require_room(partner, role, dataset.uid)
        negotiation = _begin(
            scenario,
            dataset.rounds,
            dataset.owner_id,
            partner=partner,
            role=role,
            decider=dataset.decider,
            partner_began=True,
            state=STATE_AFTER[envelope.kind],
            their_pid=envelope.pid(1 - role),
            their_address=address,
        )
        record(negotiation, envelope, is_ours=False)
        take_offer(negotiation, terms.theirs)
        advance(negotiation)
    return negotiation


def _begun_by(partner: Partner, role: int, envelope: Envelope) -> Negotiation | None:
    found = Negotiation.objects.filter(
        partner=partner, role=role, their_pid=envelope.pid(1 - role), partner_began=True
    ).first()
    if found and not found.messages.filter(digest=envelope.digest).exists():
        raise Refused("illegal", "Another message has begun a negotiation under this identifier of yours.")
    return found


def _offered(partner: Partner, envelope: Envelope) -> Dataset:
    if "target" in envelope.policy:
        found = offered_to(partner, uid=envelope.policy["target"])
    else:
        found = [each for each in offered_to(partner) if each.offer_id.urn == envelope.policy["@id"]]
    if not found:
        raise Refused("invalid", "The catalogue has no such dataset.")
    return found[0]


def _wanted(partner: Partner, envelope: Envelope) -> Dataset:
    wanted = Dataset.objects.filter(provider=partner, uid=envelope.policy.get("target", ""), is_open=True)
    if (dataset := wanted.first()) is None or not partner.is_open_to(dataset.owner):
        raise Refused("invalid", "We are not looking for this dataset.")
    return dataset


def _require_room(partner: Partner, role: int, target: str) -> None:
    negotiations = Negotiation.objects.filter(partner=partner)
    if negotiations.filter(partner_began=True).exclude(state__in=ENDS).count() >= MAX_OPEN:
        raise Refused("too_fast", f"You have {MAX_OPEN} open negotiations. Finish some first.")
    # Otherwise a provider could sell us the same dataset again and again.
    if (
        role == CONSUMER
        and negotiations.filter(role=role, target=target).exclude(state=State.TERMINATED).exists()
    ):
        raise Refused("invalid", "We have a negotiation or an agreement for this dataset already.")


def request_dataset(dataset: Dataset, site_url: str) -> Negotiation:
    """Reads the partner's catalogue, or raises `Refused`. Call it outside any transaction."""
    partner = dataset.provider
    if partner is None or not partner.is_open_to(dataset.owner):
        raise Refused("invalid", "Choose a provider whose steward the dataset's owner is.")
    address, offer_id, terms = look_up(dataset)
    scenario = _scenario(terms)
    differs = bool(changes(terms.read(terms.ours), terms.read(terms.theirs)))
    may_fall_back = dataset.decider != Decider.PERSON and differs and terms.is_acceptable(terms.theirs)
    with transaction.atomic():
        return _begin(
            scenario,
            dataset.rounds,
            dataset.owner_id,
            partner=partner,
            role=CONSUMER,
            decider=dataset.decider,
            their_address=address,
            our_address=site_url.removesuffix("/") + BASE_PATH,
            catalogue_offer_id=offer_id,
            may_fall_back=may_fall_back,
        )


def fall_back(negotiation_id: str) -> None:
    """Asks for the catalogue's offer as it stands. Takes the lock of the negotiation that was turned down."""
    first = lock_negotiation(negotiation_id)
    if not first.may_fall_back:
        return
    kept = ("partner", "role", "decider", "their_address", "our_address", "catalogue_offer_id")
    scenario = _scenario(first.terms.model_copy(update={"ours": first.terms.theirs}))
    rounds = first.session.setup.n_steps
    _begin(scenario, rounds, first.owner_id, follows=first, **{name: getattr(first, name) for name in kept})
    first.may_fall_back = False
    advance(first)


def _scenario(terms: Terms) -> ScenarioSpec:
    provider, consumer = (
        RoleSpec(name=name, brief=_BRIEF if role == terms.role else "")
        for role, name in enumerate(("Provider", "Consumer"))
    )
    scenario = ScenarioSpec(
        title=terms.target, roles=(provider, consumer), domain=DOMAIN, terms=terms.model_dump()
    )
    # It is slow enough to keep out of the transaction, and is cached.
    domain_for(scenario)
    return scenario


def _begin(scenario: ScenarioSpec, rounds: int | None, owner_id: int | None, **fields: Any) -> Negotiation:
    negotiation = Negotiation(
        **{"state": State.STARTING, "partner_began": False} | fields, id=uuid.uuid4(), target=scenario.title
    )
    role, is_persons = negotiation.role, negotiation.decider == Decider.PERSON
    ownership = Ownership(owner_id).below(f"dataspace:{negotiation.pk}")
    ours = SeatSetup(partner=None if is_persons else PartnerSpec(name="Bambon", strategy=players.BAMBON.name))
    theirs = SeatSetup(partner=PartnerSpec(name=negotiation.partner.uid, strategy=players.PARTNER.name))
    first_mover: Any = 1 - role if negotiation.partner_began else role
    setup = SessionSetup(
        scenario=scenario,
        seats=(ours, theirs) if role == PROVIDER else (theirs, ours),
        first_mover=first_mover,
        n_steps=rounds,
        time_limit=None,
        seed=0,
        next_url=reverse("admin:dataspace_negotiation_change", args=[negotiation.pk]),
    )
    # No browser has this guest. A steward takes the seat from the admin.
    guests = {role: Guest.objects.create()} if is_persons else {}
    negotiation.session = start_session(setup, guests, ownership)
    negotiation.owner_id, negotiation.scope = ownership.owner_id, ownership.scope
    negotiation.save(force_insert=True)
    queue("Expire", negotiation, LIFETIME)
    return negotiation
