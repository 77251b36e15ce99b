"""Reading a catalogue, which may hold further catalogues or say where they are."""

from collections.abc import Iterator

from odrl.policies.model import Document


def dataset_in(catalogue: Document, uid: str) -> Document | None:
    """With the catalogue's context."""
    listed = (dataset for each in _with_nested(catalogue) for dataset in _parts(each, "dataset"))
    found = next((dataset for dataset in listed if dataset.get("@id") == uid), None)
    return found and {"@context": catalogue.get("@context"), **found}


def links_in(catalogue: Document) -> list[str]:
    """The addresses that serve its nested catalogues. A distribution holds its service, or names it."""
    catalogues = list(_with_nested(catalogue))
    services = {
        str(service.get("@id")): service for each in catalogues for service in _parts(each, "service")
    }
    named = (part.get("accessService") for each in catalogues[1:] for part in _parts(each, "distribution"))
    found = (service if isinstance(service, dict) else services.get(str(service), {}) for service in named)
    return [url.removesuffix("/") for each in found if isinstance(url := each.get("endpointURL"), str)]


def _with_nested(catalogue: Document) -> Iterator[Document]:
    yield catalogue
    for nested in _parts(catalogue, "catalog"):
        yield from _with_nested(nested)


def _parts(node: Document, key: str) -> list[Document]:
    parts = node.get(key)
    return [part for part in (parts if isinstance(parts, list) else [parts]) if isinstance(part, dict)]
