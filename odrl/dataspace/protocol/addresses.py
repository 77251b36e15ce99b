"""Which addresses may be called."""

import ipaddress
import re
from urllib.parse import quote, urlsplit

MAX_LENGTH = 500
# No name and password, query, fragment or escape: each can make two readers see different places.
_ADDRESS = re.compile(
    r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?((?:/[\w.~:@=+,-]+)*)/?", re.A | re.I
)
_PORTS = {"http": 80, "https": 443}
_SERVICE_ENDINGS = {"DataService": "/.well-known/dspace-version", "CatalogService": "/catalog"}


def _parts(address: str) -> list[str] | None:
    match = _ADDRESS.fullmatch(address) if len(address) <= MAX_LENGTH else None
    if match is None or {".", ".."} & set(segments := match[4].split("/")[1:]):
        return None
    scheme = match[1].lower()
    port = int(match[3] or _PORTS[scheme])
    return [scheme, match[2].lower(), str(port), *segments] if port < 2**16 else None


def checked_base(address: str) -> str:
    """A partner's address without its last slash, or `ValueError`."""
    if (parts := _parts(address)) is None:
        raise ValueError("Write the address like https://connector.example.org/dsp, with no query.")
    if parts[0] == "http" and not _is_loopback(parts[1]):
        raise ValueError("Plain HTTP is for this machine only. Begin the address with https://.")
    return address.removesuffix("/")


def base_in(did: object) -> str:
    """The address in a DID document, or in one of its services. Raises `ValueError`."""
    services = did.get("service", [did]) if isinstance(did, dict) else None
    for type_, ending in _SERVICE_ENDINGS.items():
        for service in services if isinstance(services, list) else ():
            endpoint = service.get("serviceEndpoint") if isinstance(service, dict) else None
            if isinstance(endpoint, str) and service.get("type") == type_:
                return checked_base(endpoint.removesuffix("/").removesuffix(ending))
    raise ValueError(f"The DID document has no {' or '.join(_SERVICE_ENDINGS)} with an address. Give --url.")


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def is_under(base: str, address: str) -> bool:
    outer, inner = _parts(base), _parts(address)
    return outer is not None and inner is not None and inner[: len(outer)] == outer


def with_version_path(base: str, path: str) -> str:
    """Connectors give the path in their version document from their host, or from that document's root."""
    path = "/" + path.strip("/")
    from_host = urlsplit(base)._replace(path=path).geturl()
    return (from_host if is_under(base, from_host) else base + path).removesuffix("/")


def segment(identifier: str) -> str:
    """An identifier as one part of a path. It must not hold "..", which `is_identifier` sees to."""
    return quote(identifier, safe=":")


def is_identifier(text: object) -> bool:
    return (
        isinstance(text, str)
        and 0 < len(text) <= 200
        and text.isprintable()
        and not re.search(r"\s|\.\.|^\.$", text)
    )
