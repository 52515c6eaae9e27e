"""Signs that a truth does not belong to a data set's rows, or has leaked into its features."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, to_dense
from .._core.notices import warn
from ..dataset import Dataset

# A fuller truth overturns all the tags of a few rows, but not of many.
_USUAL_SHARE_EMPTIED = 0.1
# On a scale from chance (0) to no wrong tag (1). One rater against several reaches about 0.6.
_LEAST_AGREEMENT = 0.3
# A feature may equal a label by chance if fewer rows than this have it, or lack it.
_FEWEST_ROWS = 5


def require_same_order(name: str, given: Any, truth: Any) -> None:
    """Refuse a frame of truth whose index lists the data's rows in another order."""
    parts = given if isinstance(given, tuple) else (getattr(given, "X", None),)
    frames = [part for part in parts if isinstance(part, pd.DataFrame)]
    if not frames or not isinstance(truth, pd.DataFrame | pd.Series):
        return
    index = frames[-1].index  # That of the labels, if they have one.
    if set(index) == set(truth.index) and not index.equals(truth.index):
        raise ValueError(
            f"The index of the truth of {name} has the data's rows in another order. Sort it as "
            "the data is, or call reset_index(drop=True) on both to pair them by position."
        )


def warn_of_disagreement(name: str, y: Array, truth: Array) -> None:
    """Point out a truth that denies more of the recorded tags than a fuller one would."""
    recorded, shared = y == 1, truth[:, : y.shape[1]]
    is_tagged = recorded.any(axis=1)
    n_emptied = int((truth[is_tagged] == 0).all(axis=1).sum())
    n_wrong = (recorded & (shared == 0)).sum()
    wrong_by_chance = recorded.sum(axis=0) @ (shared == 0).mean(axis=0)
    if n_emptied > _USUAL_SHARE_EMPTIED * is_tagged.sum():
        warn(
            f"In {name}, {n_emptied} tagged rows have an empty truth, so their tags are scored as "
            "wrong. If nobody checked those rows, leave them out of the comparison."
        )
    if n_wrong > (1 - _LEAST_AGREEMENT) * wrong_by_chance:
        warn(
            f"The truth of {name} denies {n_wrong / recorded.sum():.0%} of the recorded tags, "
            "nearly as many as a shuffled one would. Check that both have their rows in the same "
            "order, and that they spell and separate their tags alike."
        )


def warn_of_copies_among_features(name: str, data: Dataset, truth: Array) -> None:
    """Point out features that part the rows exactly as a label of the truth does."""
    labels = [
        label
        for label in (truth == 1).T
        if _FEWEST_ROWS <= label.sum() <= len(label) - _FEWEST_ROWS
    ]
    patterns = set(map(_pattern, labels))
    candidates = _features(data, [label.sum() for label in labels])
    if copies := [feature for feature, values in candidates if _pattern(values) in patterns]:
        warn(
            f"{len(copies)} feature(s) of {name}, such as {copies[:5]}, equal a label of the truth "
            "in every row. Real features may do so. But if these are the truth's own columns, "
            "every score is too high, so load the data without them."
        )


def _features(data: Dataset, label_counts: list[int]) -> Iterator[tuple[str, Any]]:
    """Yield each feature with its values; of sparse ones, only those as frequent as a label."""
    if isinstance(data.X, pd.DataFrame):
        yield from (pair for pair in data.X.items() if data.roles.get(pair[0]) != "vector")
    elif sparse.issparse(data.X):
        X = data.X.tocsc()
        for column in np.flatnonzero(np.isin((X != 0).sum(axis=0), label_counts)):
            yield data.feature_names[column], to_dense(X[:, [column]]).ravel()
    else:
        yield from zip(data.feature_names, data.X.T, strict=True)


def _pattern(values: Any) -> bytes:
    """Describe which rows have equal values, however those are spelled."""
    return pd.factorize(values, use_na_sentinel=False)[0].astype(np.int64).tobytes()
