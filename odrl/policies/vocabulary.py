"""The facts of the ODRL 2.2 vocabulary that Parley relies on."""

from functools import lru_cache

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


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


POLICY_TYPES = _words("Policy Set Offer Agreement Request Assertion Privacy Ticket")
RULE_KINDS = ("permission", "prohibition", "obligation")
NESTED_KINDS = ("duty", "remedy", "consequence")
DUTY_KINDS = ("obligation", *NESTED_KINDS)
CONNECTIVES = ("and", "andSequence", "or", "xone")

UPPER_BOUNDS = _words("lt lteq")
LOWER_BOUNDS = _words("gt gteq")
BOUNDS = UPPER_BOUNDS | LOWER_BOUNDS
SET_OPERATORS = _words("isAnyOf isAllOf isNoneOf")
EXCLUSIONS = _words("neq isNoneOf")
DECIDABLE_OPERATORS = BOUNDS | SET_OPERATORS | {"eq", "neq"}
OPERATORS = DECIDABLE_OPERATORS | _words("hasPart isA isPartOf")

DURATION_OPERANDS = _words("delayPeriod elapsedTime meteredTime timeInterval")
SCALE_OF_OPERAND = dict.fromkeys(DURATION_OPERANDS, "duration") | {"dateTime": "instant"}
SCALE_OF_OPERAND |= dict.fromkeys(("count", "payAmount", "percentage"), "number")
OPERANDS = DURATION_OPERANDS | _words(
    """absolutePosition absoluteSize absoluteSpatialPosition absoluteTemporalPosition count dateTime
    deliveryChannel device event fileFormat industry language media payAmount percentage product purpose
    recipient relativePosition relativeSize relativeSpatialPosition relativeTemporalPosition resolution
    spatial spatialCoordinates system systemDevice unitOfCount version virtualLocation"""
)

# Properties of a rule that name an asset or a party.
RELATIONS = _words(
    """target assigner assignee output attributedParty attributingParty compensatedParty compensatingParty
    consentedParty consentingParty contractedParty contractingParty informedParty informingParty payeeParty
    trackedParty trackingParty"""
)

_INCLUDED_IN = {
    "display": "play",
    "extract": "reproduce",
    "give": "transfer",
    "sell": "transfer",
} | dict.fromkeys(
    _words(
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
_SUCCESSORS = {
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

ACTIONS = frozenset({*_INCLUDED_IN, *_SUCCESSORS, "use", "transfer"})
TERMS = ACTIONS | OPERANDS
_BY_FOLDED_NAME = {action.casefold(): _SUCCESSORS.get(action, action) for action in ACTIONS}


def same_action(name: str) -> str:
    """The one name for all spellings of an action. Connectors write `USE` for `use`."""
    return _BY_FOLDED_NAME.get(name.strip().casefold(), name)


@lru_cache(maxsize=4096)
def includes(broad: str, narrow: str) -> bool:
    """Whether `narrow` is the action `broad`, or is included in it."""
    narrow = same_action(narrow)
    return same_action(broad) == narrow or (narrow in _INCLUDED_IN and includes(broad, _INCLUDED_IN[narrow]))


def overlap(one: str, other: str) -> bool:
    return includes(one, other) or includes(other, one)
