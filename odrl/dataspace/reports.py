"""A negotiation as our own side reads it, on a page or in a terminal."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from odrl.bargaining.changes import changes
from odrl.dataspace.models import Message, Negotiation
from odrl.dataspace.protocol.messages import reason_in
from odrl.dataspace.protocol.policies import terms_in
from odrl.dataspace.protocol.states import PROPOSALS, Kind
from odrl.policies.contexts import DATASPACE_ADDRESS, DATASPACE_PROFILE_ADDRESS
from odrl.policies.model import Document, Policy, PolicyError
from odrl.policies.sentences import describe_policy


class Entry(NamedTuple):
    message: Message
    lead: str
    lines: list[str]

    @property
    def as_json(self) -> str:
        return json.dumps(self.message.body, indent=2, ensure_ascii=False)


def entries(negotiation: Negotiation) -> Iterator[Entry]:
    """Each side's first terms in full, and then what each of its messages changes."""
    last: dict[bool, Policy] = {}
    for message in negotiation.messages.all():
        envelope = message.envelope
        if not envelope.policy:
            yield Entry(message, reason_in(envelope.body) if envelope.kind == Kind.TERMINATION else "", [])
            continue
        try:
            policy = negotiation.terms.read(terms_in(envelope.policy, envelope.contexts))
        except PolicyError as error:
            yield Entry(message, f"It cannot be read: {error}", [])
            continue
        if envelope.kind in PROPOSALS and message.is_ours in last:
            changed = changes(last[message.is_ours], policy)
            yield Entry(message, "" if changed else "The same terms again.", changed)
        else:
            yield Entry(message, "", in_words(policy))
        last[message.is_ours] = policy


def in_words(policy: Policy) -> list[str]:
    return describe_policy(policy._replace(shared=policy.shared._replace(relations=())))


def obstacles(negotiation: Negotiation) -> list[str]:
    """Why we cannot sign the partner's last offer, or else its catalogue's. It may quote the hard policy."""
    message = negotiation.messages.filter(is_ours=False, kind__in=PROPOSALS).last()
    terms = negotiation.terms
    return terms.obstacles(
        terms_in(message.envelope.policy, message.envelope.contexts) if message else terms.theirs
    )


def agreement_file(negotiation: Negotiation) -> str:
    """The protocol's context defines ODRL's names only inside a message, so the file adds them."""
    assert negotiation.agreement is not None
    agreement: Document = dict(negotiation.agreement)
    timestamp = {"timestamp": DATASPACE_ADDRESS.removesuffix("context.jsonld") + "timestamp"}
    agreement["@context"] = [*agreement["@context"], DATASPACE_PROFILE_ADDRESS, timestamp]
    return json.dumps(agreement, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
