"""Measures of how each label's rows are ranked."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._core.arrays import Array, MatrixLike
from .._core.notices import UndefinedMetricWarning, warn
from .._core.parallel import row_blocks
from .._core.parameters import NONE, one_of
from ._inputs import is_foreign, read_scores, read_truth, undefined_in
from ._sparse import label_columns, sparse_ranking

_AVERAGES = NONE | one_of("micro", "macro")


def roc_auc_score(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    average: str | None = "macro",
    convention: str | None = None,
) -> Any:
    """Return the area under the ROC curve of the known cells.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        0/1 truth. NaN is unknown and is left out.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    average : {"macro", "micro"} or None, default="macro"
        Average the labels, pool all cells, or return each label's value. A label with one class
        has none: it is left out of the average, or is NaN, with a warning.
    convention : {"sklearn", "mulan", "meka"}, optional
        Mulan's and MEKA's agree where every label has both classes, and raise elsewhere.

    Returns
    -------
    float or ndarray of shape (n_labels,)
        From 0 to 1; higher is better, and 0.5 is chance.
    """
    if convention == "meka" and average == "micro":
        raise undefined_in(convention, "Micro AUC")

    def area(truth: Array, scores: Array, n_omitted: int) -> float:
        positives, negatives = np.sort(scores[truth]), np.sort(scores[~truth])
        if pairs := len(positives) * (len(negatives) + n_omitted):
            below = negatives.searchsorted(positives, "left") + n_omitted * (positives > 0)
            not_above = negatives.searchsorted(positives, "right") + n_omitted
            return float((below + not_above).sum(dtype=float) / (2 * pairs))
        if is_foreign(convention):
            raise undefined_in(convention, "The AUC of a label with one class")
        return np.nan

    return _averaged(area, "AUC", y_true, y_score, average, convention)


def average_precision_score(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    average: str | None = "macro",
    convention: str | None = None,
) -> Any:
    """Return the mean average precision per label (MAP), on the known cells.

    A label with no positive counts as 0 with a warning, as in scikit-learn.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        0/1 truth. NaN is unknown and is left out.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    average : {"macro", "micro"} or None, default="macro"
        Average the labels, pool all cells, or return each label's value. A label with no known cell
        is left out of the average, or is NaN, with a warning.
    convention : {"sklearn", "mulan", "meka"}, optional
        Mulan's skips a label with no positive, ranks tied rows in their order, and has no micro
        average. MEKA's is refused.

    Returns
    -------
    float or ndarray of shape (n_labels,)
        From 0 to 1; higher is better.

    See Also
    --------
    ranking_average_precision : Rank each row's labels instead.
    """
    if convention == "meka" or (convention == "mulan" and average == "micro"):
        raise undefined_in(convention, f"Average precision per label with average={average!r}")
    without_positives = []

    def precision(truth: Array, scores: Array, n_omitted: int) -> float:
        if not truth.any():
            if convention == "mulan" or not len(truth) + n_omitted:
                return np.nan
            without_positives.append(True)
            return 0.0
        if convention == "mulan":
            ranks = np.flatnonzero(truth[np.argsort(-scores, kind="stable")]) + 1
            return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))
        positives = np.sort(scores[truth])
        hits = len(positives) - positives.searchsorted(positives)
        taken = len(scores) - np.sort(scores).searchsorted(positives)
        return float(np.mean(hits / (taken + n_omitted * (positives == 0))))

    result = _averaged(precision, "Average precision", y_true, y_score, average, convention)
    if without_positives:
        warn(
            f"Average precision is 0 for {len(without_positives)} label(s) with no positive.",
            UndefinedMetricWarning,
        )
    return result


def _known_columns(
    relevant: Array, scores: Array, known: Array, pooled: bool
) -> Iterator[tuple[Array, Array, int]]:
    """Yield the truth and scores of each label's known cells, of which none is omitted."""
    if pooled:
        yield relevant[known], scores[known], 0
        return
    # Columns are far quicker to read once a few at a time are copied into rows.
    for labels in row_blocks(scores.shape[1], 32):
        block = (matrix[:, labels].copy().T.copy() for matrix in (relevant, scores, known))
        for truth, values, is_known in zip(*block, strict=True):
            yield truth[is_known], values[is_known], 0


def _averaged(
    measure: Callable[[Array, Array, int], float],
    name: str,
    y_true: MatrixLike,
    y_score: MatrixLike,
    average: str | None,
    convention: str | None,
) -> Any:
    _AVERAGES.check("average", average)
    stored = None if is_foreign(convention) else sparse_ranking(y_true, y_score)
    if stored is None:
        truth = read_truth(y_true, convention)
        relevant, scores = truth.relevant, read_scores(y_score, truth)
        columns = _known_columns(relevant, scores, ~truth.unknown, average == "micro")
    else:
        relevant, scores = stored
        columns = label_columns(relevant, scores, average == "micro")
    values = np.array([measure(*column) for column in columns])
    undefined = np.isnan(values)
    if undefined.all() or not relevant.sum():
        raise ValueError(
            f"{name} is undefined for every label: y_true lacks known positives or negatives."
        )
    if undefined.any():
        warn(
            f"{name} is undefined for {undefined.sum()} label(s) whose known cells lack a class; "
            "they are left out.",
            UndefinedMetricWarning,
        )
    return values if average is None else float(values[~undefined].mean())
