"""Whom and what a duty concerns, where the hard policy does not say."""

from collections.abc import Iterator

from odrl.checking.clauses import Clauses
from odrl.checking.meaning import identity
from odrl.policies.model import Named, Rule
from odrl.policies.vocabulary import USUAL_PARTY


def strangers(
    required: Rule, duty: Rule, owed_for: tuple[Rule, ...], hard: Clauses, agreed: Clauses
) -> Iterator[str]:
    """The relations that the required duty leaves open, and the agreed one fills with somebody else.

    Left open, the assignee owes the duty to the assigner, and it concerns the assets of `owed_for`.
    """
    stated = dict(required.relations)
    for relation, entities in duty.relations:
        if relation in stated:
            continue
        if relation == "target":
            if not all(_takes_in(entities, dict(rule.relations).get("target", ())) for rule in owed_for):
                yield relation
        elif role := USUAL_PARTY.get(relation):
            meant = _named(role, (required,)) or _named(role, owed_for) or _named(role, hard.permissions)
            meant = meant or _named(role, (duty,))
            others = (
                _named("assigner", (required, duty, *agreed.permissions)) if role == "assignee" else set()
            )
            if not set(map(identity, entities)) <= meant - others or _are_narrowed(entities, role, owed_for):
                yield relation


def _named(relation: str, rules: tuple[Rule, ...]) -> set[str]:
    return {identity(entity) for rule in rules for entity in dict(rule.relations).get(relation, ())}


def _are_narrowed(entities: tuple[Named, ...], role: str, owed_for: tuple[Rule, ...]) -> bool:
    """Whether a refinement leaves some of the party out."""
    usual = [dict(rule.relations).get(role, ()) for rule in owed_for]
    return any(entity.refinements for entity in entities) and not all(
        _takes_in(entities, who) for who in usual
    )


def _takes_in(entities: tuple[Named, ...], others: tuple[Named, ...]) -> bool:
    """No `others` stands for all there are."""
    return bool(others) and all(
        any(
            identity(entity) == identity(other) and entity.refinements in ((), other.refinements)
            for entity in entities
        )
        for other in others
    )
