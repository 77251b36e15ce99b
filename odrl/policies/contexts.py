"""The JSON-LD contexts that Parley knows, as far as they bear on policies. No other is ever fetched."""

import re
from typing import Any

from odrl.policies.vocabulary import (
    ACTIONS,
    CONNECTIVES,
    NESTED_KINDS,
    OPERANDS,
    OPERATORS,
    POLICY_TYPES,
    PREFIXES,
    RELATIONS,
    RULE_KINDS,
    SUCCESSORS,
    names,
)

ODRL_ADDRESS = re.compile(r"https?://www\.w3\.org/ns/odrl(\.jsonld|/2/?)?")
DATASPACE_ADDRESS = "https://w3id.org/dspace/2025/1/context.jsonld"
DATASPACE_PROFILE_ADDRESS = "https://w3id.org/dspace/2025/1/odrl-profile.jsonld"

_DATASPACE = "https://w3id.org/dspace/2025/1/"
_EDC = "https://w3id.org/edc/v0.0.1/ns/"
_CATENA_X = "https://w3id.org/catenax/2025/9/policy/"

# Properties whose text is a link, and those whose text is a term.
LINKS = names("assigneeOf assignerOf hasPolicy implies includedIn inheritFrom partOf profile relation source")
_PARTS = (RELATIONS - {"payeeParty"}) | {*RULE_KINDS, *NESTED_KINDS, "constraint", "refinement"}
_TERM_VALUED = names("action conflict function leftOperand operator")

_CLASSES = names("Action Asset Constraint Duty LeftOperand Operator Permission Prohibition RightOperand Rule")
_IN_BOTH = _CLASSES | OPERATORS | names("prohibit rightOperand use") | set(CONNECTIVES)

ODRL_TERMS = (
    _IN_BOTH
    | LINKS
    | _PARTS
    | _TERM_VALUED
    | POLICY_TYPES
    | {action for action in ACTIONS - SUCCESSORS.keys() if ":" not in action and action != "synchronize"}
    | (OPERANDS - {"device", "system"})
    | names("AssetCollection ConflictTerm LogicalConstraint Party PartyCollection PartyScope")
    | names("dataType invalid perm policyUsage rightOperandReference status unit")
)
"""What the W3C's context defines."""

MISTYPED = {"neg": "neq", "industry:": "industry", "datatype": "dataType"}
"""The W3C's context expands three terms to names that its vocabulary lacks. Each is read as it was meant."""

DATASPACE_TERMS = _IN_BOTH | names(
    """Agreement Assertion Offer Policy Set action assignee assigner constraint duty hasPolicy leftOperand
    obligation operator permission profile prohibition target"""
)
_CATENA_X_TERMS = names(
    """access AffiliatesBpnl AffiliatesRegion BusinessPartnerGroup BusinessPartnerNumber
    ConfidentialInformationMeasures ConfidentialInformationSharing ContractReference ContractTermination
    DataFrequency DataProvisioningEndDate DataProvisioningEndDurationDays DataUsageEndDate
    DataUsageEndDefinition DataUsageEndDurationDays ExclusiveUsage FrameworkAgreement JurisdictionLocation
    JurisdictionLocationReference Liability Membership Precedence UsagePurpose UsageRestriction
    VersionChanges Warranty WarrantyDefinition WarrantyDurationMonths"""
)


def bundled_context(address: str) -> dict[str, Any] | None:
    """A new copy each time, because PyLD writes into a context that another imports."""
    if ODRL_ADDRESS.fullmatch(address):
        return PREFIXES | {"uid": "@id", "type": "@type"} | _defining(ODRL_TERMS)
    if address == DATASPACE_PROFILE_ADDRESS:
        return _defining(DATASPACE_TERMS)
    if address == DATASPACE_ADDRESS:
        return _dataspace()
    if address == f"{_CATENA_X}context.jsonld":
        return {"cx-policy": _CATENA_X} | {term: _CATENA_X + term for term in _CATENA_X_TERMS}
    if address == "https://w3id.org/edc/dspace/v0.0.1":
        # Every message of an EDC connector names it.
        return {"edc": _EDC} | {term: _EDC + term for term in ("description", "id", "inForceDate")}
    return None


def _defining(terms: frozenset[str]) -> dict[str, Any]:
    definitions: dict[str, Any] = {"odrl": PREFIXES["odrl"]}
    for term in terms:
        coercion = "@vocab" if term in _TERM_VALUED else "@id" if term in LINKS or term in _PARTS else None
        definitions[term] = {"@id": f"odrl:{term}", "@type": coercion} if coercion else f"odrl:{term}"
    return definitions


def _dataspace() -> dict[str, Any]:
    """Its ODRL terms hold inside these types, whatever else the document defines, and for a policy alone."""
    terms = _defining(DATASPACE_TERMS) | {"timestamp": f"{_DATASPACE}timestamp"}
    holders = {
        name: f"{_DATASPACE}{name}"
        for name in ("ContractRequestMessage", "ContractOfferMessage", "ContractAgreementMessage")
    } | {"Dataset": "http://www.w3.org/ns/dcat#Dataset"}
    scoped = {name: {"@id": iri, "@context": terms | {"@propagate": True}} for name, iri in holders.items()}
    return terms | scoped | {"dspace": _DATASPACE, "dcat": "http://www.w3.org/ns/dcat#"}
