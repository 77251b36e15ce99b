"""Accepting an offer changes its type, and nothing else."""

import copy
from typing import cast

from odrl.policies.model import Document, Policy
from odrl.policies.reader import is_bare_policy
from odrl.policies.writer import write_policy


class NegotiationInfeasible(Exception):
    """The negotiation ends without an agreement. The message says why."""


def retyped(document: Document | Policy, policy: Policy, kind: str) -> Document:
    """A copy of the document as an "Offer" or an "Agreement". A message around the policy is left behind."""
    if not is_bare_policy(document):
        return write_policy(policy._replace(type=kind))
    written = copy.deepcopy(cast(Document, document))
    written.pop("type", None)
    written["@type"] = f"odrl:{kind}"
    return written
