"""Putting the features on one scale, so that no column decides every distance."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.sparsefuncs import min_max_axis

from .._core.arrays import Matrix


def scale_features(scaling: str, train: Matrix, *others: Matrix) -> list[Matrix]:
    """Return ``train`` and ``others``, all scaled by what ``train`` holds.

    Sparse features are not shifted, which keeps them sparse and changes no distance.
    """
    parts, is_sparse = [train, *others], sparse.issparse(train)
    if scaling == "none":
        return parts
    if scaling == "minmax" and is_sparse:
        low, high = min_max_axis(train, axis=0, ignore_nan=True)
        factors = sparse.diags(1 / np.where(high > low, high - low, 1))
        return [part @ factors for part in parts]
    scaler = MinMaxScaler() if scaling == "minmax" else StandardScaler(with_mean=not is_sparse)
    scaler.set_output(transform="default").fit(train)
    return [scaler.transform(part) for part in parts]
