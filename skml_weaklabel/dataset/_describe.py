"""Statistics of a data set."""

from typing import Any

import numpy as np
from scipy import sparse

from ._dataset import Dataset


def describe(dataset: Dataset) -> dict[str, Any]:
    """Return the usual statistics of a multi-label data set.

    Only known positives count as labels, so with missing labels the figures are too low.

    Parameters
    ----------
    dataset : Dataset
        The data.

    Returns
    -------
    dict
        ``rows``; ``features`` (columns of ``X``, as it is stored); ``labels``;
        ``cardinality`` (mean labels per row); ``density`` (cardinality over labels);
        ``distinct_label_sets``; ``mean_imbalance`` and ``max_imbalance`` (how many times rarer
        than the commonest a label is, over those seen; ``None`` if none is);
        ``unknown_cells`` (NaN in ``y``); ``empty_rows`` (with no known positive);
        ``labels_never_seen`` (a list of names).

    See Also
    --------
    skml_weaklabel.workflows.describe : The statistics of a data file.
    skml_weaklabel.dataset.Dataset : Features and labels with their names.

    Examples
    --------
    >>> from skml_weaklabel.dataset import Dataset, describe
    >>> describe(Dataset([[0], [1]], [[1, 1, 0], [1, 0, 0]]))["cardinality"]
    1.5
    """
    if not isinstance(dataset, Dataset):
        raise TypeError("describe takes a Dataset: use load(path), or Dataset(X, y).")
    relevant = sparse.csr_matrix(dataset.y == 1)
    relevant.sort_indices()
    label_sets = np.split(relevant.indices, relevant.indptr[1:])[:-1]
    n_rows, n_labels = relevant.shape
    counts = relevant.getnnz(axis=0)
    imbalance = counts.max() / counts[counts > 0]
    cardinality = float(counts.sum() / max(n_rows, 1))
    return {
        "rows": n_rows,
        "features": dataset.X.shape[1],
        "labels": n_labels,
        "cardinality": cardinality,
        "density": cardinality / n_labels,
        "distinct_label_sets": len({row.tobytes() for row in label_sets}),
        "mean_imbalance": float(imbalance.mean()) if counts.any() else None,
        "max_imbalance": float(imbalance.max()) if counts.any() else None,
        "unknown_cells": 0 if dataset.sparse_labels else int(np.isnan(dataset.y).sum()),
        "empty_rows": int((relevant.getnnz(axis=1) == 0).sum()),
        "labels_never_seen": [dataset.label_names[i] for i in np.flatnonzero(counts == 0)],
    }
