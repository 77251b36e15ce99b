import functools

from django.conf import settings
from django.utils.module_loading import import_string

from negotiation.domains.base import Domain
from negotiation.specs import ScenarioSpec
from parley.documents import DocumentError


def domain_for(scenario: ScenarioSpec) -> Domain:
    """The scenario's domain, which threads and sessions share: it must not change once it is built."""
    return _build(scenario.model_dump_json(exclude={"pool_table"}))


@functools.lru_cache(maxsize=128)
def _build(document: str) -> Domain:
    return build_domain(ScenarioSpec.model_validate_json(document))


def build_domain(scenario: ScenarioSpec) -> Domain:
    if scenario.domain not in settings.PARLEY_DOMAINS:
        known = ", ".join(settings.PARLEY_DOMAINS)
        raise DocumentError(f'{scenario.title}: "{scenario.domain}" is not a domain. Use one of: {known}.')
    return import_string(settings.PARLEY_DOMAINS[scenario.domain])(scenario)
