"""A policy as it was written, in one spelling. Every part is immutable and hashable."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

Document: TypeAlias = dict[str, Any]

# Properties that Parley does not interpret, as (name, JSON text), so that they are written back whole.
Extras: TypeAlias = tuple[tuple[str, str], ...]


class PolicyError(ValueError):
    """A document that cannot be read, or that is past a limit. The message names the place and the cause."""


class Value(NamedTuple):
    """One right operand. With the form "json", `text` is the JSON of a number, a boolean or an object."""

    text: str
    form: Literal["string", "json", "iri"] = "string"
    datatype: str | None = None
    language: str | None = None
    expanded: str | None = None
    """What `text` stands for, where it has another spelling or describes a resource."""


class Constraint(NamedTuple):
    operand: str
    operator: str
    values: tuple[Value, ...]
    listed: bool = False
    unit: str | None = None
    datatype: str | None = None
    by_reference: bool = False
    """Whether `values` is a `rightOperandReference`."""
    extras: Extras = ()


class Logical(NamedTuple):
    connective: str
    members: "tuple[Condition, ...]"
    extras: Extras = ()
    is_list: bool = False
    """Whether the members are a JSON-LD `@list`, which keeps their order."""


class Reference(NamedTuple):
    """A constraint that is named, but defined outside the document."""

    uid: str


Condition: TypeAlias = Constraint | Logical | Reference


class Named(NamedTuple):
    """An action, an asset or a party. A collection may have a `source` among its extras, and no name."""

    name: str | None
    refinements: tuple[Condition, ...] = ()
    extras: Extras = ()


class Rule(NamedTuple):
    kind: str
    actions: tuple[Named, ...] = ()
    relations: tuple[tuple[str, tuple[Named, ...]], ...] = ()
    """The target and the parties, sorted by the name of the property."""
    constraints: tuple[Condition, ...] = ()
    duties: "tuple[Rule, ...]" = ()
    """Duties, remedies and consequences, told apart by their `kind`."""
    extras: Extras = ()


class Policy(NamedTuple):
    rules: tuple[Rule, ...] = ()
    shared: Rule = Rule("policy")
    """What is stated once for the whole policy, and the policy's other properties."""
    type: str | None = None
    conflict: str | None = None
    context: tuple[str, ...] = ()
    """The address of each context that is not bundled, as JSON text."""
    undefined: tuple[str, ...] = ()
    """Names that were read as ODRL's, though a JSON-LD reader would not. Writing the policy mends them."""
    coined: frozenset[str] = frozenset()
    """Names that the document puts in ODRL's namespace, and that the vocabulary lacks."""


def all_rules(rules: tuple[Rule, ...]) -> Iterator[Rule]:
    for rule in rules:
        yield rule
        if rule.duties:
            yield from all_rules(rule.duties)


def leaves(conditions: tuple[Condition, ...]) -> Iterator[Constraint | Reference]:
    for condition in conditions:
        if isinstance(condition, Logical):
            yield from leaves(condition.members)
        else:
            yield condition


def conjuncts(conditions: tuple[Condition, ...]) -> Iterator[Condition]:
    """The conditions that must all hold, with each `and` opened up."""
    for condition in conditions:
        if isinstance(condition, Logical) and is_conjunction(condition):
            yield from conjuncts(condition.members)
        else:
            yield condition


def is_conjunction(logical: Logical) -> bool:
    return logical.connective in ("and", "andSequence") or len(logical.members) == 1


def own_conditions(rule: Rule) -> tuple[Condition, ...]:
    """A rule's constraints and the refinements of its actions."""
    conditions = rule.constraints
    for action in rule.actions:
        conditions += action.refinements
    return conditions


def all_conditions(rule: Rule) -> tuple[Condition, ...]:
    conditions = own_conditions(rule)
    for _, entities in rule.relations:
        for entity in entities:
            conditions += entity.refinements
    return conditions


def spread(policy: Policy) -> Policy:
    """The same policy, with what it states once for all rules written into each rule."""
    shared = policy.shared
    if not (shared.actions or shared.relations or shared.constraints or shared.duties):
        return policy
    rules = tuple(
        rule._replace(
            actions=rule.actions or shared.actions,
            relations=tuple(sorted((dict(shared.relations) | dict(rule.relations)).items())),
            constraints=shared.constraints + rule.constraints,
            duties=rule.duties + (shared.duties if rule.kind == "permission" else ()),
        )
        for rule in policy.rules
    )
    return policy._replace(rules=rules, shared=Rule("policy", extras=shared.extras))
