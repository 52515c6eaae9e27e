"""Checking the splits that a researcher brings."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._core.process import seeded_globals
from ..dataset import Dataset

Rows = tuple[Array, Array]


def fixed_splits(name: str, data: Dataset, given: Any, seed: int) -> list[Rows]:
    """Return each split's training and test rows, from pairs or a scikit-learn splitter."""
    if hasattr(given, "get_n_splits"):
        given = _split_by(given, name, data, seed)
    pairs = list(given) if isinstance(given, Iterable) else []
    if not pairs or not all(_is_pair(pair) for pair in pairs):
        raise ValueError(
            f"The splits of {name} must be a splitter, or a list of pairs of row numbers, as in "
            "[(train_rows, test_rows)]. For a number of random splits, use repeats=."
        )
    splits = [(np.asarray(train), np.asarray(test)) for train, test in pairs]
    for train, test in splits:
        for rows in (train, test):
            if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= len(data.y):
                raise ValueError(
                    f"The splits of {name} must hold row numbers from 0 to {len(data.y) - 1}."
                )
        if len(shared := np.intersect1d(train, test)):
            raise ValueError(
                f"Row {shared[0]} of {name} both trains and tests in one split. Keep them apart."
            )
    return splits


def _split_by(splitter: Any, name: str, data: Dataset, seed: int) -> list[Any]:
    try:
        # A splitter without a seed draws from the global generators, and the host's takes none.
        with seeded_globals(seed % 2**32):
            return list(splitter.split(data.X, data.y))
    except ValueError as error:
        raise ValueError(
            f"{type(splitter).__name__} cannot split {name} by its features and labels: {error} "
            "Split it yourself, as in splits=splitter.split(X, y, groups). WeakLabelKFold "
            "stratifies multi-label data."
        ) from error


def _is_pair(pair: Any) -> bool:
    is_two = hasattr(pair, "__len__") and len(pair) == 2
    return is_two and all(np.ndim(rows) == 1 and len(rows) for rows in pair)
