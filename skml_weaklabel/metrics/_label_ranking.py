"""Measures of how each label's rows are ranked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.arrays import MatrixLike
from .._core.notices import warn
from .._core.parameters import NONE, one_of
from .._core.sklearn_warnings import UndefinedMetricWarning
from .._core.validation import check_sample_weight
from ._inputs import (
    LabelNames,
    align_tags,
    is_foreign,
    read_ranking,
    refuse_missing_scores,
    score_matrix,
    undefined_in,
)
from ._label_columns import Column, SortedScores, dense_columns, sparse_columns

_AVERAGES = NONE | one_of("micro", "macro")


def roc_auc_score(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    average: str | None = "macro",
    convention: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> Any:
    """Return the area under the ROC curve of the known cells.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    average : {"macro", "micro"} or None, default="macro"
        Average the labels, pool all cells, or return each label's value. A label with one class
        has none: it is left out of the average, or is NaN, with a warning.
    convention : {"sklearn", "mulan", "meka"}, optional
        Mulan's and MEKA's agree where every label has both classes, and raise elsewhere.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float or ndarray of shape (n_labels,)
        From 0 to 1; higher is better, and 0.5 is chance.

    See Also
    --------
    skml_weaklabel.metrics.average_precision_score : The mean average precision per label.
    skml_weaklabel.metrics.evaluate : Every measure at once.
    """
    if convention == "meka" and average == "micro":
        raise undefined_in(convention, "Micro AUC")

    def area(column: Column) -> float:
        positives = SortedScores(column, column.truth)
        negatives = SortedScores(column, ~column.truth)
        own, n_negatives = positives.scores, negatives.total + column.omitted
        if positives.total and n_negatives:
            below = negatives.weight_below(own) + column.omitted * (own > 0)
            not_above = negatives.weight_below(own, with_ties=True) + column.omitted
            return float(np.average(below + not_above, weights=positives.weights) / 2 / n_negatives)
        if is_foreign(convention):
            raise undefined_in(convention, "The AUC of a label with one class")
        return np.nan

    return _averaged(area, "AUC", y_true, y_score, average, convention, sample_weight, label_names)


def average_precision_score(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    average: str | None = "macro",
    convention: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> Any:
    """Return the mean average precision per label (MAP), on the known cells.

    A label with no positive counts as 0 with a warning, as in scikit-learn.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    average : {"macro", "micro"} or None, default="macro"
        Average the labels, pool all cells, or return each label's value. A label with no known cell
        is left out of the average, or is NaN, with a warning.
    convention : {"sklearn", "mulan", "meka"}, optional
        Mulan's skips a label with no positive, ranks tied rows in their order, and has no micro
        average. MEKA's is refused.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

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

    def precision(column: Column) -> float:
        if not column.truth.any():
            if convention == "mulan" or not len(column.truth) + column.omitted:
                return np.nan
            without_positives.append(True)
            return 0.0
        if convention == "mulan":
            # Tied rows rank in their order.
            places = np.argsort(np.argsort(-column.scores, kind="stable"))
            column = column._replace(scores=-places)
        positives = SortedScores(column, column.truth)
        everything = SortedScores(column, slice(None))
        own = positives.scores
        hits = positives.total - positives.weight_below(own)
        taken = everything.total - everything.weight_below(own) + column.omitted * (own == 0)
        return float(np.average(hits / taken, weights=positives.weights))

    result = _averaged(
        precision,
        "Average precision",
        y_true,
        y_score,
        average,
        convention,
        sample_weight,
        label_names,
    )
    if without_positives:
        warn(
            f"Average precision is 0 for {len(without_positives)} label(s) with no positive.",
            UndefinedMetricWarning,
        )
    return result


def _averaged(
    measure: Callable[[Column], float],
    name: str,
    y_true: MatrixLike,
    y_score: MatrixLike,
    average: str | None,
    convention: str | None,
    sample_weight: MatrixLike,
    label_names: LabelNames,
) -> Any:
    _AVERAGES.check("average", average)
    y_score, pooled = score_matrix(y_true, y_score), average == "micro"
    (y_true, y_score), _ = align_tags(label_names, y_true=y_true, y_score=y_score)
    refuse_missing_scores(y_score, convention)
    relevant, scores, unknown = read_ranking(y_true, y_score, convention)
    weights = check_sample_weight(sample_weight, relevant.shape[0])
    if unknown is None:
        columns = sparse_columns(relevant, scores, weights, pooled)
    else:
        columns = dense_columns(relevant, scores, ~unknown, weights, pooled)
    values = np.array([measure(column) for column in columns])
    undefined = np.isnan(values)
    if undefined.all() and convention == "mulan":
        warn(f"{name} is NaN, as in Mulan: no label has a positive.", UndefinedMetricWarning)
        return values if average is None else np.nan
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
