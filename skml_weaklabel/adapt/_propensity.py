"""Prediction by propensity-corrected learning."""

from typing import Any, ClassVar, Self

import numpy as np

from .._core.arrays import Array, Matrix, MatrixLike, Seed
from .._core.parallel import one_blas_thread
from .._core.parameters import Rule
from .._estimators.base import BaseClassifier
from ..recovery._propensity_model.analysis import PROPENSITY_RULES, analyse
from ..recovery._propensity_model.correction import if_unseen
from ..recovery._propensity_model.learner import recorded_probability

# What macro-F1 counts for beside micro-F1 when thresholds are chosen.
_MACRO_WEIGHT = 0.5


class PropensityClassifier(BaseClassifier):
    """Predict from incomplete labels directly, with corrected probabilities and thresholds.

    This is the model behind :class:`~skml_weaklabel.recovery.PropensityRecoverer`, with the same
    assumptions, applied to new rows. It needs no tuning and no feature scaling.

    Each label has its own threshold, so that rare ones are not starved. Rank labels by
    ``predict_proba``: ``decision_function`` puts every predicted label first.

    Parameters
    ----------
    estimator, missing_rate, cardinality, max_labels, label_encoding, n_jobs, random_state, verbose
        As in :class:`~skml_weaklabel.recovery.PropensityRecoverer`.
    sparse_output : bool, default=True
        Whether ``predict`` and ``predict_proba`` return sparse matrices.

    Attributes
    ----------
    thresholds_ : ndarray of shape (n_labels,)
        A label is predicted above this probability. Together they maximise the expected
        micro-F1 plus half the macro-F1 on the training rows.
    missing_rate_, cardinality_, cap_
        As in :class:`~skml_weaklabel.recovery.PropensityRecoverer`.

    Examples
    --------
    >>> from skml_weaklabel import PropensityClassifier
    >>> from skml_weaklabel.dataset import hide_labels, make_digit_mosaics
    >>> from skml_weaklabel.metrics import f1_score
    >>> data = make_digit_mosaics(500, random_state=0)
    >>> weak = hide_labels(data.y[:400], random_state=0)
    >>> model = PropensityClassifier(random_state=0).fit(data.X[:400], weak)
    >>> f1_score(data.y[400:], model.predict(data.X[400:])) > 0.6
    True
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = PROPENSITY_RULES
    _ranks_by_probability = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        missing_rate: float | None = None,
        cardinality: float | None = None,
        max_labels: int | None = None,
        label_encoding: str | None = None,
        sparse_output: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.missing_rate = missing_rate
        self.cardinality = cardinality
        self.max_labels = max_labels
        self.label_encoding = label_encoding
        self.sparse_output = sparse_output
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit on features ``X`` and incomplete labels ``y``, read under ``label_encoding``."""
        analysis = analyse(self, *self._start_fit(X, y))
        analysis.describe_on(self)
        self._learner, self._positives_only = analysis.learner, analysis.known.positives_only
        self._shift = analysis.shift_for_new_rows()
        held_out = if_unseen(analysis.by_features, self._shift, self._positives_only)
        self.thresholds_ = f1_thresholds(held_out, analysis.known.relevant.any(axis=0))
        return self

    def predict_proba(self, X: MatrixLike) -> Matrix:
        """Return the (n_rows, n_labels) probabilities, sparse unless ``sparse_output=False``."""
        return self._output(self._probabilities(self._check_new(X)))

    def _decide(self, X: Matrix) -> Array:
        probabilities = self._probabilities(X)
        # Subtracting the thresholds instead would rank rare labels above likelier ones.
        return probabilities - (probabilities <= self.thresholds_)

    def _probabilities(self, X: Matrix) -> Array:
        with one_blas_thread():
            recorded = recorded_probability(self._learner, X, self.n_jobs)
        return if_unseen(recorded, self._shift, self._positives_only)


def f1_thresholds(probabilities: Array, is_seen: Any) -> Array:
    """Return the per-label thresholds that maximise expected micro-F1 plus weighted macro-F1.

    Micro-F1 ties the labels together, so it is linearised at its current value, and each label
    takes its best number of predictions until that value settles.
    """
    ranked = -np.sort(-probabilities[:, is_seen], axis=0)
    hits = np.pad(ranked.cumsum(axis=0), [(1, 0), (0, 0)])
    taken, labels = np.arange(len(hits))[:, None], np.arange(hits.shape[1])
    macro = _MACRO_WEIGHT / len(labels) * 2 * hits / (hits[-1] + taken + 1e-12)
    micro, size = 0.5, 2 * hits[-1].sum()
    for _ in range(8):
        best = (macro + (2 * hits - micro * taken) / size).argmax(axis=0)
        size = hits[-1].sum() + best.sum()
        micro = 2 * hits[best, labels].sum() / size

    # Any cut between the last cell taken and the first one left will do; micro-F1's is half itself.
    edges = np.pad(ranked, [(1, 1), (0, 0)], constant_values=[(1, 0), (0, 0)])
    thresholds = np.ones(len(is_seen))
    thresholds[is_seen] = np.clip(
        micro / 2, edges[best + 1, labels], edges[best, labels] * (1 - 1e-9)
    )
    return thresholds
