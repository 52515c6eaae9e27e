"""Learning from incomplete labels where to cut scores into 0 and 1."""

import numpy as np

from .labels import KnownLabels
from .types import Array


def learned_threshold(held_out: Array, known: KnownLabels) -> float:
    """Return the threshold at which held-out scores do best, for any shape of cells.

    Best is by micro-F1 on the known cells, or by the Lee-Liu criterion if negatives are scarce.
    """
    has_negatives = not known.has_scarce_negatives
    counted = ~known.unknown if has_negatives else np.ones(known.shape, dtype=bool)
    scores, relevant = held_out[counted], known.relevant[counted]
    order = np.argsort(-scores)
    scores = scores[order]
    # Only between scores that differ by more than rounding can a cut be repeated on new rows.
    ends = np.flatnonzero(scores[:-1] - scores[1:] > 1e-9)
    if not len(ends) or not relevant.any():
        return 0.5
    hits, taken = np.cumsum(relevant[order])[ends], ends + 1
    merit = hits / (taken + relevant.sum()) if has_negatives else hits**2 / taken
    best = ends[merit.argmax()]
    return float(scores[best] + scores[best + 1]) / 2
