"""Binary relevance by nearest neighbours."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np

from .._core.arrays import Array, Matrix
from .._core.parameters import Rule, one_of, with_parameters
from ._neighbor_votes import NeighborClassifier


@with_parameters
class BRkNN(NeighborClassifier):
    """BRkNN (Spyromitros, Tsoumakas and Vlahavas, 2008), for complete labels.

    A label's probability is the share of the nearest training rows that have it.

    Parameters
    ----------
    k : int, default=10
        Number of neighbours; at most all the training rows are used.
    rule : {"majority", "count"}, default="majority"
        Predict the labels of more than half the neighbours, like scikit-multilearn's
        ``BRkNNaClassifier``. Or predict as many of the likeliest labels as the neighbours have
        on average, which is BRkNN-b; of tied labels, the earlier column wins.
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

    See Also
    --------
    MLkNN : Learn what each count of neighbours means for a label.

    References
    ----------
    Spyromitros, Tsoumakas and Vlahavas, An Empirical Study of Lazy Multilabel Classification
    Algorithms, SETN 2008.

    Examples
    --------
    >>> from skml_weaklabel.adapt import BRkNN
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> y = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1]]
    >>> BRkNN(k=4).fit(X, y).predict_proba([[0.3]]).toarray()
    array([[0.75, 0.25]])
    """

    k: int = 10
    _: KW_ONLY
    rule: str = "majority"
    metric: Any = "euclidean"
    neighbors: Any = None
    label_encoding: str | None = None
    sparse_output: bool = True
    n_jobs: int | None = None
    verbose: bool = False

    _parameter_rules: ClassVar[dict[str, Rule]] = {"rule": one_of("majority", "count")}
    _ranks_by_probability = True

    def _decide(self, X: Matrix) -> Array:
        shares = self._probabilities(X)
        if self.rule == "majority":
            return shares - 0.5
        n_wanted = np.rint(shares.sum(axis=1).round(9)).astype(int)
        # Less than one neighbour's vote, so it only breaks ties.
        shares -= np.linspace(0, 0.5 / self.k, self._label_count)
        ranked = np.pad(-np.sort(-shares), ((0, 0), (1, 1)), constant_values=(2, -1))
        rows = np.arange(len(shares))
        return shares - (ranked[rows, n_wanted] + ranked[rows, n_wanted + 1])[:, None] / 2

    def _probabilities(self, X: Matrix) -> Array:
        nearest = self._nearest(X, min(self.k, len(self._labels)))
        counts = [block for _, block in self._neighbor_counts(nearest)]
        return np.vstack(counts) / nearest.shape[1]
