"""Measures of how each label's rows are ranked."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import metrics

from .._core.arrays import Array, MatrixLike
from .._core.notices import UndefinedMetricWarning, warn
from .._core.parameters import NONE, one_of
from ._inputs import is_foreign, read_scores, read_truth, undefined_in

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
        Finite scores, higher for more relevant.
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

    def area(truth: Array, scores: Array) -> float:
        if truth.any() and not truth.all():
            return metrics.roc_auc_score(truth, scores)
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
        Finite scores, higher for more relevant.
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

    def precision(truth: Array, scores: Array) -> float:
        if not truth.any():
            if convention == "mulan" or not len(truth):
                return np.nan
            without_positives.append(truth)
            return 0.0
        if convention == "mulan":
            ranks = np.flatnonzero(truth[np.argsort(-scores, kind="stable")]) + 1
            return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))
        return metrics.average_precision_score(truth, scores)

    result = _averaged(precision, "Average precision", y_true, y_score, average, convention)
    if without_positives:
        warn(
            f"Average precision is 0 for {len(without_positives)} label(s) with no positive.",
            UndefinedMetricWarning,
        )
    return result


def _averaged(
    measure: Callable[[Array, Array], float],
    name: str,
    y_true: MatrixLike,
    y_score: MatrixLike,
    average: str | None,
    convention: str | None,
) -> Any:
    _AVERAGES.check("average", average)
    truth = read_truth(y_true, convention)
    matrices = truth.relevant, read_scores(y_score, truth), ~truth.unknown
    columns = [matrix.reshape(1, -1) if average == "micro" else matrix.T for matrix in matrices]
    values = np.array(
        [
            measure(labels[known], scores[known])
            for labels, scores, known in zip(*columns, strict=True)
        ]
    )
    undefined = np.isnan(values)
    if undefined.all() or not truth.relevant.any():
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
