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
    n_pools = len(values) // POOLED_ROWS
    if not n_pools:
        return np.zeros((len(PERCENTILES), *values.shape[1:]))
    ordered, starts = np.sort(values, axis=0), np.arange(n_pools + 1) * len(values) // n_pools
    pools = np.searchsorted(starts, np.rint(PERCENTILES * (len(values) - 1)), "right") - 1
    return np.array([_rough_mean(ordered[starts[own] : starts[own + 1]]) for own in pools])


def _rough_mean(ordered: Array) -> Array:
    """Round to about the values' own spread. The exact mean of 0, 0 and x would give x away."""
    # Dividing first cannot overflow, and clipping gives equal values back exactly.
    mean, half_spread = (ordered / len(ordered)).sum(axis=0), ordered[-1] / 2 - ordered[0] / 2
    step = np.ldexp(1.0, np.frexp(half_spread)[1] - 2)
    with np.errstate(over="ignore"):
        rough = np.where(half_spread > 0, np.rint(mean / step) * step, mean)
    return np.clip(rough, ordered[0], ordered[-1])
