"""How much better one tagger is than another on the same rows."""

import numpy as np
import pandas as pd

from .._core.arrays import Array, Matrix, Seed, Sparse

_MEASURES = ["precision", "recall", "f1"]
_N_HALVES = 4000
_TAIL = 0.025


def paired_difference(
    truth: Matrix, new: Matrix, old: Matrix, weights: Array, groups: Array | None, seed: Seed
) -> pd.DataFrame:
    """Return new minus old for each measure: ``difference``, and its 95% ``low`` and ``high``.

    The arguments are as for ``measure_quality``. The interval is that of the differences in random
    halves of the rows or groups (Hartigan's subsamples). Where few rows tell the taggers apart, it
    is as careful as a sign test, while a bootstrap would take four such rows for proof.
    """
    truth, new, old = (Sparse(tags, dtype=float) for tags in (truth, new, old))
    kinds = (truth, new, truth.multiply(new), old, truth.multiply(old))
    counts = np.column_stack([np.ravel(cells.sum(axis=1)) * weights for cells in kinds])
    if groups is not None:
        counts = np.column_stack([np.bincount(groups, column) for column in counts.T])
    # Units with the same counts are drawn together, so a large file takes no longer.
    distinct, repeats = np.unique(counts, axis=0, return_counts=True)
    rng = np.random.default_rng(seed)
    halves = np.array([rng.binomial(repeats, 0.5) @ distinct for _ in range(_N_HALVES)])
    differences, difference = _differences(halves), _differences(counts.sum(axis=0))
    # A half in which a measure is undefined rules nothing out.
    low = np.quantile(np.nan_to_num(differences, nan=-1), _TAIL, axis=1, method="lower")
    high = np.quantile(np.nan_to_num(differences, nan=1), 1 - _TAIL, axis=1, method="higher")
    # Rows that all agree do not prove the taggers equal: this share of others may yet differ.
    unnoticed, may_be_equal = 1 - _TAIL ** (1 / len(counts)), (low <= 0) & (high >= 0)
    low = np.where(may_be_equal, np.minimum(low, -unnoticed), low)
    high = np.where(may_be_equal, np.maximum(high, unnoticed), high)
    table = pd.DataFrame({"difference": difference, "low": low, "high": high}, _MEASURES)
    return table.mask(table["difference"].isna(), axis=0)


def _differences(sums: Array) -> Array:
    relevant, new_given, new_hits, old_given, old_hits = sums.T
    change = _measures(relevant, new_given, new_hits) - _measures(relevant, old_given, old_hits)
    # Equal figures must not differ by the rounding of weighted sums.
    return change.round(12)


def _measures(relevant: Array, given: Array, hits: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.array([hits / given, hits / relevant, 2 * hits / (given + relevant)])
