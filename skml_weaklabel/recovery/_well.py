"""WELL with one shared similarity."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from .._core.arrays import Array, Seed, Sparse
from .._core.notices import warn
from .._core.parameters import NON_NEGATIVE, NONE, POSITIVE, Rule, one_of, with_parameters
from .._core.sklearn_warnings import ConvergenceWarning
from .._labels.known import Labels
from .._neighbors.graph import NeighborGraph, adjacency, laplacian_of
from ._base import NeighborRecoverer
from ._holdout import above_learned_cut

# On the projected gradient, whose unit is the cost of one positive.
_TOLERANCE = 1e-3


@with_parameters
class WELLRecoverer(NeighborRecoverer):
    """Complete a label matrix with WELL (Sun, Zhang and Zhou, 2010), with one shared similarity.

    For each label it finds the scores ``f`` in [0, 1] that minimise
    ``sum(f) + alpha * f'Gf + beta * sum((f - 1)**2 over the known positives)``, where ``G`` is
    the Laplacian of an RBF similarity between rows.

    The objective is reconstructed from a third party's code. The paper's per-label similarities
    with a low-rank basis are left out. The similarity is changed to a sparse neighbour graph with
    a mean degree of 1, ``alpha`` is lowered from 100 to suit it, and the threshold is learned.
    Known negatives, which the paper does not have, are held at 0.

    Parameters
    ----------
    k : int, default=10
        Neighbours of each row in the graph.
    alpha : float, default=10
        Weight of smoothness. Large values give all rows the same score.
    beta : float, default=10
        Weight of the known positives.
    threshold : float or {"objective", "min_cut"}, optional
        By default it is learned on held-out cells. A number is a fixed threshold. ``"objective"``
        is the original rounding: for each label, the threshold with the lowest objective.
        ``"min_cut"`` minimises the objective over all 0/1 vectors.
    max_iter : int, default=2000
        Most steps of the solver.
    metric : str or callable, default="euclidean"
        Any distance of :func:`sklearn.metrics.pairwise_distances`. Features are not scaled.
    neighbors : estimator, optional
        An index with ``fit`` and ``kneighbors``, used instead of the exact search and ``metric``.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    n_jobs : int, optional
        Threads for the search. By default, as many as BLAS may use.
    random_state : int or RandomState, optional
        Seeds the choice of the held-out cells.
    verbose : bool, default=False
        Show the progress of the search.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows, n_labels)
        The completed 0/1 labels.
    scores_ : ndarray of shape (n_rows, n_labels)
        The minimiser ``f``.
    n_iter_ : int
        Steps taken for the slowest label.

    See Also
    --------
    MLMLRecoverer : Smooths over correlated labels too.
    skml_weaklabel.problem_transform.WeakLabelClassifier : Fit a classifier on the result.

    References
    ----------
    Sun, Zhang and Zhou, AAAI 2010, 593-598.
    """

    k: int = 10
    _: KW_ONLY
    alpha: float = 10.0
    beta: float = 10.0
    threshold: float | str | None = None
    max_iter: int = 2000
    metric: Any = "euclidean"
    neighbors: Any = None
    label_encoding: str | None = None
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: bool = False

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "alpha": NON_NEGATIVE,
        "beta": POSITIVE,
        "threshold": NONE | NON_NEGATIVE | one_of("objective", "min_cut"),
    }

    def _recover(self, graph: NeighborGraph, known: Labels) -> tuple[Array, Array]:
        edges = self.alpha * self._similarity(graph)
        scores, self.n_iter_ = self._minimise(edges, known)
        if self.threshold is None:
            return above_learned_cut(
                scores, lambda fewer: self._minimise(edges, fewer)[0], known, self.random_state
            ), scores
        if not isinstance(self.threshold, str):
            return scores > self.threshold, scores
        # What a row saves by being 1, edges aside; a known negative can never afford it.
        gains = self.beta * known.relevant - 1.0 - known.irrelevant * (1 + edges.sum(axis=1).A)
        if self.threshold == "min_cut":
            return np.column_stack([_minimum_cut(edges, gain) for gain in gains.T]), scores
        columns = zip(gains.T, scores.T, strict=True)
        return np.column_stack([_best_level_set(edges, *column) for column in columns]), scores

    def _similarity(self, graph: NeighborGraph) -> Sparse:
        distances = graph.distances(self.k)
        width = distances.mean() if distances.any() else 1
        weights = np.exp(-((distances / width) ** 2) / 2)
        directed = adjacency(graph.nearest(self.k), len(distances), weights)
        similarity = directed.maximum(directed.T)
        return similarity * (len(distances) / max(similarity.sum(), 1e-300))

    def _minimise(self, edges: Sparse, known: Labels) -> tuple[Array, int]:
        scores, most_steps = np.zeros(known.shape), 1
        laplacian = 2 * laplacian_of(edges)
        # A few labels at a time stay in the cache, and wait less for the slowest.
        for start in range(0, known.shape[1], 16):
            labels = slice(start, start + 16)
            scores[:, labels], steps = self._descend(laplacian, known.of_labels(labels))
            most_steps = max(most_steps, steps)
        return scores, most_steps

    def _descend(self, laplacian: Sparse, known: Labels) -> tuple[Array, int]:
        """Accelerated projected gradients, which restart when they overshoot."""
        pull = 2.0 * self.beta * known.relevant
        # A diagonal bound on the curvature gives each cell its own safe step.
        curvature = np.maximum(2 * laplacian.diagonal()[:, None] + pull, 1)
        ceiling, constant = 1.0 - known.irrelevant, 1 - pull
        scores = ahead = np.zeros(known.shape)
        age = np.zeros(known.shape[1])
        for step in range(1, self.max_iter + 1):
            gradient = laplacian @ ahead + pull * ahead + constant
            moved = np.clip(ahead - gradient / curvature, 0, ceiling)
            projected, change = (ahead - moved) * curvature, moved - scores
            if np.abs(projected).max() < _TOLERANCE:
                return moved, step
            age = np.where(np.einsum("ij,ij->j", projected, change) > 0, 0, age + 1)
            scores, ahead = moved, moved + age / (age + 3) * change
        warn(
            f"WELL did not converge in max_iter={self.max_iter} steps. Raise it, or lower alpha.",
            ConvergenceWarning,
        )
        return scores, self.max_iter


def _minimum_cut(edges: Sparse, gains: Array) -> Array:
    """Return the rows whose gains most exceed the edges that leave them.

    That is exact to the precision of SciPy's integer capacities.
    """
    n_rows = len(gains)
    source, sink = n_rows, n_rows + 1
    nothing = sparse.csr_matrix((1, 1))
    network = sparse.bmat(
        [
            [edges, None, np.maximum(-gains, 0)[:, None]],
            [np.maximum(gains, 0)[None], nothing, None],
            [None, None, nothing],
        ],
        format="csr",
    )
    network.data = np.rint(network.data * (2**29 / network.data.max(initial=1)))
    network = network.astype(np.int32)
    spare = (network - maximum_flow(network, source, sink).flow) > 0
    return np.isin(np.arange(n_rows), breadth_first_order(spare, source, return_predecessors=False))


def _best_level_set(edges: Sparse, gains: Array, scores: Array) -> Array:
    """Do as ``_minimum_cut``, among the choices that a threshold on ``scores`` can make."""
    levels, level = np.unique(-scores, return_inverse=True)
    pairs = edges.tocoo()
    # A row that joins cuts its edges to later rows, and mends those to earlier ones.
    signed = pairs.data * np.sign(level[pairs.col] - level[pairs.row])
    costs = np.bincount(level[pairs.row], signed, len(levels)) - np.bincount(level, gains)
    return level < np.append(0, costs.cumsum()).argmin()
