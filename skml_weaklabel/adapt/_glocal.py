"""GLOCAL."""

import warnings
from dataclasses import KW_ONLY
from typing import ClassVar

import numpy as np
from sklearn.cluster import KMeans

from .._core.arrays import Array, Matrix, Seed
from .._core.parameters import NON_NEGATIVE, NONE, POSITIVE, Rule, integer, number, with_parameters
from .._labels.known import Labels
from ._glocal_factors import Factors, Penalties
from ._iterative import IterativeClassifier, for_products

_KMEANS_STEPS = 10


@with_parameters
class GLOCAL(IterativeClassifier):
    """Global and local label correlation (Zhu, Kwok and Zhou, 2018).

    The labels Y, as 1 and -1, are factored into latent labels V and their meanings U, and W
    predicts V from the features. So the scores are F = XWU'. Each group b of similar rows learns a
    Laplacian of the labels, as a factor Z_b with rows of unit length. Up to weights, it lowers::

        |known cells of Y - VU'|^2 + |V - XW|^2 + |V|^2 + |U|^2 + |W|^2
            + sum over b of (|F_b Z_b|^2 + share of rows in b * |F Z_b|^2)

    The objective is reconstructed from what appears to be the authors' code. As there, the weights
    are scaled by the number of known cells over their term's size, except that ``ridge`` is
    independent of the number of features. The defaults are ours. It starts from the labels'
    singular vectors, not at random, and takes a few conjugate gradient steps in each factor, not
    many of steepest descent. W has an intercept. If under a third of the known cells are negative,
    the unknown ones count as negatives too.

    Features are standardised. If two thirds of their cells are 0, they are shrunk into [-1, 1]
    instead, and the mostly filled ones are centred. The rows then get a mean squared length of 1.
    Unlike the source's, the threshold is learned from the weak labels.

    Parameters
    ----------
    rank : int, default=100
        Most latent labels, and columns of each Z. Time grows with it; rare labels need a high one.
    n_groups : int, default=4
        Groups of rows, which k-means finds.
    coupling : float, default=1
        Weight of the features' agreement with the latent labels.
    local_weight : float, default=1e-3
        Weight of a group's Laplacian on its own rows.
    global_weight : float, default=1e-3
        Weight of every group's Laplacian on all rows.
    factor_ridge : float, default=0.01
        Penalty on the squares of U and V.
    ridge : float, default=2
        Penalty on the squares of W, as in a ridge regression of V on the features.
    max_iter : int, default=5
        Rounds over Z, V, U and W. The source takes up to 15 from its random start.
    threshold : float, optional
        By default it is learned on held-out rows, by further fits. Targets are -1 and 1.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    sparse_output : bool, default=True
        Whether ``predict`` returns a sparse matrix.
    random_state : int or RandomState, optional
        Seeds the held-out rows, the groups and the start of each Z.

    Attributes
    ----------
    feature_limits_ : ndarray of shape (2, n_features)
        Features are first clipped to these, as by :class:`~skml_weaklabel.preprocessing.Clipper`.
    coef_ : ndarray of shape (n_labels, n_features)
        The coefficients of the linear model, for the features as they were given.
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
    objective_ : ndarray of shape (n_rounds,)
        The objective after each round.
    n_iter_ : int
        Rounds taken.

    See Also
    --------
    LSML : A sparse linear model, with one matrix of label correlations.
    PropensityClassifier : Corrected probabilities from incomplete labels.

    References
    ----------
    Zhu, Kwok and Zhou, IEEE Transactions on Knowledge and Data Engineering, 2018.
    """

    rank: int = 100
    _: KW_ONLY
    n_groups: int = 4
    coupling: float = 1.0
    local_weight: float = 1e-3
    global_weight: float = 1e-3
    factor_ridge: float = 1e-2
    ridge: float = 2.0
    max_iter: int = 5
    threshold: float | None = None
    label_encoding: str | None = None
    sparse_output: bool = True
    random_state: Seed = None

    _neutral_cut: ClassVar[float] = 0.0
    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "rank": integer(1),
        "n_groups": integer(1),
        "coupling": POSITIVE,
        "local_weight": NON_NEGATIVE,
        "global_weight": NON_NEGATIVE,
        "factor_ridge": POSITIVE,
        "ridge": POSITIVE,
        "threshold": NONE | number(-1, 1),
    }

    def _weights(self, X: Matrix, known: Labels, random: np.random.RandomState) -> Array:
        # Without negatives to learn from, predicting 1 everywhere would fit the known cells.
        counted = ~known.unknown | known.has_scarce_negatives()
        rank, groups = min(self.rank, *known.shape), self._groups(X, random)
        penalties = self._penalties(counted, rank, len(groups))
        factors = Factors(for_products(X), known.relevant, counted, groups, rank, penalties, random)
        self.objective_ = np.array([factors.improve() for _ in range(self.max_iter)])
        self.n_iter_ = self.max_iter
        return factors.W @ factors.U.T

    def _groups(self, X: Matrix, random: np.random.RandomState) -> list[Array]:
        n_groups = min(self.n_groups, X.shape[0])
        means = KMeans(n_groups, n_init=1, max_iter=_KMEANS_STEPS, random_state=random)
        with warnings.catch_warnings():
            # Repeated rows can leave a group empty, which does no harm.
            warnings.filterwarnings("ignore", "Number of distinct clusters")
            numbers = means.fit_predict(X)
        return [np.flatnonzero(numbers == number) for number in np.unique(numbers)]

    def _penalties(self, counted: Array, rank: int, n_groups: int) -> Penalties:
        (n_rows, n_labels), n_cells = counted.shape, int(counted.sum())
        per_latent_cell = n_cells / (n_rows * rank)
        return Penalties(
            coupling=self.coupling * per_latent_cell,
            within_group=self.local_weight * n_cells / (n_rows / n_groups) ** 2,
            overall=self.global_weight * n_cells / n_rows**2,
            on_V=self.factor_ridge * per_latent_cell,
            on_U=self.factor_ridge * n_cells / (n_labels * rank),
            on_W=self.ridge * self.coupling * per_latent_cell,
        )
