"""The protocol: split the rows, hide labels in the training part, and scale by that part."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.model_selection import train_test_split

from .._core.arrays import Array, Matrix
from .._core.labels import parse_labels
from .._core.scaling import scale_features
from ..dataset import SCHEMES, Dataset, default_cap, hide_labels

#: The MCWD paper's.
TEST_SHARE = 0.3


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
    X_train, X_test = scale_features(scaling, split.X_train, split.X_test)
    return replace(split, X_train=X_train, X_test=X_test)
