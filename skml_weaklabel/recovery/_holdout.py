"""A learned cut for methods that score only the rows they were given."""

from collections.abc import Callable

import numpy as np
from sklearn.utils import check_random_state

from .._core.arrays import Array, Seed
from .._core.notices import warn
from .._estimators.thresholds import lacks_fair_negatives, learned_threshold
from .._labels.known import Labels

_HELD_OUT_SHARE = 0.2


def above_learned_cut(
    scores: Array, solve: Callable[[Labels], Array], known: Labels, random_state: Seed
) -> Array:
    """Return the cells to recover, after a trial of ``solve`` with a fifth of the cells hidden.

    Fewer labels mean lower scores, so what carries over is the share of cells above the cut.
    """
    if not known.unknown.any():
        return known.relevant
    # A stream of its own: hide_labels, given the same seed, would draw these very cells.
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31))
    is_held = rng.random(known.shape) < _HELD_OUT_SHARE
    # The held cells, as if they were the rows of one label.
    trial = solve(known.without(is_held))[is_held, None]
    held = Labels.from_masks(known.relevant[is_held, None], known.irrelevant[is_held, None])
    like_the_unknown = held.unknown if lacks_fair_negatives(trial, held) else ~held.unknown
    if not (held.relevant.any() and like_the_unknown.any()):
        warn("There are too few labels to learn a cut from, so none was added. Give a threshold.")
        return known.relevant
    share = np.mean(trial[like_the_unknown] > learned_threshold(trial, held))
    return (scores > np.quantile(scores[known.unknown], 1 - share)) & known.relevant.any(axis=0)
