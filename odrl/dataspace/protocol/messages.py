"""Reading and writing the protocol's messages."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from odrl.dataspace.protocol.addresses import is_identifier
from odrl.dataspace.protocol.policies import PARTIES
from odrl.dataspace.protocol.states import Kind
from odrl.policies.contexts import DATASPACE_ADDRESS
from odrl.policies.model import Document
from parley.documents import DocumentError

VERSION = "2025-1"
MAX_MESSAGE_BYTES = 100_000
MAX_REASON_LENGTH = 2000

_EVENT = "ContractNegotiationEventMessage"
# Each kind's type, and its route below a negotiation.
KINDS = {
    Kind.REQUEST: ("ContractRequestMessage", "request"),
    Kind.OFFER: ("ContractOfferMessage", "offers"),
    Kind.ACCEPTANCE: (_EVENT, "events"),
    Kind.AGREEMENT: ("ContractAgreementMessage", "agreement"),
    Kind.VERIFICATION: ("ContractAgreementVerificationMessage", "agreement/verification"),
    Kind.FINALIZATION: (_EVENT, "events"),
    Kind.TERMINATION: ("ContractNegotiationTerminationMessage", "termination"),
}
PIDS = ("providerPid", "consumerPid")
"""By role."""

_EVENT_TYPES = {Kind.ACCEPTANCE: "ACCEPTED", Kind.FINALIZATION: "FINALIZED"}
_POLICY_KEYS = {Kind.REQUEST: "offer", Kind.OFFER: "offer", Kind.AGREEMENT: "agreement"}


@dataclass(frozen=True)
class Envelope:
    kind: Kind
    body: Document

    @property
    def route(self) -> str:
        return KINDS[self.kind][1]

    @property
    def contexts(self) -> list[str]:
        return self.body["@context"]

    @property
    def policy(self) -> Document:
        """Empty for a message that carries none."""
        return self.body[_POLICY_KEYS[self.kind]] if self.kind in _POLICY_KEYS else {}

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.body, sort_keys=True).encode()).hexdigest()

    def pid(self, role: int) -> str:
        return self.body.get(PIDS[role], "")


def document(type_: str, contexts: list[str] | None = None, /, **parts: Any) -> Document:
    return {"@context": contexts or [DATASPACE_ADDRESS], "@type": type_, **parts}


def write_message(
    kind: Kind, pids: tuple[str, str], policy: Document | None = None, **parts: Any
) -> Envelope:
    """`policy` has its contexts, which move to the message."""
    policy = dict(policy or {})
    body = document(KINDS[kind][0], policy.pop("@context", None))
    body |= {name: pid for name, pid in zip(PIDS, pids, strict=True) if pid}
    if kind in _EVENT_TYPES:
        body["eventType"] = _EVENT_TYPES[kind]
    if policy:
        body[_POLICY_KEYS[kind]] = policy
    return Envelope(kind, body | parts)


def require_type(body: Any, *types: str) -> Document:
    if not isinstance(body, dict) or body.get("@type") not in types:
        raise DocumentError(f'The body must be an object whose "@type" is "{types[0]}".')
    contexts = body.get("@context")
    if not (
        isinstance(contexts, list) and DATASPACE_ADDRESS in contexts and all(map(is_identifier, contexts))
    ):
        raise DocumentError(f'"@context" must be a list of addresses, with "{DATASPACE_ADDRESS}".')
    return body


def read_message(body: Any, route: str, *, is_first: bool) -> Envelope:
    """Raises `DocumentError`. What a policy says is for others to read."""
    kinds = [kind for kind, (_, its_route) in KINDS.items() if its_route == route]
    require_type(body, KINDS[kinds[0]][0])
    kinds = [
        kind for kind in kinds if kind not in _EVENT_TYPES or body.get("eventType") == _EVENT_TYPES[kind]
    ]
    if not kinds:
        raise DocumentError('"eventType" must be "ACCEPTED" or "FINALIZED".')
    [kind] = kinds
    try:
        json.dumps(body, allow_nan=False)
    except ValueError:
        raise DocumentError("The message is not JSON: it has an infinite number.") from None
    needed = set(PIDS) - ({PIDS[kind == Kind.OFFER]} if is_first else set())
    for name in PIDS:
        if name in needed and not is_identifier(body.get(name)):
            raise DocumentError(f'"{name}" must be an identifier of at most 200 characters.')
        if name not in needed and name in body:
            raise DocumentError(f'A first message has no "{name}". Send a later one to its negotiation.')
    if is_first and not isinstance(body.get("callbackAddress"), str):
        raise DocumentError('A first message needs a "callbackAddress".')
    if kind in _POLICY_KEYS:
        _require_policy(body.get(_POLICY_KEYS[kind]), _POLICY_KEYS[kind])
    return Envelope(kind, body)


def _require_policy(policy: Any, key: str) -> None:
    if not isinstance(policy, dict) or policy.get("@type") != key.capitalize():
        raise DocumentError(f'"{key}" must be an object whose "@type" is "{key.capitalize()}".')
    for name in ("@id", *PARTIES):
        is_needed = name == "@id" or key == "agreement"
        if (is_needed or name in policy) and not (isinstance(policy.get(name), str) and policy[name]):
            raise DocumentError(f'The {key} needs its "{name}" as text.')
    if key == "agreement" and not is_identifier(policy["@id"]):
        raise DocumentError('The agreement\'s "@id" must be an identifier of at most 200 characters.')


def provider_pid_in(negotiation: Document) -> str:
    """Empty unless it is a valid one."""
    return negotiation["providerPid"] if is_identifier(negotiation.get("providerPid")) else ""


def version_path_in(document: Document) -> str | None:
    """The path of our version in a version document."""
    versions = document.get("protocolVersions")
    for version in versions if isinstance(versions, list) else ():
        if isinstance(version, dict) and version.get("version") == VERSION:
            return str(version.get("path", ""))
    return None


def reason_in(body: Any) -> str:
    """The words of an error or a termination."""
    if not isinstance(body, dict):
        return ""
    reasons = body.get("reason") or body.get("code") or []
    parts = reasons if isinstance(reasons, list) else [reasons]
    return " ".join(part if isinstance(part, str) else json.dumps(part) for part in parts)[:MAX_REASON_LENGTH]
