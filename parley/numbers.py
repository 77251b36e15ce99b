"""Numbers as people type them."""

import re
import unicodedata

from django.utils.translation import gettext as _

from parley.languages import separators, with_english_separators

PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
# "1,250" and "1.250" are each over a thousand in one country, and under two in another.
AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def read_number(text: str) -> float:
    """With a decimal point or comma. Raises `ValueError`, whose text says what to write instead."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if AMBIGUOUS.fullmatch(text):
        spellings = {"whole": re.sub("[.,]", "", text), "decimal": f"{text}0"}
        raise ValueError(_("That can be read in two ways. Write %(whole)s, or else %(decimal)s.") % spellings)
    if not PLAIN.fullmatch(text):
        raise ValueError(_("Write one number, like 1000 or 2.5, with no unit and no separator of thousands."))
    return float(text.replace(",", "."))


def read_amount(text: str, unit: str = "") -> float:
    """Like `read_number`, for sums that may have their unit and commas between thousands, as in $1,250.50."""
    text = text.replace(unit, "", 1).strip().replace("−", "-")
    if separators()[1] == "," and AMBIGUOUS.fullmatch(text) and "," in text:
        return float(text.replace(",", "."))
    text = with_english_separators(text)
    return read_number(text.replace(",", "") if GROUPED.fullmatch(text) else text)
