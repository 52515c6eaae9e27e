"""Measures at k that count a rare label for more, since it is more often left unrecorded."""

import numpy as np
import pandas as pd

from .._core.arrays import Array, MatrixLike
from .._core.parameters import POSITIVE, integer
from .._labels.names import in_order_of
from ._inputs import LabelNames, align_tags, read_positives
from ._row_ranks import Ranking


def inverse_propensities(
    y_train: MatrixLike, *, a: float = 0.55, b: float = 1.5, label_names: LabelNames = None
) -> Array:
    """Return Jain's weight for each label: one over its supposed chance of being recorded.

    The weight is ``1 + (log(n_rows) - 1) * ((b + 1) / (count + b)) ** a``. This is the field's
    convention for comparing results, not an estimate of what your data lacks.

    Parameters
    ----------
    y_train : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        The 0/1 training labels, of at least three rows. NaN counts as 0.
    a : float, default=0.55
        How fast the weight falls as a label gets commoner.
    b : float, default=1.5
        What is added to each label's count.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has. By default the tags
        found, sorted.

    Returns
    -------
    ndarray of shape (n_labels,)
        Weights above 1, highest for the rarest labels.

    See Also
    --------
    propensity_scored_precision_at_k : A measure that takes these weights.

    References
    ----------
    Jain, Prabhu and Varma (2016). Extreme multi-label loss functions for recommendation, tagging,
    ranking and other missing label applications. KDD.
    """
    POSITIVE.check("a", a)
    POSITIVE.check("b", b)
    (y_train,), _ = align_tags(label_names, y_train=y_train)
    relevant = read_positives(y_train)
    if relevant.shape[0] < 3:
        raise ValueError("y_train has under three rows, too few for weights. Pass all of them.")
    counts = np.asarray(relevant.sum(axis=0)).ravel()
    return 1 + (np.log(relevant.shape[0]) - 1) * ((b + 1) / (counts + b)) ** a


def propensity_scored_precision_at_k(
    y_true: MatrixLike,
    y_score: MatrixLike,
    k: int = 5,
    *,
    label_weights: MatrixLike,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return PSP@k: the weight of the hits among each row's ``k`` best, over the most possible.

    Both are summed over all rows before dividing, as in napkinXC. Tied labels share their places.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    k : int, default=5
        The number of labels to take from each row.
    label_weights : array-like of shape (n_labels,)
        What each label is worth: :func:`inverse_propensities` of the training labels.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    precision_at_k : Count all labels alike.

    References
    ----------
    Jain, Prabhu and Varma (2016). Extreme multi-label loss functions for recommendation, tagging,
    ranking and other missing label applications. KDD.
    """
    integer(1).check("k", k)
    ranking = Ranking(y_true, y_score, sample_weight=sample_weight, label_names=label_names)
    is_taken = np.arange(ranking.n_labels) < k
    gains, best = _gains_and_best(ranking, is_taken, label_weights)
    return float(gains.sum() / best.sum())


def propensity_scored_ndcg_at_k(
    y_true: MatrixLike,
    y_score: MatrixLike,
    k: int = 5,
    *,
    label_weights: MatrixLike,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return PSnDCG@k: nDCG at ``k`` with weighted hits, over the most possible.

    Both are summed over all rows before dividing. Tied labels share their places.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    k : int, default=5
        The number of labels to take from each row.
    label_weights : array-like of shape (n_labels,)
        What each label is worth: :func:`inverse_propensities` of the training labels.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    ndcg_score : Count all labels alike.

    References
    ----------
    Jain, Prabhu and Varma (2016). Extreme multi-label loss functions for recommendation, tagging,
    ranking and other missing label applications. KDD.
    """
    integer(1).check("k", k)
    ranking = Ranking(y_true, y_score, sample_weight=sample_weight, label_names=label_names)
    discounts, ideal = ranking.discounts(k)
    gains, best = _gains_and_best(ranking, discounts, label_weights)
    return float((gains / ideal).sum() / (best / ideal).sum())


def _gains_and_best(
    ranking: Ranking, worth_of_rank: Array, label_weights: MatrixLike
) -> tuple[Array, Array]:
    if isinstance(label_weights, pd.Series):
        as_row = label_weights.to_frame().T
        label_weights = in_order_of(ranking.names, as_row, "label_weights", "y_true").iloc[0]
    weights = np.asarray(label_weights, dtype=float)
    if weights.shape != (ranking.n_labels,) or not (np.isfinite(weights) & (weights > 0)).all():
        raise ValueError(
            f"label_weights must have a finite weight above 0 for each of {ranking.n_labels} "
            "labels. Pass inverse_propensities(y_train)."
        )
    if not ranking.n_relevant @ ranking.row_weights:
        raise ValueError("No row that counts has a relevant label, so there is nothing to rank.")
    gains, best = ranking.weighted_gains(worth_of_rank, weights)
    return gains * ranking.row_weights, best * ranking.row_weights
