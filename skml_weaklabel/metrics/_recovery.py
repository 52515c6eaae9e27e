"""Measures of how well missing labels were recovered."""

import numpy as np
import pandas as pd

from .._core.arrays import MatrixLike
from .._labels.names import frame_columns, has_names, tag_rows
from .._labels.parsing import check_encoding, label_values, parse_labels
from ._inputs import LabelNames, align_tags, like_truth, read_truth, score_matrix
from ._label_ranking import average_precision_score
from ._sets import Outcomes


def recovery_accuracy(
    y_true: MatrixLike,
    y_recovered: MatrixLike,
    *,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return the MCWD paper's share of cells that equal the truth.

    The many easy negatives flatter it: recovering nothing often scores above 0.9.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out.
    y_recovered : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        The completed 0/1 labels.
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
    evaluate_recovery : Also precision and recall on the hidden cells.

    References
    ----------
    Wang Jingjing and Yang Youlong of Xidian University, in their paper on Multilabel Classification
    for Weak-label Data (MCWD).
    """
    (y_true, y_recovered), _ = align_tags(label_names, y_true=y_true, y_recovered=y_recovered)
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
    label_names: LabelNames = None,
) -> dict[str, float]:
    """Measure a recovery against the labels as they were before some were hidden.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        The 0/1 truth. NaN is left out.
    y_weak : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        The labels that the recoverer saw. A tag that a list lacks is unknown.
    y_recovered : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        Its ``labels_``.
    y_score : array-like of shape (n_rows, n_labels), optional
        Its ``scores_``.
    label_encoding : str, optional
        The encoding of ``y_weak``.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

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
    (y_true, known, y_recovered, y_score), _ = align_tags(
        label_names,
        y_true=y_true,
        y_weak=_known_cells(y_weak, label_encoding),
        y_recovered=y_recovered,
        y_score=score_matrix(y_true, y_score),
    )
    if not has_names(y_true) and has_names(known):
        named = known
    else:
        named, known = y_true, like_truth(y_true, known, "y_weak")
    y_recovered = like_truth(named, y_recovered, "y_recovered")
    (relevant, unknown), is_known = read_truth(y_true), label_values(known, "y_weak") == 1
    if is_known.shape != relevant.shape:
        raise ValueError(
            f"y_true has shape {relevant.shape} but y_weak has shape {is_known.shape}."
        )
    hidden_truth = np.where(~is_known & ~unknown, relevant, np.nan)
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


def _known_cells(y_weak: MatrixLike, encoding: str | None) -> MatrixLike:
    """Mark what the recoverer knew, so that a label that is added later starts as unknown."""
    check_encoding(encoding)
    if tag_rows(y_weak, "y_weak") is None:
        is_known = ~parse_labels(y_weak, encoding).unknown
        return pd.DataFrame(is_known, columns=frame_columns(y_weak) or None)
    if encoding not in (None, "positive_only"):
        raise ValueError(
            f"y_weak is lists of tags, which hold positives only, but label_encoding={encoding!r}. "
            "Leave label_encoding out."
        )
    return y_weak
