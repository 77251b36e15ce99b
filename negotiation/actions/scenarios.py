"""Storing scenarios."""

from itertools import count

from django.utils.text import slugify

from negotiation.drawing import check_scenario
from negotiation.models import Scenario
from negotiation.specs import ScenarioSpec


def free_slug(title: str) -> str:
    stem = slugify(title)[:90] or "scenario"
    taken = set(Scenario.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if slug not in taken)


def create_scenario(spec: ScenarioSpec, owner_id: int | None, *, in_playground: bool) -> Scenario:
    """Add a scenario, never replacing one. Raises `DocumentError` if its domain cannot read it."""
    check_scenario(spec)
    return Scenario.objects.create(
        **Scenario.fields_from(spec),
        slug=free_slug(spec.title),
        owner_id=owner_id,
        in_playground=in_playground,
    )


def bundle_scenario(slug: str, summary: str, spec: ScenarioSpec) -> None:
    """Add a scenario that ships with Parley, unless it is there, edited or not."""
    fields = {**Scenario.fields_from(spec), "summary": summary, "in_playground": True, "is_bundled": True}
    Scenario.objects.get_or_create(slug=slug, defaults=fields)
