"""Feature scaling, fitted on the training part alone."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.sparsefuncs import min_max_axis

from ._protocol import Split

#: Each choice, as tables name it.
SCALINGS = {"minmax": "min-max scaled", "standard": "standardised", "none": "unscaled"}


def scaled(split: Split, scaling: str) -> Split:
    """Sparse features are not shifted, which keeps them sparse and changes no distance."""
    is_sparse = sparse.issparse(split.X_train)
    if scaling == "none":
        return split
    if scaling == "minmax" and is_sparse:
        low, high = min_max_axis(split.X_train, axis=0, ignore_nan=True)
        factors = sparse.diags(1 / np.where(high > low, high - low, 1))
        return replace(split, X_train=split.X_train @ factors, X_test=split.X_test @ factors)
    scaler = MinMaxScaler() if scaling == "minmax" else StandardScaler(with_mean=not is_sparse)
    scaler.fit(split.X_train)
    return replace(
        split, X_train=scaler.transform(split.X_train), X_test=scaler.transform(split.X_test)
    )
