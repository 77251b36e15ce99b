"""Makes NegMAS remember its look-ups, in the process that plays the encounters and nowhere else.

In a large space, its strategies spend most of their time finding the same thousand outcomes in the table
of its inverter. A look-up is a pure function of that table, so remembering it changes no move.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from negmas.preferences.inv_ufun.bids import BIDSInverseUtilityFunction

from odrl.outcomes.space import Outcome


@contextmanager
def lookups_remembered() -> Iterator[None]:
    plain = BIDSInverseUtilityFunction._lookup

    def lookup(inverter: Any, index: int) -> Outcome:
        if not hasattr(inverter, "_found"):
            values = tuple(column.tobytes() for column in inverter._nc_list)
            inverter._found = _memory_of(inverter._n_pts, values, repr(inverter._val_list))
        if index not in inverter._found:
            inverter._found[index] = plain(inverter, index)
        return inverter._found[index]

    BIDSInverseUtilityFunction._lookup = lookup
    try:
        yield
    finally:
        BIDSInverseUtilityFunction._lookup = plain


@lru_cache(maxsize=8)
def _memory_of(*table: object) -> dict[int, Outcome]:
    return {}
