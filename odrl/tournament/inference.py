"""Intervals and tests, with the scenario as the unit."""

from itertools import product
from typing import Any

import numpy as np

SAMPLES = 20_000
_BATCH = 1_000


def sign_flip_p(differences: Any, samples: int = SAMPLES) -> float:
    """The two-sided p-value of a paired sign-flip test on the mean. Exact where that takes fewer flips."""
    values = np.asarray(differences, dtype=float)
    observed = abs(values.sum()) - 1e-9
    if 2 ** len(values) <= samples:
        every = np.array(list(product((-1, 1), repeat=len(values))))
        return float(np.mean(np.abs(every @ values) >= observed))
    rng = np.random.default_rng(0)
    extreme = 0
    for start in range(0, samples, _BATCH):
        signs = rng.choice((-1.0, 1.0), (min(_BATCH, samples - start), len(values)))
        extreme += int(np.sum(np.abs(signs @ values) >= observed))
    return (extreme + 1) / (samples + 1)
