"""The studies that a new site starts with."""

import logging
from importlib.resources import files
from importlib.resources.abc import Traversable

from parley.documents import DocumentError
from studies.actions.copying import import_study
from studies.actions.publishing import Unfit, publish
from studies.models import Study

logger = logging.getLogger(__name__)

# Each is a file in bundled/, and the slug of a study that is published at once and needs no key.
BUNDLED = ["demo", "mediated-room"]


def bundled_file(slug: str) -> bytes:
    return (files("studies") / f"bundled/{slug}.yaml").read_bytes()


def examples() -> dict[str, Traversable]:
    """The studies that `parley study load --example` adds, by slug."""
    folder = sorted((files("studies") / "bundled/examples").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".yaml"): file for file in folder}


def load_bundled() -> None:
    for slug in BUNDLED:
        if not Study.objects.filter(slug=slug).exists():
            try:
                publish(import_study(bundled_file(slug), f"{slug}.yaml", None), None)
            except (Unfit, DocumentError) as error:
                # A site's own choice of tools or partners must not stop it from migrating.
                logger.warning('The bundled study "%s" is not published. %s', slug, error)
