"""The protocol: split the rows, hide labels in the training part, and scale by that part."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.sparsefuncs import min_max_axis

from .._core.arrays import Array, Matrix
from .._core.labels import parse_labels
from ..dataset import SCHEMES, Dataset, default_cap, hide_labels

#: The MCWD paper's.
TEST_SHARE = 0.3
#: Each scaling, as tables name it.
SCALINGS = {"minmax": "min-max scaled", "standard": "standardised", "none": "unscaled"}


@dataclass(frozen=True)
class Split:
    X_train: Matrix
    X_test: Matrix
    #: What the methods see, in ``encoding``.
    y_weak: Array
    encoding: str
    #: The training labels before hiding; only the oracles may learn from them.
    y_train: Array
    y_test: Array
    #: For the methods' own random choices.
    seed: int

    @property
    def observed(self) -> Array:
        """The weak labels with unknown taken as irrelevant."""
        return parse_labels(self.y_weak, self.encoding).relevant.astype(np.int64)


def make_split(
    data: Dataset,
    seed: int,
    repeat: int = 0,
    scheme: str = "cap",
    rate: float = 0.5,
    cap: int | None = None,
    test_share: float = TEST_SHARE,
) -> Split:
    """Split and hide. The rows depend on ``seed`` and ``repeat`` alone, never on the labels."""
    split_seed, hide_seed, method_seed = map(
        int, np.random.SeedSequence([seed, repeat]).generate_state(3) >> 1
    )
    rows = np.arange(len(data.y))
    train, test = map(
        np.sort, train_test_split(rows, test_size=test_share, random_state=split_seed)
    )
    y_train = data.y[train]
    if scheme == "none":
        y_weak, encoding = y_train, data.label_encoding
    else:
        cap = cap or default_cap(data.y) if scheme == "cap" else None
        y_weak = hide_labels(y_train, scheme, max_labels=cap, rate=rate, random_state=hide_seed)
        encoding = SCHEMES[scheme]
    return Split(data.X[train], data.X[test], y_weak, encoding, y_train, data.y[test], method_seed)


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
