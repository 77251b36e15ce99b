"""The ODRL scenarios and the partner that a new site starts with."""

from functools import cache

from negotiation.actions.scenarios import bundle_scenario
from negotiation.models import Partner, Scenario
from negotiation.specs import ScenarioSpec
from odrl.desk.partner import BAMBON
from odrl.desk.scenarios import scenario_spec
from odrl.scenarios import bundled_scenarios, load_scenario


@cache
def _bundled(slug: str) -> tuple[str, ScenarioSpec]:
    scenario = load_scenario(bundled_scenarios()[slug])
    summary = f"{scenario.meta['sector']}: agree on a data contract (ODRL) within your hard limits."
    return summary, scenario_spec(scenario)


def load_bundled() -> None:
    present = set(Scenario.objects.values_list("slug", flat=True))
    for slug in bundled_scenarios():
        if slug not in present:
            bundle_scenario(slug, *_bundled(slug))
    for slug, name, talks in (("bambon", "Bambon", False), ("bambon-talking", "Bambon (talks)", True)):
        defaults = {"name": name, "strategy": BAMBON.name, "talks": talks, "in_playground": True}
        Partner.objects.get_or_create(bundled_as=slug, defaults=defaults)
