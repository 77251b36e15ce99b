"""Giving a dataset its two policies."""

import json
import uuid

from odrl.checking.meaning import identity
from odrl.dataspace.catalogue import terms_for
from odrl.dataspace.models import Dataset
from odrl.dataspace.protocol.messages import MAX_MESSAGE_BYTES
from odrl.dataspace.protocol.policies import read_terms, terms_of_ours
from odrl.policies.files import naming
from odrl.policies.limits import bargainable, checkable
from odrl.policies.model import Policy, PolicyError
from odrl.policies.reader import read_policy
from odrl.policies.writer import write_policy
from parley.documents import DocumentError, read_json

# A counter-offer may be longer than the opening, and must fit a message too.
MAX_OPENING_BYTES = MAX_MESSAGE_BYTES // 2


def set_policies(dataset: Dataset, opening: Policy | None, hard: Policy | None) -> None:
    """Checks them together, or raises `PolicyError`. None keeps the present one. It does not save."""
    with naming("the opening"):
        terms = terms_of_ours(bargainable(opening)) if opening else dataset.opening
        _require_storable(terms, MAX_OPENING_BYTES)
    with naming("the hard policy"):
        hard = checkable(hard or read_policy(dataset.hard_policy))
        if not hard.rules:
            raise PolicyError("it has no rules. Give at least one limit.")
        _require_storable(written := write_policy(hard), 2 * MAX_MESSAGE_BYTES)
    if dataset.opening and read_terms(terms) != read_terms(dataset.opening):
        dataset.offer_id = uuid.uuid4()
    dataset.opening, dataset.hard_policy = terms, written
    partner_id = dataset.provider.uid if dataset.provider else _some_assignee(hard)
    known = terms_for(dataset, partner_id)
    if breaches := known.breaches(terms):
        parties = f'"{known.target}" from "{known.assigner}" to "{known.assignee}"'
        raise PolicyError(f"the opening, for {parties}, breaks the hard policy. {breaches[0]}")


def _some_assignee(hard: Policy) -> str:
    granting = [rule for rule in hard.rules if rule.kind == "permission"]
    named = (who for rule in (*granting, hard.shared) for who in dict(rule.relations).get("assignee", ()))
    return next(map(identity, named), "urn:parley:any-partner")


def _require_storable(document: object, max_bytes: int) -> None:
    try:
        read_json(json.dumps(document), "written out", max_bytes=max_bytes)
    except DocumentError as error:
        raise PolicyError(str(error)) from None
