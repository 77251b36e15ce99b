"""Tools that propose offers. A person loads one into the editor, and sends it or not."""

from random import Random
from typing import Any

from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, FiniteFloat, ValidationError

from negotiation.actions.layout import request_generated_offer, store_tool_data
from negotiation.domains.base import Outcome
from negotiation.knowledge import COMPARISON, PAYOFFS
from negotiation.points import POINTS_PER_UTILITY
from negotiation.specs import SeatSetup
from negotiation.tools.base import Tool
from parley.commands import Refused


class Band(BaseModel):
    low: FiniteFloat
    high: FiniteFloat


class OfferSource(Tool):
    pane = "lower"
    reveals = PAYOFFS | COMPARISON
    follows_moves = False

    def context(self) -> dict[str, Any]:
        suggestions = [
            {
                "offer": offer,
                "terms": self.viewpoint.describe(offer),
                "utility": self.viewpoint.utility(offer),
            }
            for offer in self.data.get("offers", [])
        ]
        return {"data": self.data, "suggestions": suggestions}

    def sample(self, low: float, high: float, count: int) -> list[Outcome]:
        seat = self.viewpoint.seat
        rng = Random(f"{seat.session.setup.seed}:{seat.role}:{self.name}:{self.data.get('revision', 0)}")
        return sorted(self.viewpoint.sample(low, high, count, rng), key=self.viewpoint.utility, reverse=True)


class UtilityBandSelector(OfferSource):
    name = "offer_selector"
    title = _("Find offers")
    template = "negotiation/tools/selector.html"

    def context(self) -> dict[str, Any]:
        best, number = self.viewpoint.utility_range[1], self.viewpoint.scale.number
        band = self.data.get("band") or [(self.viewpoint.role.reserved_value + best) / 2, best]
        return {**super().context(), "low": number(band[0]), "high": number(band[1])}

    def act(self, values: dict[str, str]) -> None:
        try:
            band = Band.model_validate(values)
        except ValidationError:
            raise Refused("invalid", str(_("Enter two numbers of points."))) from None
        low, high = sorted((band.low / POINTS_PER_UTILITY, band.high / POINTS_PER_UTILITY))
        store_tool_data(
            self.viewpoint.seat, self.name, {"band": [low, high], "offers": self.sample(low, high, 6)}
        )


class RandomOfferGenerator(OfferSource):
    name = "random_offer"
    title = _("Random offer")
    template = "negotiation/tools/random_offer.html"

    def act(self, values: dict[str, str]) -> None:
        offers = self.sample(self.viewpoint.role.reserved_value, self.viewpoint.utility_range[1], 1)
        store_tool_data(self.viewpoint.seat, self.name, {"offers": offers})


class LLMOfferGenerator(OfferSource):
    name = "llm_offer"
    title = _("AI offer")
    template = "negotiation/tools/llm_offer.html"

    @classmethod
    def suits(cls, setup: SeatSetup) -> bool:
        return setup.generator is not None

    def act(self, values: dict[str, str]) -> None:
        request_generated_offer(self.viewpoint.seat, self.name)
