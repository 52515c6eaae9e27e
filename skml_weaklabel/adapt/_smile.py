"""SMILE."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from .._core.arrays import Array, Matrix, Seed
from .._core.linear import RidgeRegression
from .._core.parameters import NON_NEGATIVE, NONE, Rule, with_parameters
from .._labels.correlation import label_correlation
from .._labels.known import Labels
from .._neighbors.graph import adjacency, laplacian_of, neighbor_graph
from ._linear import LinearWeakClassifier, Solver


@with_parameters
class SMILE(LinearWeakClassifier):
    """Semi-supervised learning from incomplete labels (Tan, Yu, Yu and Wang, 2017).

    Label correlations give soft targets in the unknown cells. A linear model is fitted to them on
    the rows that have a label, and kept smooth over the neighbour graph of all rows.

    The objective, the graph and the targets' normalisation are reconstructed from the abstract and
    a third party's port. A ridge is added, the threshold is learned, and known
    negatives, which the paper does not have, keep a target of 0.

    Parameters
    ----------
    k : int, default=5
        Neighbours of each row in the graph.
    alpha : float, default=0.35
        Weight of smoothness over the graph.
    smoothing : float, default=0.5
        Laplace smoothing of the label correlations.
    ridge : float, default=5
        Penalty on the squared coefficients, as if each feature had a range of 1.
    threshold : float, optional
        By default it is learned by cross-validation. The published 0.5 predicts almost nothing.
    metric : str or callable, default="euclidean"
        Any distance of :func:`sklearn.metrics.pairwise_distances`. Features are not scaled.
    neighbors : estimator, optional
        An index with ``fit`` and ``kneighbors``, used instead of the exact search and ``metric``.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    sparse_output : bool, default=True
        Whether ``predict`` returns a sparse matrix.
    n_jobs : int, optional
        Threads for the search. By default, as many as BLAS may use.
    random_state : int or RandomState, optional
        Seeds the folds.
    verbose : bool, default=False
        Show the progress of the search.

    Attributes
    ----------
    feature_limits_ : ndarray of shape (2, n_features)
        Features are first clipped to these, as by :class:`~skml_weaklabel.preprocessing.Clipper`.
    coef_ : ndarray of shape (n_labels, n_features)
        The coefficients of the linear model.
    intercept_ : ndarray of shape (n_labels,)
        Its intercepts.
    threshold_ : float
        A label is predicted above this score.
    labels_ : ndarray of shape (n_rows, n_labels)
        The training labels, with the model's predictions in the unknown cells.
    scores_ : ndarray of shape (n_rows, n_labels)
        ``decision_function`` of the training rows.
    recovered_labels_, recovery_scores_ : ndarray of shape (n_rows, n_labels)
        Other names for ``labels_`` and ``scores_``.

    See Also
    --------
    FastTag : A linear model that needs no neighbour search.
    PropensityClassifier : Corrected probabilities from incomplete labels.

    References
    ----------
    Tan, Yu, Yu and Wang, Neurocomputing 260, 2017, 192-202.
    """

    k: int = 5
    _: KW_ONLY
    alpha: float = 0.35
    smoothing: float = 0.5
    ridge: float = 5.0
    threshold: float | None = None
    metric: Any = "euclidean"
    neighbors: Any = None
    label_encoding: str | None = None
    sparse_output: bool = True
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: bool = False

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "alpha": NON_NEGATIVE,
        "ridge": NON_NEGATIVE,
        "threshold": NONE | NON_NEGATIVE,
    }

    def _solver(self, given: Matrix, features: Matrix) -> Solver:
        directed = adjacency(neighbor_graph(self, given).nearest(self.k), given.shape[0])
        roughness = self.alpha * laplacian_of(directed.maximum(directed.T))
        regression = RidgeRegression(features, self.ridge, roughness)

        def solve(known: Labels) -> tuple[Array, Array]:
            return regression.solve(self._targets(known), _training_rows(known).astype(float))

        return solve

    def _targets(self, known: Labels) -> Array:
        correlation = label_correlation(known.relevant, self.smoothing)
        support = sparse.csr_matrix(known.relevant, dtype=float) @ correlation
        support = np.where(known.unknown, support, known.relevant)
        shares = support / np.maximum(support.sum(axis=1, keepdims=True), 1)
        return np.where(known.relevant, 1, shares)


def _training_rows(known: Labels) -> Array:
    """A stray negative on an untagged row must not turn all its other cells into negatives."""
    if known.has_scarce_negatives():
        return np.asarray(known.relevant.any(axis=1) | known.irrelevant.all(axis=1))
    return known.labelled_rows
