"""What would keep a session from being played as it is set up. Each function yields its problems."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from negotiation.domains import domain_for
from negotiation.domains.base import Domain, Feature, InvalidOffer
from negotiation.knowledge import EVERYTHING, Fact
from negotiation.specs import PartnerSpec, ScenarioSpec, SeatSetup
from negotiation.strategies import OUTSIDE, SCRIPT, Strategy, strategy_named


def partner_problems(scenario: ScenarioSpec, partner: PartnerSpec) -> Iterator[str]:
    domain = domain_for(scenario)
    if not strategy_named(partner.strategy).can_play(scenario, domain.features):
        yield _("%(partner)s cannot play this scenario. Choose another partner.") % {"partner": partner.name}
    yield from _own_problems(domain, partner)


def can_play(domain: Domain, strategy: Strategy, partner: PartnerSpec) -> bool:
    """For hundreds of pairs at once, so it looks nothing up."""
    return strategy.can_play(domain.scenario, domain.features) and not any(_own_problems(domain, partner))


def _own_problems(domain: Domain, partner: PartnerSpec) -> Iterator[str]:
    if partner.strategy == SCRIPT and not partner.offers:
        yield f"{partner.name} follows a script, which has no offers. Add some."
    if (partner.strategy == OUTSIDE) != (partner.agent is not None):
        yield f'{partner.name} needs both the strategy "{OUTSIDE}" and an agent, or neither.'
    for number, offer in enumerate(partner.offers, 1):
        try:
            domain.validate(offer)
        except InvalidOffer as error:
            yield f'Offer {number} of {partner.name} does not fit "{domain.scenario.title}". {error}'


def desk_problems(scenario: ScenarioSpec, seat: SeatSetup) -> Iterator[str]:
    if Feature.TABLE not in domain_for(scenario).features:
        hides = (seat.shown & seat.told_to_assistant) | {Fact.STEPS} != EVERYTHING
        if hides or seat.starting_draft == "empty":
            yield (
                f'"{scenario.title}" has an editor of its own, which starts at the best deal and shows its '
                "points. Choose that starting draft, and hide no points."
            )
    elif (
        seat.starting_draft == "best"
        and seat.person_knows is not None
        and Fact.VALUES not in seat.person_knows
    ):
        yield "A draft that starts at the best deal would give the options' values away. Start it empty."
