"""The scenarios, partners and playground budget that a new site starts with."""

from importlib.resources import files

from negotiation.actions.scenarios import bundle_scenario
from negotiation.models import Partner, Scenario
from negotiation.partners.catalogue import BUILT_IN
from negotiation.specs import ScenarioSpec
from parley.documents import parse, read_yaml
from parley.llm.models import Budget

PLAYGROUND_SCOPE = "playground"
PLAYGROUND_BUDGET = {"max_cost": 5, "max_tokens": 5_000_000}
DEFAULT_SCENARIO = "job-offer"
DEFAULT_PARTNER = "linear-talking"


def load_bundled() -> None:
    present = set(Scenario.objects.values_list("slug", flat=True))
    for file in (files("negotiation") / "bundled/scenarios").iterdir():
        slug = file.name.removesuffix(".yaml")
        if slug not in present:
            document = read_yaml(file.read_bytes(), file.name)
            summary = document.pop("summary")
            bundle_scenario(slug, summary, parse(ScenarioSpec, document, file.name))
    for strategy in BUILT_IN:
        for talks in (False, True) if strategy.needs else ():
            Partner.objects.get_or_create(
                bundled_as=strategy.name.lower() + ("-talking" if talks else ""),
                defaults={
                    "name": strategy.label + (" (talks)" if talks else ""),
                    "strategy": strategy.name,
                    "talks": talks,
                    "in_playground": True,
                },
            )
    Budget.objects.get_or_create(scope=PLAYGROUND_SCOPE, defaults=PLAYGROUND_BUDGET)
