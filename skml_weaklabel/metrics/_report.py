"""Per-label reports and confusion matrices, for label matrices and for class vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, MatrixLike
from .._core.notices import import_extra
from .._core.validation import check_sample_weight
from .._labels.names import tag_rows
from ._inputs import LabelNames, align_tags, is_foreign
from ._sets import Outcomes


@dataclass(frozen=True)
class _Targets:
    """Truth and prediction as label matrices; a vector of classes becomes one label per class."""

    y_true: MatrixLike
    y_pred: MatrixLike
    names: list[Any]
    are_classes: bool
    weights: MatrixLike

    def names_or_numbers(self, count: int) -> list[Any]:
        return self.names or list(range(count))

    def confusion(self) -> Array:
        tp, fp, fn, tn = Outcomes(self.y_true, self.y_pred, None, self.weights).by_label
        if self.are_classes:
            weights = 1 if self.weights is None else self.weights
            return (self.y_true.T.multiply(weights) @ self.y_pred).toarray()
        return np.stack([tn, fp, fn, tp], axis=1).reshape(-1, 2, 2)


def label_report(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    label_names: LabelNames = None,
    beta: float = 1,
    *,
    convention: str | None = None,
    sample_weight: MatrixLike = None,
) -> pd.DataFrame:
    """Return precision, recall, F-score and the confusion counts of each label.

    Parameters
    ----------
    y_true, y_pred : array-like or sparse matrix, or lists of tag names
        0/1 label matrices, each row's tags, or vectors of classes. A NaN cell of ``y_true`` is
        left out.
    label_names : list, optional
        Names of the columns, or of the classes in sorted order. For lists of tags: the labels in
        order, also those that no row has. By default the tags found, sorted.
    beta : float, default=1
        The weight of recall in ``f_score``.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rule for 0/0 to follow. Mulan and MEKA have no weighted average.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows. Counts are then sums of weights.

    Returns
    -------
    DataFrame
        Columns ``precision``, ``recall``, ``f_score``, ``support``, ``tp``, ``fp``, ``fn`` and
        ``tn``. A row per label, then ``micro avg``, ``macro avg`` and ``weighted avg``, whose
        counts are totals. Class vectors add a row ``accuracy``, which equals the micro average.

    See Also
    --------
    skml_weaklabel.metrics.evaluate : Every measure at once.
    skml_weaklabel.metrics.confusion_matrix : The counts of cells by truth and prediction.

    Examples
    --------
    >>> from skml_weaklabel.metrics import label_report
    >>> report = label_report(["cat", "cat", "dog"], ["cat", "dog", "dog"])
    >>> report.loc["cat", ["precision", "recall"]].tolist()
    [1.0, 0.5]
    """
    targets = _targets(y_true, y_pred, sample_weight, label_names)
    outcomes = Outcomes(targets.y_true, targets.y_pred, convention, targets.weights)

    def rows(average: str | None, index: list[Any]) -> pd.DataFrame:
        counts = outcomes.by_label if average is None else outcomes.pooled
        columns = {
            "precision": outcomes.precision(average),
            "recall": outcomes.recall(average),
            "f_score": outcomes.f_beta(beta, average),
            "support": counts.tp + counts.fn,
        }
        return pd.DataFrame(columns | counts._asdict(), index=index)

    parts = [rows(None, targets.names_or_numbers(len(outcomes.by_label.tp)))]
    averages = ["micro", "macro"] + ["weighted"] * (not is_foreign(convention))
    parts += [rows(average, [f"{average} avg"]) for average in averages]
    if targets.are_classes:
        parts.append(rows("micro", ["accuracy"]))
    return pd.concat(parts)


def confusion_matrix(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    *,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> Array:
    """Count the known cells by truth (rows) and prediction (columns).

    Parameters
    ----------
    y_true, y_pred : array-like or sparse matrix, or lists of tag names
        0/1 label matrices, each row's tags, or vectors of classes. A NaN cell of ``y_true`` is
        left out.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows. Counts are then sums of weights.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    ndarray of shape (n_classes, n_classes) or (n_labels, 2, 2)
        Class vectors give one matrix, in sorted order. Label matrices and lists of tags give
        ``[[tn, fp], [fn, tp]]`` for each label, like scikit-learn's
        ``multilabel_confusion_matrix``.

    See Also
    --------
    plot_confusion_matrix : Draw these counts.
    label_report : These counts beside precision, recall and F-score.
    """
    return _targets(y_true, y_pred, sample_weight, label_names).confusion()


def plot_confusion_matrix(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    label_names: LabelNames = None,
    *,
    ax: Any = None,
    sample_weight: MatrixLike = None,
) -> Any:
    """Draw the counts of known cells by truth and prediction; needs the ``plot`` extra.

    Label matrices get a row per label. Colour shows each count's share of its true class.

    Parameters
    ----------
    y_true, y_pred : array-like or sparse matrix, or lists of tag names
        0/1 label matrices, each row's tags, or vectors of classes. A NaN cell of ``y_true`` is
        left out.
    label_names : list, optional
        Names of the columns, or of the classes in sorted order. For lists of tags: the labels in
        order, also those that no row has. By default the tags found, sorted.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default in a new figure.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows. Counts are then sums of weights.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    See Also
    --------
    confusion_matrix : The counts as an array.
    """
    targets = _targets(y_true, y_pred, sample_weight, label_names)
    counts = targets.confusion()
    names = columns = list(map(str, targets.names_or_numbers(len(counts))))
    totals = counts.sum(axis=-1, keepdims=True)
    shares = counts / np.where(totals > 0, totals, 1)
    if not targets.are_classes:
        counts, shares = counts.reshape(-1, 4), shares.reshape(-1, 4)
        columns = ["true negative", "false positive", "false negative", "true positive"]
    if ax is None:
        size = (3 + 0.7 * len(columns), 2 + 0.35 * len(names))
        _, ax = import_extra("matplotlib.pyplot", "plot").subplots(
            figsize=size, layout="constrained"
        )
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        ax.text(column, row, str(round(count, 2)), ha="center", va="center", color=colour)
    ax.set_xticks(range(len(columns)), columns, rotation=30, ha="right", parse_math=False)
    ax.set_yticks(range(len(names)), names, parse_math=False)
    if targets.are_classes:
        ax.set(xlabel="predicted", ylabel="true")
    ax.figure.colorbar(image, ax=ax, label="share of the true class")
    return ax


def _targets(
    y_true: MatrixLike, y_pred: MatrixLike, sample_weight: MatrixLike, label_names: LabelNames
) -> _Targets:
    if not (_is_class_vector(y_true, "y_true") and _is_class_vector(y_pred, "y_pred")):
        (y_true, y_pred), names = align_tags(label_names, y_true=y_true, y_pred=y_pred)
        return _Targets(y_true, y_pred, names, False, sample_weight)
    truth, predicted = _class_vector(y_true), _class_vector(y_pred)
    if len(truth) != len(predicted):
        raise ValueError(f"y_true has {len(truth)} rows but y_pred has {len(predicted)}.")
    known = ~pd.isna(truth)
    if not known.any():
        raise ValueError("No value of y_true is known, so there is nothing to score.")
    values = np.concatenate([predicted[known], truth[known]])
    if pd.isna(predicted).any() or any(isinstance(v, float) and not v.is_integer() for v in values):
        raise ValueError("Classes must be whole numbers or names, not scores or NaN. Use predict.")
    try:
        classes, codes = np.unique(values, return_inverse=True)
    except TypeError:
        raise ValueError("y_true and y_pred mix numbers and names. Use one kind.") from None
    names = classes.tolist() if label_names is None else list(label_names)
    if len(names) != len(classes):
        raise ValueError(f"label_names has {len(names)} names for {len(classes)} labels.")
    indicators = sparse.identity(len(classes), dtype=np.int64, format="csr")[codes]
    weights = check_sample_weight(sample_weight, len(truth))
    weights = None if weights is None else weights[known]
    n_known = known.sum()
    return _Targets(indicators[n_known:], indicators[:n_known], names, True, weights)


def _is_class_vector(y: MatrixLike, argument: str) -> bool:
    return tag_rows(y, argument) is None and np.ndim(y) == 1


def _class_vector(classes: MatrixLike) -> Array:
    if isinstance(classes, np.ma.MaskedArray):
        return np.array(classes.tolist(), dtype=object)  # None where it is masked.
    return np.asarray(classes.toarray() if sparse.issparse(classes) else classes, dtype=object)
