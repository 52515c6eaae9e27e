"""Ensembles of classifier chains."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed

from .._core.arrays import (
    Array,
    Matrix,
    MatrixLike,
    Seed,
    beside,
    new_features,
    training_features,
)
from .._core.parameters import NONE, Rule, integer, number, one_of, with_parameters
from .._core.process import keeps_process_settings, one_blas_thread
from .._estimators.base import ProbabilityClassifier, RoutingMixin
from .._estimators.defaults import CHANGES
from .._foreign.adapter import BASE_CLASSIFIER, Adapter, fit_link
from .._foreign.cloning import seeded_clone
from .._foreign.fit_arguments import Arguments, arguments_of_rows, given_arguments, require_known
from .._foreign.host import refuse_broken


@with_parameters
class ECC(RoutingMixin, ProbabilityClassifier):
    """An ensemble of classifier chains (Read, Pfahringer, Holmes and Frank), for complete labels.

    Each chain takes the labels in a random order, on a resample of the rows. A link learns its
    label from the features and the true earlier labels, and predicts from the predicted ones.

    Changed from the papers: the base is logistic regression, not an SVM, and the threshold is
    fixed, since one that matches the observed cardinality is too high when labels are missing.

    Parameters
    ----------
    classifier : estimator or dict, optional
        Any binary classifier; by default ``LogisticRegression(max_iter=1000)``. It receives the
        features unscaled, with missing values set to their column's mean. A dict changes the
        default's parameters, as setting ``classifier__C`` does.
    n_chains : int, default=10
        Number of chains.
    resample : "bootstrap", float or None, default="bootstrap"
        Each chain's rows: a bootstrap, this share without replacement, or all of them.
    order : sequence of int, optional
        One label order for all chains, in place of random ones.
    voting : {"hard", "soft"}, default="hard"
        ``predict_proba`` is the share of chains that predict a label, as in MEKA, or their mean
        confidence, as in Mulan. ``decision_function`` breaks tied votes by that confidence.
    threshold : float, default=0.5
        A label is predicted from this share on.
    label_encoding : str, optional
        By default 0 is irrelevant. Under any encoding, an unknown cell is refused.
    sparse_output : bool, default=True
        Whether ``predict`` and ``predict_proba`` return sparse matrices.
    n_jobs : int, optional
        Chains to fit at once, through joblib. By default one.
    random_state : int or RandomState, optional
        Seeds the orders, the rows, and a base that has no seed of its own.

    Attributes
    ----------
    orders_ : ndarray of shape (n_chains, n_labels)
        Each chain's labels, first to last.
    chains_ : list of lists
        The fitted links in that order; 0 or 1 stands for a label that was constant in its rows.

    See Also
    --------
    skml_weaklabel.adapt.MLkNN : A classifier by neighbours, for complete labels.
    skml_weaklabel.WeakLabelClassifier : Recover labels with any recoverer, then classify.

    References
    ----------
    Read, Pfahringer, Holmes and Frank, Machine Learning 85(3), 2011, 333-359.

    Examples
    --------
    >>> from skml_weaklabel.ensemble import ECC
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> y = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1]]
    >>> ECC(random_state=0).fit(X, y).predict([[4.8]]).toarray()
    array([[0, 1]])
    """

    classifier: Any = None
    _: KW_ONLY
    n_chains: int = 10
    resample: str | float | None = "bootstrap"
    order: Any = None
    voting: str = "hard"
    threshold: float = 0.5
    label_encoding: str | None = None
    sparse_output: bool = True
    n_jobs: int | None = None
    random_state: Seed = None

    _needs_complete_labels = True
    _with_defaults = ("classifier",)
    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "classifier": BASE_CLASSIFIER | CHANGES,
        "n_chains": integer(1),
        "resample": NONE | one_of("bootstrap") | number(0, 1, "(]"),
        "order": NONE | Rule("a sequence of label numbers", lambda value: np.ndim(value) == 1),
        "voting": one_of("hard", "soft"),
        "threshold": number(0, 1, "(]"),
    }

    @keeps_process_settings
    def fit(
        self, X: MatrixLike, y: MatrixLike, sample_weight: MatrixLike = None, **fit_params: Any
    ) -> Self:
        """Fit the chains.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features. NaN marks a missing value.
        y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
            Complete 0/1 labels.
        sample_weight : array-like of shape (n_rows,), optional
            Weights for the base classifier. Rows are resampled without regard to them.
        **fit_params
            Further arguments for the base. One with a value per row follows each chain's rows.

        Returns
        -------
        self
            The fitted classifier.
        """
        given, known = self._start_fit(X, y)
        features, self._means = training_features(given)
        self._is_sparse = sparse.issparse(features)
        n_rows, n_labels = known.shape
        if self.order is not None and sorted(self.order) != list(range(n_labels)):
            raise ValueError(f"order must list each of the {n_labels} label numbers once.")
        rng = check_random_state(self.random_state)
        if self.order is None:
            self.orders_ = np.array([rng.permutation(n_labels) for _ in range(self.n_chains)], int)
        else:
            self.orders_ = np.array([self.order] * self.n_chains, int)
        base = self._inner("classifier")
        refuse_broken(base)
        arguments = given_arguments(fit_params, sample_weight, n_rows)
        for name in arguments:
            require_known(base, name)
        plans = [(self._rows(n_rows, rng), order, rng.randint(2**31)) for order in self.orders_]
        with one_blas_thread():
            self.chains_ = Parallel(self.n_jobs)(
                delayed(_fit_chain)(
                    seeded_clone(base, seed),
                    features[rows],
                    known.relevant[rows][:, order],
                    arguments_of_rows(arguments, rows, n_rows),
                )
                for rows, order, seed in plans
            )
        return self

    def _default(self, name: str) -> Any:
        return LogisticRegression(max_iter=1000)

    def _probabilities(self, X: Matrix) -> Array:
        votes, confidence = self._poll(X)
        return votes / len(self.chains_) if self.voting == "hard" else confidence

    def _decide(self, X: Matrix) -> Array:
        votes, confidence = self._poll(X)
        if self.voting == "soft":
            return confidence - self.threshold + 1e-12
        needed = np.ceil(self.threshold * len(self.chains_) - 1e-9)
        # The confidence adds between 0.05 and 0.95 of a vote, so it decides only ties.
        return (votes - needed + 0.05 + 0.9 * confidence) / len(self.chains_)

    def _rows(self, n_rows: int, rng: np.random.RandomState) -> Array:
        if isinstance(self.resample, str):
            return rng.randint(n_rows, size=n_rows)
        return np.sort(rng.permutation(n_rows)[: max(1, round((self.resample or 1) * n_rows))])

    def _poll(self, X: Matrix) -> Array:
        """Return the number of votes for each cell, and its mean confidence."""
        features = new_features(X, self._means, self._is_sparse)
        totals = np.zeros((2, X.shape[0], self._label_count))
        for chain, order in zip(self.chains_, self.orders_, strict=True):
            totals[:, :, order] += _ask_chain(chain, features)
        totals[1] /= len(self.chains_)
        return totals


def _fit_chain(base: Any, X: Matrix, labels: Array, arguments: Arguments) -> list[Any]:
    links: list[Any] = []
    stacked = beside(X, labels)
    with one_blas_thread():
        for position, target in enumerate(labels.T.astype(np.int64)):
            if target.min() == target.max():
                links.append(int(target[0]))
                continue
            inputs = stacked[:, : X.shape[1] + position]
            links.append(fit_link(base, inputs, target, arguments))
    return links


def _ask_chain(links: list[Any], X: Matrix) -> Array:
    votes, confidence = answers = np.empty((2, X.shape[0], len(links)))
    for position, link in enumerate(links):
        if isinstance(link, int):
            answers[:, :, position] = link
            continue
        adapter, inputs = Adapter.around(link, 1), beside(X, votes[:, :position])
        votes[:, position] = adapter.predictions(inputs).ravel()
        confidence[:, position] = adapter.confidences(inputs).ravel()
    return answers
