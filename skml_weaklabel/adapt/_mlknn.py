"""ML-kNN."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from .._core.arrays import Array, Matrix
from .._core.parameters import with_parameters
from .._neighbors.graph import NeighborGraph
from ._neighbor_votes import NeighborClassifier


@with_parameters
class MLkNN(NeighborClassifier):
    """ML-kNN (Zhang and Zhou, 2007), for complete labels.

    For each label, Bayes' rule turns the number of neighbours that have it into a probability.
    As in the authors' code, and unlike in scikit-multilearn, a training row is not its own
    neighbour and the probabilities are normalised.

    Parameters
    ----------
    k : int, default=10
        Number of neighbours; at most all the other training rows are used.
    smoothing : float, default=1.0
        Laplace smoothing of the priors and likelihoods.
    metric : str or callable, default="euclidean"
        Any distance of :func:`sklearn.metrics.pairwise_distances`. Features are not scaled.
    neighbors : estimator, optional
        An index with ``fit`` and ``kneighbors``, used instead of the exact search and ``metric``.
    label_encoding : str, optional
        By default 0 is irrelevant. Under any encoding, an unknown cell is refused.
    sparse_output : bool, default=True
        Whether ``predict`` and ``predict_proba`` return sparse matrices.
    n_jobs : int, optional
        Threads for the search. By default, as many as BLAS may use.
    verbose : bool, default=False
        Show the progress of the search.

    Attributes
    ----------
    prior_ : ndarray of shape (n_labels,)
        The probability of each label.
    likelihood_ : ndarray of shape (2, n_labels, n_neighbours + 1)
        The probability of each neighbour count, given that the label is absent (0) or present (1).

    See Also
    --------
    skml_weaklabel.problem_transform.MCWD : Recover missing labels, then fit this classifier.

    References
    ----------
    Zhang and Zhou, Pattern Recognition 40(7), 2007, 2038-2048.

    Examples
    --------
    >>> from skml_weaklabel.adapt import MLkNN
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> y = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1]]
    >>> MLkNN(k=2).fit(X, y).predict_proba([[0.3]]).toarray()
    array([[0.8, 0.2]])
    """

    k: int = 10
    _: KW_ONLY
    smoothing: float = 1.0
    metric: Any = "euclidean"
    neighbors: Any = None
    label_encoding: str | None = None
    sparse_output: bool = True
    n_jobs: int | None = None
    verbose: bool = False

    def _learn(self, graph: NeighborGraph) -> None:
        """Count how often each label occurs among the neighbours of each training row."""
        nearest = graph.nearest(self.k)
        (n_rows, n_labels), n_counts = self._labels.shape, nearest.shape[1] + 1
        tallies = np.zeros(2 * n_labels * n_counts)
        for rows, counts in self._neighbor_counts(nearest):
            bins = (self._labels[rows] * n_labels + np.arange(n_labels)) * n_counts + counts
            tallies += np.bincount(bins.ravel(), minlength=len(tallies))
        smoothed = tallies.reshape(2, n_labels, n_counts) + self.smoothing
        self.likelihood_ = smoothed / smoothed.sum(axis=2, keepdims=True)
        self.prior_ = (self._labels.sum(axis=0) + self.smoothing) / (n_rows + 2 * self.smoothing)

    def _probabilities(self, X: Matrix) -> Array:
        nearest = self._nearest(X, self.likelihood_.shape[2] - 1)
        present = self.prior_[:, None] * self.likelihood_[1]
        table = present / (present + (1 - self.prior_[:, None]) * self.likelihood_[0])
        posterior = np.empty((len(nearest), self._label_count))
        for rows, counts in self._neighbor_counts(nearest):
            posterior[rows] = table[np.arange(self._label_count), counts]
        return posterior
