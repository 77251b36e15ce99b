"""New studies: from the starter steps, from a file, or from another study."""

from importlib.resources import files
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction

from parley.documents import DocumentError
from studies.design.document import Design
from studies.drafts.files import Running, read_study, running_of
from studies.drafts.freezing import freeze
from studies.drafts.thawing import thaw, thaw_steps
from studies.models import Study
from studies.models.study import new_seed


def add_starter_steps(study: Study) -> None:
    design, _ = read_study((files("studies") / "bundled/starter.yaml").read_bytes(), "starter.yaml")
    thaw_steps(study, design.steps, None)


def import_study(content: bytes, name: str, owner: User | None) -> Study:
    """Add a draft, never replacing a study. Raises `DocumentError`, and then stores nothing."""
    design, running = read_study(content, name)
    try:
        return _create(design, running, owner)
    except DocumentError as error:
        raise DocumentError(f"{name}: {error}") from None


def clone_study(study: Study, owner: User) -> Study:
    """A draft like this one's, with a seed of its own and no participants."""
    design = freeze(study)
    rules = design.rules.model_copy(update={"seed": new_seed()})
    copy = design.model_copy(update={"title": f"{design.title[:193]} (copy)", "rules": rules})
    return _create(copy, running_of(study), owner)


@transaction.atomic
def _create(design: Design, running: Running, owner: User | None) -> Study:
    study = Study(owner=owner, **running.model_dump() | {"slug": _free_slug(running.slug)})
    thaw(design, study, owner)
    return study


def _free_slug(wanted: str) -> str:
    taken = set(Study.objects.values_list("slug", flat=True))
    slugs = (wanted if number == 1 else f"{wanted[:54]}-{number}" for number in count(1))
    return next(slug for slug in slugs if slug not in taken)
