"""The ODRL scenarios and the partner that a new site starts with."""

from negotiation.actions.scenarios import bundle_scenario
from negotiation.models import Partner, Scenario
from odrl.desk.partner import BAMBON
from odrl.desk.scenarios import scenario_spec
from odrl.scenarios import bundled_scenarios, load_scenario


def load_bundled() -> None:
    present = set(Scenario.objects.values_list("slug", flat=True))
    for slug, folder in bundled_scenarios().items():
        if slug not in present:
            scenario = load_scenario(folder)
            summary = f"{scenario.meta['sector']}: agree on a data contract (ODRL) within your hard limits."
            bundle_scenario(slug, summary, scenario_spec(scenario))
    for slug, name, talks in (("bambon", "Bambon", False), ("bambon-talking", "Bambon (talks)", True)):
        defaults = {"name": name, "strategy": BAMBON.name, "talks": talks, "in_playground": True}
        Partner.objects.get_or_create(bundled_as=slug, defaults=defaults)
