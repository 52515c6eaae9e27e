"""Measures of predicted label sets.

They are counted here, not by scikit-learn, which can neither mask cells nor read one column as
one label.
"""

from typing import Any, NamedTuple

import numpy as np

from .._core.arrays import Array, MatrixLike, Sparse
from .._core.parameters import NONE, POSITIVE, one_of
from .._core.validation import check_sample_weight
from .._labels.parsing import sparse_ones
from ._inputs import (
    LabelNames,
    align_tags,
    is_foreign,
    like_truth,
    read_positives,
    read_predictions,
    read_truth,
    undefined_in,
)

_AVERAGES = NONE | one_of("micro", "macro", "weighted", "samples")


class Counts(NamedTuple):
    """Confusion counts over the known cells of each label, each row, or the whole matrix."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @property
    def total(self) -> Array:
        return self.tp + self.fp + self.fn + self.tn


class Outcomes:
    """The confusion of every known cell, from which all set measures follow."""

    def __init__(
        self,
        y_true: MatrixLike,
        y_pred: MatrixLike,
        convention: str | None = None,
        sample_weight: MatrixLike = None,
        label_names: LabelNames = None,
    ) -> None:
        self.convention = convention
        is_foreign(convention)  # Refuses an unknown name.
        (y_true, y_pred), _ = align_tags(label_names, y_true=y_true, y_pred=y_pred)
        y_pred = like_truth(y_true, y_pred, "y_pred")
        relevant, predicted = sparse_ones(y_true), sparse_ones(y_pred)
        if relevant is not None and predicted is not None and relevant.shape == predicted.shape:
            self.weights = check_sample_weight(sample_weight, relevant.shape[0])
            by_row, by_label = _sparse_counts(relevant, predicted, self.weights)
        else:
            relevant, unknown = read_truth(y_true, convention)
            irrelevant, predicted = ~(relevant | unknown), read_predictions(y_pred, relevant)
            self.weights = weights = check_sample_weight(sample_weight, len(predicted))
            cells = (
                relevant & predicted,
                irrelevant & predicted,
                relevant & ~predicted,
                irrelevant & ~predicted,
            )
            by_row = [mask.sum(axis=1) for mask in cells]
            by_label = [mask.sum(axis=0) if weights is None else weights @ mask for mask in cells]
        self.by_row, self.by_label = Counts(*by_row), Counts(*by_label)
        self.pooled = Counts(*(counts.sum(keepdims=True) for counts in self.by_label))
        if not self.pooled.total.any():
            raise ValueError("No known cell has a weight above 0, so there is nothing to score.")

    def f_beta(self, beta: float, average: str | None) -> Any:
        POSITIVE.check("beta", beta)
        return self._ratio(1 / (1 + beta**2), beta**2 / (1 + beta**2), average)

    def precision(self, average: str | None) -> Any:
        return self._ratio(1, 0, average)

    def recall(self, average: str | None) -> Any:
        return self._ratio(0, 1, average)

    def jaccard(self, average: str | None) -> Any:
        if is_foreign(self.convention) and average != "samples":
            raise undefined_in(self.convention, f"Jaccard with average={average!r}")
        return self._ratio(1, 1, average, empty_is_perfect=is_foreign(self.convention))

    def hamming_loss(self) -> float:
        return float(((self.pooled.fp + self.pooled.fn) / self.pooled.total)[0])

    def subset_accuracy(self) -> float:
        return self._mean_of_rows(self.by_row.fp + self.by_row.fn == 0)

    def _ratio(
        self, fp_cost: float, fn_cost: float, average: str | None, empty_is_perfect: bool = False
    ) -> Any:
        """Average ``tp / (tp + fp_cost * fp + fn_cost * fn)``."""
        _AVERAGES.check("average", average)
        if is_foreign(self.convention) and average == "weighted":
            raise undefined_in(self.convention, "average='weighted'")
        counts = {"micro": self.pooled, "samples": self.by_row}.get(average or "", self.by_label)
        divisor = counts.tp + fp_cost * counts.fp + fn_cost * counts.fn
        values = counts.tp / np.where(divisor > 0, divisor, 1)
        if empty_is_perfect or self.convention == "mulan":
            values[counts.tp + counts.fp + counts.fn == 0] = 1
        if average is None:
            return np.where(counts.total > 0, values, np.nan)
        if average == "samples":
            return self._mean_of_rows(values)
        support = counts.tp + counts.fn
        weights = support if average == "weighted" and support.any() else counts.total > 0
        return float(np.average(values, weights=weights))

    def _mean_of_rows(self, values: Array) -> float:
        weights = (self.by_row.total > 0) * (1 if self.weights is None else self.weights)
        return float(np.average(values, weights=weights))


def _sparse_counts(
    relevant: Sparse, predicted: Sparse, weights: Array | None
) -> tuple[list[Array], list[Array]]:
    """Return tp, fp, fn and tn for each row, and weighted for each label."""
    hits = relevant.multiply(predicted)
    cells = (hits, predicted - hits, relevant - hits)
    n_rows, n_labels = relevant.shape
    row_weights = np.ones(n_rows, dtype=np.int64) if weights is None else weights
    by_row = [np.asarray(mask.sum(axis=1)).ravel() for mask in cells]
    by_label = [mask.T @ row_weights for mask in cells]
    negatives = np.maximum(row_weights.sum() - sum(by_label), 0)
    return [*by_row, n_labels - sum(by_row)], [*by_label, negatives]


def f1_score(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    *,
    average: str | None = "micro",
    convention: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> Any:
    """Return the harmonic mean of precision and recall on the known cells.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out; a row or label with no known cell leaves the
        average.
    y_pred : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 predictions.
    average : {"micro", "macro", "weighted", "samples"} or None, default="micro"
        Pool all cells, average the labels (plainly or by support), or average the rows.
        ``None`` returns each label's value, and NaN for a label with no known cell.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rule for 0/0 to follow. By default it counts as 0, as in scikit-learn.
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
    fbeta_score : Weigh recall more or less than precision.
    lee_liu_score : A substitute for when no negative is known.

    Examples
    --------
    >>> from skml_weaklabel.metrics import f1_score
    >>> f1_score([[1, 0, float("nan")], [1, 1, 0]], [[1, 0, 1], [0, 1, 0]])
    0.8
    >>> f1_score([["frog", "newt"], [], ["heron"]], [["frog"], [], ["heron"]])
    0.8
    """
    return Outcomes(y_true, y_pred, convention, sample_weight, label_names).f_beta(1, average)


def fbeta_score(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    *,
    beta: float,
    average: str | None = "micro",
    convention: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> Any:
    """Return the F-score that weighs recall ``beta`` times as much as precision.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out.
    y_pred : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 predictions.
    beta : float
        The weight of recall, above 0. At 1 this is F1.
    average : {"micro", "macro", "weighted", "samples"} or None, default="micro"
        Pool all cells, average the labels (plainly or by support), or average the rows. Rows and
        labels with no known cell are left out. ``None`` returns each label's value, or NaN.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rule for 0/0 to follow. By default it counts as 0, as in scikit-learn.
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
    skml_weaklabel.metrics.f1_score : The harmonic mean of precision and recall.
    skml_weaklabel.metrics.label_report : Precision and recall for each label.
    """
    return Outcomes(y_true, y_pred, convention, sample_weight, label_names).f_beta(beta, average)


def precision_score(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    *,
    average: str | None = "micro",
    convention: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> Any:
    """Return the share of predicted labels that are relevant.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out.
    y_pred : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 predictions.
    average : {"micro", "macro", "weighted", "samples"} or None, default="micro"
        Pool all cells, average the labels (plainly or by support), or average the rows. Rows and
        labels with no known cell are left out. ``None`` returns each label's value, or NaN.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rule for 0/0 to follow. By default it counts as 0, as in scikit-learn.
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
    skml_weaklabel.metrics.recall_score : The share of relevant labels that are predicted.
    skml_weaklabel.metrics.f1_score : The harmonic mean of precision and recall.
    """
    return Outcomes(y_true, y_pred, convention, sample_weight, label_names).precision(average)


def recall_score(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    *,
    average: str | None = "micro",
    convention: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> Any:
    """Return the share of relevant labels that are predicted.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out.
    y_pred : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 predictions.
    average : {"micro", "macro", "weighted", "samples"} or None, default="micro"
        Pool all cells, average the labels (plainly or by support), or average the rows. Rows and
        labels with no known cell are left out. ``None`` returns each label's value, or NaN.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rule for 0/0 to follow. By default it counts as 0, as in scikit-learn.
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
    skml_weaklabel.metrics.precision_score : The share of predicted labels that are relevant.
    skml_weaklabel.metrics.f1_score : The harmonic mean of precision and recall.
    """
    return Outcomes(y_true, y_pred, convention, sample_weight, label_names).recall(average)


def jaccard_score(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    *,
    average: str | None = "samples",
    convention: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> Any:
    """Return intersection over union, the "accuracy" of Mulan and MEKA.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out.
    y_pred : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 predictions.
    average : {"micro", "macro", "weighted", "samples"} or None, default="samples"
        Pool all cells, average the labels (plainly or by support), or average the rows. Rows and
        labels with no known cell are left out. ``None`` returns each label's value, or NaN.
    convention : {"sklearn", "mulan", "meka"}, optional
        By default 0/0 counts as 0. Mulan and MEKA count it as 1, and average only the rows.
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
    skml_weaklabel.metrics.f1_score : The harmonic mean of precision and recall.
    skml_weaklabel.metrics.evaluate : Every measure at once.
    """
    return Outcomes(y_true, y_pred, convention, sample_weight, label_names).jaccard(average)


def hamming_loss(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    *,
    convention: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return the share of known cells that are wrong.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out.
    y_pred : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 predictions.
    convention : {"sklearn", "mulan", "meka"}, optional
        All three give the same value, but Mulan's and MEKA's need complete truth.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        From 0 to 1; lower is better.

    See Also
    --------
    skml_weaklabel.metrics.accuracy_score : The share of rows with no wrong cell.
    skml_weaklabel.metrics.evaluate : Every measure at once.
    """
    return Outcomes(y_true, y_pred, convention, sample_weight, label_names).hamming_loss()


