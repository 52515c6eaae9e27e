"""Summaries of the training rows that a model may keep, since none is one row's own value."""

import numpy as np

from .arrays import Array

#: A stored mean, be it of numbers or of labels, is of at least this many rows.
POOLED_ROWS = 3
#: The levels of ``pooled_percentiles``.
PERCENTILES = np.linspace(0, 1, 101)


def pooled_percentiles(values: Array) -> Array:
    """Return each column's percentiles, after putting the mean of a few neighbours for each value.

    Plain ones are values of the rows, and the last would be the most extreme row's.
    """
    ordered = np.sort(values, axis=0)
    n_pools = max(len(ordered) // POOLED_ROWS, min(len(ordered), 2))
    starts = np.arange(n_pools + 1) * len(ordered) // n_pools
    pools = np.searchsorted(starts, np.rint(PERCENTILES * (len(ordered) - 1)), "right") - 1
    # Dividing first cannot overflow, and clipping gives equal values back exactly.
    means = [
        np.clip((pool / len(pool)).sum(axis=0), pool[0], pool[-1])
        for pool in (ordered[starts[own] : starts[own + 1]] for own in pools)
    ]
    return np.array(means)
