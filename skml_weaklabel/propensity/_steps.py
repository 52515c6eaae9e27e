"""The steps after scoring, as functions of labels and out-of-sample probabilities."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import sparse

from .._core.arrays import Matrix, MatrixLike, Seed, stored_values
from .._labels.answers import parse_answers
from .._labels.names import in_order_of, split_names
from .._labels.parsing import label_values, parse_labels, require_a_positive
from ._analysis import analyse
from ._learn import Beliefs
from ._training import Training


def estimate_missing_rate(
    y: MatrixLike,
    probabilities: MatrixLike,
    *,
    answers: MatrixLike = None,
    label_encoding: str | None = None,
    random_state: Seed = None,
) -> tuple[float, tuple[float, float] | None]:
    """Estimate the share of the true positives that ``y`` lacks.

    Without answers the estimate is likely to be low wherever people left the tags out.

    Parameters
    ----------
    y : array-like or sparse matrix of shape (n_rows, n_labels)
        Incomplete labels.
    probabilities : array-like or sparse matrix of shape (n_rows, n_labels)
        Scores between 0 and 1 from a model of ``y`` that had not seen the row in question.
    answers : array-like or sparse matrix of shape (n_rows, n_labels), optional
        What a person said of single cells: 1 for yes, -1 for no, and 0 if not asked.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    random_state : int or RandomState, optional
        Seeds the samples.

    Returns
    -------
    rate : float
        Missing positives over missing plus recorded ones.
    interval : tuple of float or None
        Its 95% interval, if an unknown cell has an answer.

    See Also
    --------
    skml_weaklabel.review.Review : Also chooses the questions.

    References
    ----------
    Elkan and Noto, KDD 2008, 213-220, for learning from positives alone. The method that builds on
    it here is our own.
    """
    beliefs = _beliefs(y, probabilities, answers, label_encoding, random_state)
    return beliefs.missing_rate, beliefs.interval


def relevance_probabilities(
    y: MatrixLike,
    probabilities: MatrixLike,
    *,
    answers: MatrixLike = None,
    label_encoding: str | None = None,
    random_state: Seed = None,
) -> Matrix:
    """Turn the probabilities that cells are recorded into those that they are relevant.

    Parameters
    ----------
    y : array-like or sparse matrix of shape (n_rows, n_labels)
        Incomplete labels.
    probabilities : array-like or sparse matrix of shape (n_rows, n_labels)
        Scores between 0 and 1 from a model of ``y`` that had not seen the row in question.
    answers : array-like or sparse matrix of shape (n_rows, n_labels), optional
        What a person said of single cells: 1 for yes, -1 for no, and 0 if not asked.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    random_state : int or RandomState, optional
        Seeds the samples.

    Returns
    -------
    ndarray or sparse matrix of shape (n_rows, n_labels)
        For recorded tags too, which may be wrong. Sparse where labels are very many.

    See Also
    --------
    f1_thresholds : Chooses where to cut such probabilities.

    References
    ----------
    Elkan and Noto, KDD 2008, 213-220, for learning from positives alone. The method that builds on
    it here is our own.
    """
    return _beliefs(y, probabilities, answers, label_encoding, random_state).scores(True, None)


def check_probabilities(
    probabilities: MatrixLike, shape: tuple[int, int], names: Any = None
) -> Matrix:
    probabilities = in_order_of(names, probabilities, "probabilities")
    is_sparse = sparse.issparse(probabilities)
    values = (
        sparse.csr_matrix(probabilities)
        if is_sparse
        else label_values(probabilities, "probabilities")
    )
    if values.shape != shape:
        raise ValueError(
            f"probabilities has shape {values.shape}, but y has {shape}. Give it the same."
        )
    stored = stored_values(values)
    if not np.all((stored >= 0) & (stored <= 1)):
        raise ValueError(
            "probabilities must lie between 0 and 1, with no NaN. For a decision function's "
            "margins, pass scipy.special.expit(margins)."
        )
    return values.astype(float)


def _beliefs(
    y: MatrixLike, probabilities: MatrixLike, answers: MatrixLike, encoding: str | None, seed: Seed
) -> Beliefs:
    matrix, names = split_names(y)
    known = parse_labels(matrix, encoding)
    require_a_positive(known.positives)
    settings = SimpleNamespace(
        missing_rate=None, cardinality=None, max_labels=None, random_state=seed
    )
    said = parse_answers(answers, known.shape, names)
    scores = check_probabilities(probabilities, known.shape, names)
    return Beliefs(analyse(settings, Training.of(None, known), scores), said)
