"""FastTag."""

from dataclasses import KW_ONLY
from functools import partial
from typing import ClassVar

import numpy as np
from scipy import linalg

from .._core.arrays import Array, Matrix, Seed
from .._core.linear import RidgeRegression
from .._core.parameters import (
    NON_NEGATIVE,
    NONE,
    POSITIVE,
    Rule,
    integer,
    number,
    one_of,
    with_parameters,
)
from .._labels.known import Labels
from ._linear import LinearWeakClassifier, Solver

_ENRICHMENT_RIDGE = 1e-6
_TOLERANCE = 1e-2


@with_parameters
class FastTag(LinearWeakClassifier):
    """Fast image tagging (Chen, Zheng and Weinberger, 2013), for any features.

    Two linear maps are learned to agree. One enriches a row's labels, having learned to rebuild
    labels that were dropped at random. The other predicts the enriched labels from the features.

    The updates are reconstructed from copies of the authors' code. Their search over ``gamma`` and
    ``dropout``, further layers, and refitting of rare labels are left out. Unlike theirs, the
    threshold is learned, the rows weigh the same by default, and the ridge has another scale.
    Known negatives inform only the threshold.

    Parameters
    ----------
    gamma : float, default=10
        Weight of rebuilding the labels, against agreeing with the features.
    dropout : float, default=0.1
        The chance that a label is dropped, in [0, 1).
    ridge : float, default=5
        Penalty on the squared coefficients, as if each feature had a range of 1.
    row_weights : {"equal", "max", "sum"}, default="equal"
        The authors weigh a row by the maximum or sum of its labels' inverse counts, which favours
        rare labels. Weights are scaled to a mean of 1; rows with no label are left out.
    max_iter : int, default=10
        Most rounds of alternating between the two maps.
    threshold : float, optional
        By default it is learned by cross-validation.
    top_k : int, optional
        Predict each row's best labels instead. The published 5 is too many for small label sets.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    sparse_output : bool, default=True
        Whether ``predict`` returns a sparse matrix.
    random_state : int or RandomState, optional
        Seeds the folds.

    Attributes
    ----------
    feature_limits_ : ndarray of shape (2, n_features)
        Features are first clipped to these, as by :class:`~skml_weaklabel.preprocessing.Clipper`.
    coef_ : ndarray of shape (n_labels, n_features)
        The coefficients of the linear model.
    intercept_ : ndarray of shape (n_labels,)
        Its intercepts.
    threshold_ : float
        A label is predicted above this score. With ``top_k`` it is NaN.
    labels_ : ndarray of shape (n_rows, n_labels)
        The training labels, with the model's predictions in the unknown cells.
    scores_ : ndarray of shape (n_rows, n_labels)
        ``decision_function`` of the training rows.
    recovered_labels_, recovery_scores_ : ndarray of shape (n_rows, n_labels)
        Other names for ``labels_`` and ``scores_``.
    enrichment_ : ndarray of shape (n_labels, n_labels + 1)
        The map from a row's labels, followed by a 1, to its enriched labels.
    objective_ : ndarray of shape (n_rounds,)
        The objective at the start of each round.
    n_iter_ : int
        Rounds taken.

    See Also
    --------
    SMILE : A linear model that is kept smooth over similar rows.
    PropensityClassifier : Corrected probabilities from incomplete labels.

    References
    ----------
    Chen, Zheng and Weinberger, ICML 2013.
    """

    gamma: float = 10.0
    _: KW_ONLY
    dropout: float = 0.1
    ridge: float = 5.0
    row_weights: str = "equal"
    max_iter: int = 10
    threshold: float | None = None
    top_k: int | None = None
    label_encoding: str | None = None
    sparse_output: bool = True
    random_state: Seed = None

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "gamma": POSITIVE,
        "dropout": number(0, 1, "[)"),
        "ridge": NON_NEGATIVE,
        "row_weights": one_of("equal", "max", "sum"),
        "threshold": NONE | NON_NEGATIVE,
        "top_k": NONE | integer(1),
    }

    def _solver(self, given: Matrix, features: Matrix) -> Solver:
        if self.top_k is not None and self.threshold is not None:
            raise ValueError(
                "threshold and top_k are two ways to cut the scores. Give one of them."
            )
        return partial(self._alternate, features, RidgeRegression(features, self.ridge))

    def _threshold(self, solve: Solver, features: Matrix, known: Labels) -> float:
        return np.nan if self.top_k else super()._threshold(solve, features, known)

    def _decide(self, X: Matrix) -> Array:
        if not self.top_k:
            return super()._decide(X)
        scores = self._scores(X)
        order = np.argsort(-scores, axis=1, kind="stable")
        is_top = np.argsort(order, axis=1) < self.top_k
        margins = scores - np.take_along_axis(scores, order[:, : self.top_k][:, -1:], axis=1)
        return margins + 1e-12 * is_top

    def _alternate(
        self, X: Matrix, regression: RidgeRegression, known: Labels
    ) -> tuple[Array, Array]:
        weights = self._weights(known.relevant)
        labels = np.column_stack([known.relevant, np.ones(len(weights))])
        weighted = weights[:, None] * labels
        # The predictor is linear in the enrichment, so one regression serves every round.
        coefficients, intercepts = regression.solve(labels, weights)
        together, explained = weighted.T @ labels, weighted.T @ (X @ coefficients + intercepts)
        rebuilt, dropped = dropout_moments(together, self.dropout)
        dropped += _ENRICHMENT_RIDGE * np.diag(np.append(np.ones(len(rebuilt)), 0))

        enrichment, objective = rebuilt @ linalg.pinvh(dropped), []
        inverse = linalg.pinvh(self.gamma * dropped + together)
        quadratic = together - explained + self.gamma * dropped
        for _ in range(self.max_iter):
            varying = np.vdot(enrichment @ quadratic - 2 * self.gamma * rebuilt, enrichment)
            objective.append(varying + self.gamma * np.trace(together[:-1, :-1]))
            previous = enrichment
            enrichment = (self.gamma * rebuilt + enrichment @ explained.T) @ inverse
            if linalg.norm(enrichment - previous) <= _TOLERANCE * linalg.norm(previous):
                break
        self.enrichment_, self.objective_ = enrichment, np.array(objective)
        self.n_iter_ = len(objective)
        return coefficients @ enrichment.T, enrichment @ intercepts

    def _weights(self, relevant: Array) -> Array:
        rarity = relevant / np.maximum(relevant.sum(axis=0), 1)
        weights = rarity.sum(axis=1) if self.row_weights == "sum" else rarity.max(axis=1)
        weights = np.sign(weights) if self.row_weights == "equal" else weights
        return weights / weights[weights > 0].mean()


def dropout_moments(together: Array, dropout: float) -> tuple[Array, Array]:
    """Return the expected products of labels with dropped labels, and of those with each other.

    ``together`` holds the products of the labels and a last column of ones, which is never dropped.
    """
    kept = np.append(np.full(len(together) - 1, 1 - dropout), 1)
    dropped = together * np.outer(kept, kept)
    np.fill_diagonal(dropped, together.diagonal() * kept)
    return together[:-1] * kept, dropped