def accuracy_score(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    *,
    convention: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return subset accuracy, the share of rows with no wrong known cell.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out.
    y_pred : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 predictions.
    convention : {"sklearn", "mulan", "meka"}, optional
        All three give the same value, but Mulan's and MEKA's need complete truth.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        From 0 to 1; higher is better. Rows with no known cell are left out.

    See Also
    --------
    skml_weaklabel.metrics.hamming_loss : The share of wrong cells.
    skml_weaklabel.metrics.evaluate : Every measure at once.
    """
    return Outcomes(y_true, y_pred, convention, sample_weight, label_names).subset_accuracy()


def lee_liu_score(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    *,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return Lee and Liu's criterion: recall squared over the share of cells predicted.

    It needs no negatives. If positives are hidden at random it estimates precision times recall
    over the true density, so it ranks models much as F1 does. It is not bounded by 1:
    predicting everything scores 1, and predicting nothing 0.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        1 for a known positive; 0 and NaN count alike.
    y_pred : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 predictions.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        At least 0; higher is better.

    See Also
    --------
    skml_weaklabel.model_selection.weak_label_scorer : A scorer that leaves out unknown cells.
    skml_weaklabel.metrics.f1_score : The harmonic mean of precision and recall.

    References
    ----------
    Lee and Liu, ICML 2003.
    """
    (y_true, y_pred), _ = align_tags(label_names, y_true=y_true, y_pred=y_pred)
    relevant = read_positives(y_true)
    counts = Outcomes(relevant, like_truth(y_true, y_pred, "y_pred"), None, sample_weight).pooled
    tp, fp, fn, tn = (float(count[0]) for count in counts)
    if tp + fn == 0:
        raise ValueError("y_true has no known positive, so there is nothing to score.")
    return (tp / (tp + fn)) ** 2 * (tp + fp + fn + tn) / (tp + fp) if tp else 0.0
