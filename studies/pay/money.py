"""Amounts are whole cents (or pence) everywhere, and become text only here."""

from decimal import Decimal

from django.db import models
from django.utils.translation import gettext as _

from parley.languages import with_local_separators


class Currency(models.TextChoices):
    GBP = "GBP", "Pounds (GBP)"
    USD = "USD", "US dollars (USD)"


SYMBOLS: dict[str, str] = {Currency.GBP: "£", Currency.USD: "$"}


def in_major_units(cents: int) -> str:
    """As Prolific reads a bonus: 30 cents is "0.30", while "30" would be thirty pounds."""
    return f"{Decimal(cents) / 100:.2f}"


def as_money(cents: int, currency: str) -> str:
    if currency not in SYMBOLS:
        return _("%(cents)d pence or cents") % {"cents": cents}
    return SYMBOLS[currency] + with_local_separators(f"{Decimal(cents) / 100:,.2f}")


def with_currency(cents: int, currency: str) -> str:
    return f"{as_money(cents, currency)} {currency}".rstrip()
