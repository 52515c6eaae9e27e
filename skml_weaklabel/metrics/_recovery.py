"""Measures of how well missing labels were recovered."""

import numpy as np

from .._core.arrays import MatrixLike
from .._labels.names import has_names
from .._labels.parsing import parse_labels
from ._inputs import like_truth, read_truth, score_matrix
from ._label_ranking import average_precision_score
from ._sets import Outcomes


def recovery_accuracy(
    y_true: MatrixLike, y_recovered: MatrixLike, *, sample_weight: MatrixLike = None
) -> float:
    """Return the MCWD paper's share of cells that equal the truth.

    The many easy negatives flatter it: recovering nothing often scores above 0.9.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        0/1 truth. NaN is unknown and is left out.
    y_recovered : array-like or sparse matrix of shape (n_rows, n_labels)
        The completed 0/1 labels.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    evaluate_recovery : Also precision and recall on the hidden cells.

    References
    ----------
    Wang Jingjing and Yang Youlong of Xidian University, in their paper on Multilabel Classification
    for Weak-label Data (MCWD).
    """
    y_recovered = like_truth(y_true, y_recovered, "y_recovered")
    return 1 - Outcomes(y_true, y_recovered, sample_weight=sample_weight).hamming_loss()


def evaluate_recovery(
    y_true: MatrixLike,
    y_weak: MatrixLike,
    y_recovered: MatrixLike,
    y_score: MatrixLike = None,
    *,
    label_encoding: str | None = None,
    sample_weight: MatrixLike = None,
) -> dict[str, float]:
    """Measure a recovery against the labels as they were before some were hidden.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        The 0/1 truth. NaN is left out.
    y_weak : array-like or sparse matrix of shape (n_rows, n_labels)
        The labels that the recoverer saw.
    y_recovered : array-like or sparse matrix of shape (n_rows, n_labels)
        Its ``labels_``.
    y_score : array-like of shape (n_rows, n_labels), optional
        Its ``scores_``.
    label_encoding : str, optional
        The encoding of ``y_weak``.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.

    Returns
    -------
    dict
        ``recovery_accuracy`` and ``recovery_micro_f1`` on all cells; ``recovery_precision``,
        ``recovery_recall`` and, given scores, ``recovery_average_precision`` on the cells that
        ``y_weak`` leaves unknown.

    See Also
    --------
    skml_weaklabel.metrics.recovery_accuracy : The share of cells that equal the truth.
    skml_weaklabel.dataset.hide_labels : Make weak labels from complete ones.
    """
    if not has_names(y_true) and has_names(y_weak):
        named = y_weak
    else:
        named, y_weak = y_true, like_truth(y_true, y_weak, "y_weak")
    y_recovered = like_truth(named, y_recovered, "y_recovered")
    (relevant, unknown), weak = read_truth(y_true), parse_labels(y_weak, label_encoding)
    if weak.shape != relevant.shape:
        raise ValueError(f"y_true has shape {relevant.shape} but y_weak has shape {weak.shape}.")
    hidden_truth = np.where(weak.unknown & ~unknown, relevant, np.nan)
    if not (hidden_truth == 1).any():
        raise ValueError(
            "y_weak hides no relevant label of y_true, so there is nothing to recover."
        )
    overall = Outcomes(y_true, y_recovered, sample_weight=sample_weight)
    hidden = Outcomes(hidden_truth, y_recovered, sample_weight=sample_weight)
    results = {
        "recovery_accuracy": 1 - overall.hamming_loss(),
        "recovery_micro_f1": overall.f_beta(1, "micro"),
        "recovery_precision": hidden.precision("micro"),
        "recovery_recall": hidden.recall("micro"),
    }
    if y_score is not None:
        results["recovery_average_precision"] = average_precision_score(
            hidden_truth, score_matrix(named, y_score), average="micro", sample_weight=sample_weight
        )
    return results
