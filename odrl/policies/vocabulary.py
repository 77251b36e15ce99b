"""The facts of the ODRL 2.2 vocabulary that Parley relies on."""

from functools import lru_cache
from typing import TypeAlias

# (narrower, broader) for actions that a document itself declares `includedIn` others.
Inclusions: TypeAlias = frozenset[tuple[str, str]]

NAMESPACE = "http://www.w3.org/ns/odrl/2/"
CONTEXT = "http://www.w3.org/ns/odrl.jsonld"

# The prefixes that ODRL's own context defines, so that documents use them without saying so.
PREFIXES = {
    "odrl": NAMESPACE,
    "cc": "http://creativecommons.org/ns#",
    "dct": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "http://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "vcard": "http://www.w3.org/2006/vcard/ns#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


POLICY_TYPES = names("Policy Set Offer Agreement Request Assertion Privacy Ticket")
RULE_KINDS = ("permission", "prohibition", "obligation")
NESTED_KINDS = ("duty", "remedy", "consequence")
DUTY_KINDS = ("obligation", *NESTED_KINDS)
CONNECTIVES = ("and", "andSequence", "or", "xone")

UPPER_BOUNDS = names("lt lteq")
LOWER_BOUNDS = names("gt gteq")
BOUNDS = UPPER_BOUNDS | LOWER_BOUNDS
SET_OPERATORS = names("isAnyOf isAllOf isNoneOf")
EXCLUSIONS = names("neq isNoneOf")
DECIDABLE_OPERATORS = BOUNDS | SET_OPERATORS | {"eq", "neq"}
OPERATORS = DECIDABLE_OPERATORS | names("hasPart isA isPartOf")

DURATION_OPERANDS = names("delayPeriod elapsedTime meteredTime timeInterval")
SCALE_OF_OPERAND = dict.fromkeys(DURATION_OPERANDS, "duration") | {"dateTime": "instant"}
SCALE_OF_OPERAND |= dict.fromkeys(("count", "payAmount", "percentage"), "number")
OPERANDS = DURATION_OPERANDS | names(
    """absolutePosition absoluteSize absoluteSpatialPosition absoluteTemporalPosition count dateTime
    deliveryChannel device event fileFormat industry language media payAmount percentage product purpose
    recipient relativePosition relativeSize relativeSpatialPosition relativeTemporalPosition resolution
    spatial spatialCoordinates system systemDevice unitOfCount version virtualLocation"""
)

# "100 uses" and "100 uses for each user" are different amounts.
MULTIPLIERS = names("timeInterval unitOfCount")
MULTIPLIED = names("count payAmount")

# Properties of a rule that name an asset or a party.
RELATIONS = names(
    """target assigner assignee output attributedParty attributingParty compensatedParty compensatingParty
    consentedParty consentingParty contractedParty contractingParty informedParty informingParty payeeParty
    trackedParty trackingParty"""
)

# Who each party of a duty is, unless the duty says otherwise.
USUAL_PARTY = dict.fromkeys(
    names(
        """assigner attributedParty compensatedParty consentingParty contractingParty informedParty payeeParty
        trackingParty"""
    ),
    "assigner",
) | dict.fromkeys(
    names(
        """assignee attributingParty compensatingParty consentedParty contractedParty informingParty
        trackedParty"""
    ),
    "assignee",
)

_INCLUDED_IN = {
    "display": "play",
    "extract": "reproduce",
    "give": "transfer",
    "sell": "transfer",
} | dict.fromkeys(
    names(
        """acceptTracking aggregate annotate anonymize archive attribute compensate concurrentUse delete
        derive digitize distribute ensureExclusivity execute grantUse include index inform install modify
        move nextPolicy obtainConsent play present print read reproduce reviewPolicy stream synchronize
        textToSpeech transform translate uninstall watermark cc:Attribution cc:CommercialUse
        cc:DerivativeWorks cc:Distribution cc:Notice cc:Reproduction cc:ShareAlike cc:Sharing
        cc:SourceCode"""
    ),
    "use",
)

# Deprecated actions, and the ones that the vocabulary declares to be their exact match.
SUCCESSORS = {
    "append": "modify",
    "appendTo": "modify",
    "attachPolicy": "cc:Notice",
    "attachSource": "cc:SourceCode",
    "commercialize": "cc:CommercialUse",
    # The Dataspace Protocol's schemas spell it so.
    "cc:CommericalUse": "cc:CommercialUse",
    "copy": "reproduce",
    "export": "transform",
    "license": "grantUse",
    "pay": "compensate",
    "share": "cc:Sharing",
    "shareAlike": "cc:ShareAlike",
    "write": "modify",
    "writeTo": "modify",
}

ACTIONS = frozenset({*_INCLUDED_IN, *SUCCESSORS, "use", "transfer"})
TERMS = ACTIONS | OPERANDS
_BY_FOLDED_NAME = {action.casefold(): SUCCESSORS.get(action, action) for action in ACTIONS}


def same_action(name: str) -> str:
    """The one name for all spellings of an action. Connectors write `USE` for `use`."""
    return _BY_FOLDED_NAME.get(name.strip().casefold(), name)


@lru_cache(maxsize=4096)
def includes(broad: str, narrow: str, declared: Inclusions = frozenset()) -> bool:
    """Whether `narrow` is the action `broad`, or is included in it by the vocabulary or by `declared`."""
    reached, fresh = set(), {same_action(narrow)}
    while fresh:
        reached |= fresh
        fresh = {_INCLUDED_IN[name] for name in fresh & _INCLUDED_IN.keys()} | {
            broader for narrower, broader in declared if narrower in fresh
        }
        fresh -= reached
    return same_action(broad) in reached


def overlap(one: str, other: str, declared: Inclusions = frozenset()) -> bool:
    return includes(one, other, declared) or includes(other, one, declared)
