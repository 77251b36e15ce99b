"""People see a utility of 0.625 as 62.5 points. Records keep the utility."""

import math
from dataclasses import dataclass

from django.utils.translation import gettext as _

from parley.languages import separators, with_local_separators

__all__ = ["points"]

POINTS_PER_UTILITY = 100
CURRENCY_SIGNS = "$€£¥₹₩₪₺"


def points(utility: float) -> str:
    return Scale().figure(utility)


@dataclass(frozen=True)
class Scale:
    """How a scenario's points are written. points.js does the same."""

    # Points that a researcher typed are shown to a hundredth, with commas between thousands.
    is_native: bool = False
    # Such as "$". Points have none.
    unit: str = ""

    @property
    def decimals(self) -> int:
        return 2 if self.is_native else 1

    def number(self, utility: float) -> float:
        """A half rounds away from zero, whatever a sum's last bits are."""
        parts = 10**self.decimals
        rounded = math.floor(abs(utility) * POINTS_PER_UTILITY * parts + 0.5 + 1e-6)
        return (rounded if utility > 0 else -rounded) / parts

    def figure(self, utility: float) -> str:
        number = self.number(utility)
        if self.is_native:
            return amount(number, self.unit)
        return with_local_separators(f"{number:.1f}".removesuffix(".0"))

    def words(self, utility: float) -> str:
        figure = self.figure(utility)
        if self.unit:
            return figure
        return _("1 point") if figure == "1" else _("%(points)s points") % {"points": figure}


def amount(number: float, unit: str = "") -> str:
    """Such as −6,000, $1,250.50 or 12 days. With a decimal comma, a currency's sign follows too."""
    digits = f"{abs(number):,.15g}"
    is_currency = len(unit) == 1 and unit in CURRENCY_SIGNS
    if is_currency and round(number, 2) == number != round(number):
        digits = f"{abs(number):,.2f}"
    sign, digits = "−" if number < 0 else "", with_local_separators(digits)
    is_in_front = is_currency and separators()[1] == "."
    return f"{sign}{unit}{digits}" if is_in_front else f"{sign}{digits} {unit}".strip().replace(" %", "%")
