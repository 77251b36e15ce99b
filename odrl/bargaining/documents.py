"""Accepting an offer changes its type, and nothing else."""

import copy
from contextlib import suppress

from odrl.policies.model import Document, Policy, PolicyError
from odrl.policies.reader import read_policy
from odrl.policies.writer import write_policy


class NegotiationInfeasible(Exception):
    """The negotiation ends without an agreement. The message says why."""


def retyped(document: Document | Policy, policy: Policy, kind: str) -> Document:
    """A copy of the document as an "Offer" or an "Agreement". A message around the policy is left behind."""
    typed = policy._replace(type=kind)
    if isinstance(document, dict):
        written = copy.deepcopy(document)
        written.pop("type", None)
        written["@type"] = f"odrl:{kind}"
        # Under an alias or a scoped context, a new type could change more than the type.
        with suppress(PolicyError):
            if read_policy(written) == typed:
                return written
    return write_policy(typed)
