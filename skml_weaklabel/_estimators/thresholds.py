"""The search for a threshold on scores, judged by known labels or by a count of predictions."""

from collections.abc import Callable

import numpy as np

from .._core.arrays import Array
from .._labels.known import Labels

# Only between scores that differ by more than rounding can a cut be repeated on new rows.
_ROUNDING = 1e-9
# A gap of so many standard errors between two mean scores is no chance.
_CLEAR_GAP = 3
#: Once so many recorded labels have been held out, further folds are not worth their time.
ENOUGH_POSITIVES = 500


def lacks_fair_negatives(held_out: Array, known: Labels) -> bool:
    """Tell whether F1 on the known cells would mislead, as they are no fair sample of all cells.

    That is so if negatives are scarce, or if the known cells score unlike the unknown ones, as when
    people recorded positives more readily than negatives.
    """
    if known.has_scarce_negatives():
        return True
    parts = held_out[known.unknown], held_out[~known.unknown]
    if min(map(len, parts)) < 2:
        return False
    error = held_out.std() * np.sqrt(sum(1 / len(part) for part in parts))
    return bool(abs(parts[0].mean() - parts[1].mean()) > _CLEAR_GAP * error + _ROUNDING)


def learned_threshold(
    held_out: Array,
    known: Labels,
    criterion: str | None = None,
    fallback: float = 0.5,
    row_weights: Array | None = None,
) -> float:
    """Return the threshold at which held-out scores do best.

    The criterion is "f1" on the known cells, or "lee_liu" with unknown taken as irrelevant. By
    default it is F1 if that is fair. Scores that offer no cut give ``fallback``.
    """
    by_f1 = criterion == "f1" if criterion else not lacks_fair_negatives(held_out, known)
    counted = ~known.unknown if by_f1 else np.ones(known.shape, dtype=bool)
    weights = np.ones(known.shape)
    if row_weights is not None:
        weights = (weights.T * row_weights).T
    counted &= weights > 0
    weights, relevant = weights[counted], (weights * known.relevant)[counted]

    def merit(order: Array, taken: Array) -> Array:
        hits, predicted = (np.cumsum(cells[order])[taken - 1] for cells in (relevant, weights))
        return hits / (predicted + relevant.sum()) if by_f1 else hits**2 / predicted

    gap = _best_gap(held_out[counted], merit, _ROUNDING) if relevant.any() else None
    return fallback if gap is None else sum(gap) / 2


def threshold_for_count(scores: Array, wanted: float) -> float:
    """Return the threshold that the number of flat ``scores`` nearest to ``wanted`` exceed."""
    # The two ends make it possible to take no score, or all of them.
    padded = np.concatenate([[np.inf], scores, [-np.inf]])
    gap = _best_gap(padded, lambda _, taken: -np.abs(taken - 1 - wanted), 0)
    return np.inf if gap is None else gap[1]


def _best_gap(
    scores: Array, merit: Callable[[Array, Array], Array], narrowest: float
) -> tuple[float, float] | None:
    """Return the scores just above and below the best cut; of equal cuts, the highest.

    ``merit`` gets the cells' order from the top, and how many of them each possible cut takes.
    """
    order = np.argsort(-scores)
    falling = scores[order]
    taken = np.flatnonzero(falling[:-1] > falling[1:] + narrowest) + 1
    if not len(taken):
        return None
    best = taken[merit(order, taken).argmax()]
    return float(falling[best - 1]), float(falling[best])
