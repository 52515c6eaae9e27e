"""What several methods learn from incomplete labels: their correlations, and a threshold."""

import numpy as np
from scipy import sparse

from .arrays import Array
from .labels import KnownLabels


def label_correlation(relevant: Array, smoothing: float) -> Array:
    """Return the smoothed share of rows with label a that also have label b, at (a, b)."""
    labels = sparse.csr_matrix(relevant, dtype=float)
    together = (labels.T @ labels).toarray()
    return (together + smoothing) / (together.diagonal()[:, None] + 2 * smoothing)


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
