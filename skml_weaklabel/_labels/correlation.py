"""What several methods learn from incomplete labels: their correlations."""

from scipy import sparse

from .._core.arrays import Array


def label_correlation(relevant: Array, smoothing: float) -> Array:
    """Return the smoothed share of rows with label a that also have label b, at (a, b)."""
    labels = sparse.csr_matrix(relevant, dtype=float)
    together = (labels.T @ labels).toarray()
    return (together + smoothing) / (together.diagonal()[:, None] + 2 * smoothing)
