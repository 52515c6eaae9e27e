"""Multi-label learning with missing labels, by smoothing over rows and labels."""

from dataclasses import KW_ONLY
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy import linalg, sparse
from sklearn.metrics.pairwise import cosine_similarity

from .._core.arrays import Array, Matrix, Seed, Sparse
from .._core.linear import conjugate_gradients
from .._core.parameters import NON_NEGATIVE, NONE, Rule, integer, number, one_of, with_parameters
from .._core.process import one_blas_thread
from .._labels.known import Labels
from .._neighbors.graph import NeighborGraph, adjacency
from ._base import NeighborRecoverer
from ._holdout import above_learned_cut


@with_parameters
class MLMLRecoverer(NeighborRecoverer):
    """Complete a label matrix with MLML (Wu, Liu, Wang, Hu and Ji, 2014).

    With ``Y`` as +1, -1 and 0 for unknown, it solves
    ``(I + row_weight * Lx) Z + label_weight * Z Lc = Y``, where ``Lx`` and ``Lc`` are the
    normalised Laplacians of a graph of rows and a graph of labels.

    The objective and the graphs are reconstructed from a third party's port. The paper tunes the
    two weights; here they are fixed. The threshold is learned, since the paper's is 0, and with
    positives only ``Z`` is never negative.

    Parameters
    ----------
    k : int, default=20
        Neighbours of each row in the graph.
    row_weight, label_weight : float, default=1
        Weights of smoothness over similar rows and over correlated labels.
    width_neighbor : int, default=7
        The distance to this neighbour is a row's kernel width.
    eta : float, default=10
        Two labels have similarity ``exp(-eta * (1 - cosine))``.
    solver : {"exact", "approximate"}, default="exact"
        The paper's approximation smooths over rows and then over labels.
    threshold : float, optional
        By default it is learned on held-out cells. 0 gives the published sign rule.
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
        The solution ``Z``.

    See Also
    --------
    WELLRecoverer : Smooths each label over similar rows only.
    skml_weaklabel.problem_transform.WeakLabelClassifier : Fit a classifier on the result.

    References
    ----------
    Wu, Liu, Wang, Hu and Ji, ICPR 2014, 1964-1968.
    """

    k: int = 20
    _: KW_ONLY
    row_weight: float = 1.0
    label_weight: float = 1.0
    width_neighbor: int = 7
    eta: float = 10.0
    solver: str = "exact"
    threshold: float | None = None
    metric: Any = "euclidean"
    neighbors: Any = None
    label_encoding: str | None = None
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: bool = False

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "row_weight": NON_NEGATIVE,
        "label_weight": NON_NEGATIVE,
        "width_neighbor": integer(1),
        "eta": NON_NEGATIVE,
        "solver": one_of("exact", "approximate"),
        "threshold": NONE | number(-1, 1),
    }

    def _recover(self, graph: NeighborGraph, known: Labels) -> tuple[Array, Array]:
        solve = partial(self._solve, _normalised_laplacian(self._row_similarity(graph)))
        with one_blas_thread():
            scores = solve(known)
            if self.threshold is None:
                return above_learned_cut(scores, solve, known, self.random_state), scores
        return scores > self.threshold, scores

    def _row_similarity(self, graph: NeighborGraph) -> Sparse:
        distances, nearest = graph.distances(self.k), graph.nearest(self.k)
        widths = distances[:, : self.width_neighbor].max(axis=1, initial=0)
        # A row with many duplicates has no width of its own.
        widths[widths == 0] = widths.mean() or 1
        weights = np.exp(-(distances**2) / (widths[:, None] * widths[nearest]))
        directed = adjacency(nearest, len(nearest), weights)
        return (directed + directed.T) / 2

    def _solve(self, row_laplacian: Sparse, known: Labels) -> Array:
        signs = known.relevant.astype(float) - known.irrelevant
        cosines = cosine_similarity(signs.T)
        np.fill_diagonal(cosines, 1)
        label_laplacian = _normalised_laplacian(np.exp(-self.eta * (1 - cosines))).toarray()
        # In the labels' eigenvectors the equation falls apart into one sparse system per column.
        eigenvalues, rotation = linalg.eigh(label_laplacian)
        stiffness = 1 + self.label_weight * eigenvalues
        inner, outer = (stiffness, 1) if self.solver == "exact" else (1, stiffness)
        rotated = conjugate_gradients(
            lambda Z: inner * Z + self.row_weight * (row_laplacian @ Z), signs @ rotation
        )
        # Rounding keeps the rotation's noise from turning a 0 into a positive.
        return np.round(rotated / outer @ rotation.T, 12)


def _normalised_laplacian(similarity: Matrix) -> Sparse:
    similarity = sparse.csr_matrix(similarity)
    degrees = similarity.sum(axis=1).A1
    scale = sparse.diags(1 / np.sqrt(np.where(degrees > 0, degrees, np.inf)))
    return (sparse.identity(len(degrees)) - scale @ similarity @ scale).tocsr()
