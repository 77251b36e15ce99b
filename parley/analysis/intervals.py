"""Confidence intervals, and how a p-value is written."""

import math
import statistics
from collections.abc import Iterable

CONFIDENCE = 0.95


def margin(values: Iterable[float]) -> float:
    """Half the width of the t interval of the mean. NaN is left out, and fewer than two values give NaN."""
    # SciPy takes a second to import, and the admin imports this module at every start.
    from scipy.special import stdtrit

    known = [float(value) for value in values if not math.isnan(value)]
    if len(known) < 2:
        return math.nan
    error = statistics.stdev(known) / math.sqrt(len(known))
    return float(stdtrit(len(known) - 1, (1 + CONFIDENCE) / 2)) * error


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
