"""Forms of the features that do not depend on their units."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..._core.arrays import Array, Matrix, to_dense
from .task import State, Views

_QUANTILES = np.linspace(0, 1, 101)


def fit_views(X: Matrix) -> State:
    if not sparse.issparse(X):
        centre, ranges = X.mean(axis=0), np.ptp(X, axis=0)
        # Dividing by the range first keeps the squares of extreme units finite.
        spread = np.where(ranges > 0, ranges, np.inf)
        deviation = ((X - centre) / spread).std(axis=0)
        return {
            "centre": centre,
            "unit": np.where(deviation > 0, deviation, 1) * spread,
            "quantiles": np.quantile(X, _QUANTILES, axis=0),
        }
    counts = np.bincount(X.indices, minlength=X.shape[1])
    totals = np.bincount(X.indices, np.abs(X.data), minlength=X.shape[1])
    # A measurement among one-hot or word columns, such as a year, has no meaningful zero.
    full = np.flatnonzero(counts > X.shape[0] / 2)
    measured = full[[len(np.unique(column)) > 2 for column in X[:, full].toarray().T]]
    return {
        "inverse_unit": counts / np.where(totals > 0, totals, 1),
        "idf": np.log((1 + X.shape[0]) / (1 + counts)) + 1,
        "measured": measured,
        "quantiles": np.quantile(X[:, measured].toarray(), _QUANTILES, axis=0),
    }


def make_views(state: State, X: Matrix) -> Views:
    """Return two views for kernels, one for trees, and the 0/1 conditions for rules."""
    if not sparse.issparse(X):
        standard = np.clip((X - state["centre"]) / state["unit"], -5, 5)
        ranks = _ranks(X, state["quantiles"])
        low, high = state["quantiles"][[10, 90]]
        conditions = sparse.hstack([sparse.csr_matrix(X < low), sparse.csr_matrix(X > high)])  # noqa: SIM300
        return {
            "first": standard,
            "second": ranks,
            "trees": standard,
            "conditions": conditions.tocsr(),
        }
    scaled = X.copy()
    scaled.data *= state["inverse_unit"][X.indices]
    scaled.data = np.sign(scaled.data) * np.log2(1 + np.abs(scaled.data))
    measured = state["measured"]
    if len(measured):
        scaled.data[np.isin(X.indices, measured)] = 0
        ranks = sparse.csr_matrix(_ranks(to_dense(X[:, measured]), state["quantiles"]))
        scaled += sparse.csr_matrix((ranks.data, measured[ranks.indices], ranks.indptr), X.shape)
    return {
        "first": normalize(scaled @ sparse.diags(state["idf"])),
        "second": normalize(scaled),
        "trees": scaled,
        "conditions": scaled > 0,
    }


def _ranks(X: Array, quantiles: Array) -> Array:
    ranks = np.empty(X.shape)
    for column, marks in enumerate(quantiles.T):
        values, first, counts = np.unique(marks, return_index=True, return_counts=True)
        middles = (first + (counts - 1) / 2) / (len(marks) - 1)
        ranks[:, column] = np.interp(X[:, column], values, middles)
    return ranks
