"""LSML."""

import math
from dataclasses import KW_ONLY
from typing import ClassVar

import numpy as np
from scipy import linalg

from .._core.arrays import Array, Matrix, Seed, to_dense
from .._core.linear import conjugate_gradients
from .._core.parameters import NON_NEGATIVE, NONE, POSITIVE, Rule, with_parameters
from .._labels.known import Labels
from ._iterative import IterativeClassifier, for_products

_RIDGE_STEPS = 15
_POWER_STEPS = 10


@with_parameters
class LSML(IterativeClassifier):
    """Label-specific features with missing labels (Huang and others, 2019).

    A non-negative matrix C of label correlations completes the labels Y, whose unknown cells are
    0, and a sparse linear model W predicts the result. With L the Laplacian of C, it lowers::

        |XW - YC|^2 / 2 + fidelity * |YC - Y|^2 / 2 + sparsity * |W|_1
            + correlation_sparsity * |C|_1 + smoothness * trace(W L W')

    It starts from ridge regression, and its accelerated proximal steps are short, so ``ridge``
    decides most of the result.

    The objective, the steps and the defaults are reconstructed from a third party's copy of the
    authors' code. As there, the step in C ignores the last term. That code gives every row unit
    length, and cuts the scores by the complete labels. Here the start is 15 steps of conjugate
    gradients, and a known negative keeps a target of 0 whatever YC says.

    Features are standardised. If two thirds of their cells are 0, they are shrunk into [-1, 1]
    instead, and the mostly filled ones are centred. The rows then get a mean squared length of 1.
    Unlike the source's, the threshold is learned from the weak labels.

    Parameters
    ----------
    ridge : float, default=2
        Penalty on the squared coefficients of the start. The source takes 1, 2, 4 or 8.
    fidelity : float, default=100
        Weight of keeping the completed labels near the given ones; the source's lambda 1.
    sparsity : float, default=1e-5
        Penalty on the absolute coefficients; lambda 2.
    correlation_sparsity : float, default=1e-3
        Penalty on the correlations; lambda 3.
    smoothness : float, default=1e-5
        Weight of giving correlated labels like coefficients; lambda 4.
    max_iter : int, default=30
        Most rounds, each of one step in C and one in W.
    tol : float, default=0.01
        Stop when a round changes the two squared terms by less than this share.
    threshold : float, optional
        By default it is learned on held-out rows, by further fits. Targets are 0 and 1.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    sparse_output : bool, default=True
        Whether ``predict`` returns a sparse matrix.
    random_state : int or RandomState, optional
        Seeds the held-out rows and the estimate of the step size.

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
    label_correlation_ : ndarray of shape (n_labels, n_labels)
        C: how much the label of its row adds to the label of its column.
    n_iter_ : int
        Rounds taken.

    See Also
    --------
    GLOCAL : A linear model of low rank, with label correlations for groups of rows.
    PropensityClassifier : Corrected probabilities from incomplete labels.

    References
    ----------
    Huang and others, Information Sciences, 2019.
    """

    ridge: float = 2.0
    _: KW_ONLY
    fidelity: float = 100.0
    sparsity: float = 1e-5
    correlation_sparsity: float = 1e-3
    smoothness: float = 1e-5
    max_iter: int = 30
    tol: float = 0.01
    threshold: float | None = None
    label_encoding: str | None = None
    sparse_output: bool = True
    random_state: Seed = None

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "ridge": POSITIVE,
        "fidelity": NON_NEGATIVE,
        "sparsity": NON_NEGATIVE,
        "correlation_sparsity": NON_NEGATIVE,
        "smoothness": NON_NEGATIVE,
        "tol": NON_NEGATIVE,
        "threshold": NONE | NON_NEGATIVE,
    }

    def _weights(self, X: Matrix, known: Labels, random: np.random.RandomState) -> Array:
        X, Y, may_be_relevant = for_products(X), known.positives, ~known.irrelevant
        together, cross = to_dense(Y.T @ Y), X.T @ to_dense(Y)
        norms = [
            _largest_eigenvalue(X, random),
            math.sqrt(_norm(cross.T @ cross)),
            (1 + self.fidelity) * _norm(together),
        ]
        ridge = float(self.ridge)
        W = conjugate_gradients(lambda V: X.T @ (X @ V) + ridge * V, cross, _RIDGE_STEPS)
        C, scores = np.zeros_like(together), X @ W
        last_W, last_C, last_scores = W, C, scores
        pace, last_pace, misfit = 1.0, 1.0, math.inf
        self.n_iter_ = 0
        while self.n_iter_ < self.max_iter:
            self.n_iter_ += 1
            bend = self.smoothness * _coupling(C)
            # The Frobenius norm bounds the spectral one, and needs no decomposition in each round.
            step = 1 / (math.sqrt(2) * math.hypot(*norms, linalg.norm(bend)))
            momentum = (last_pace - 1) / pace
            last_pace, pace = pace, (1 + math.sqrt(1 + 4 * pace**2)) / 2

            ahead, last_C = C + momentum * (C - last_C), C
            gradient = Y.T @ (may_be_relevant * (Y @ ahead - scores))
            gradient += self.fidelity * (together @ ahead - together)
            C = np.maximum(ahead - step * (gradient + self.correlation_sparsity), 0)

            ahead, last_W = W + momentum * (W - last_W), W
            completed = Y @ C
            targets = may_be_relevant * completed
            errors = scores + momentum * (scores - last_scores) - targets
            W = ahead - step * (X.T @ errors + ahead @ (self.smoothness * _coupling(C)))
            W -= W.clip(-step * self.sparsity, step * self.sparsity)
            last_scores, scores = scores, X @ W

            last_misfit, misfit = misfit, np.square(scores - targets).sum()
            misfit += self.fidelity * np.square(completed - known.relevant).sum()
            if (1 - self.tol) * last_misfit < misfit < (1 + self.tol) * last_misfit:
                break
        self.label_correlation_ = C.astype(float)
        return W


def _coupling(C: Array) -> Array:
    """Return the Laplacian of ``C`` plus its transpose."""
    return 2 * np.diag(C.sum(axis=1)) - C - C.T


def _norm(semidefinite: Array) -> float:
    return float(linalg.eigvalsh(semidefinite)[-1])


def _largest_eigenvalue(X: Matrix, random: np.random.RandomState) -> float:
    """Return that of ``X.T @ X``, without making the product."""
    vector = random.uniform(size=X.shape[1]).astype(X.dtype)
    for _ in range(_POWER_STEPS):
        vector = X.T @ (X @ (vector / linalg.norm(vector)))
    return float(linalg.norm(vector))
