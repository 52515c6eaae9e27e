"""Cross-validation stratified on the observed positives."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length, check_random_state

from .._core.arrays import Array, MatrixLike, Seed
from .._core.parameters import BOOLEAN, SEED, integer
from .._core.validation import group_numbers
from .._labels.names import split_names
from .._labels.parsing import parse_labels

# Rows from each side that one search for a swap considers.
_SWAP_CANDIDATES = 256


class WeakLabelKFold(BaseCrossValidator):
    """K folds of equal size, over which each label's known positives are spread evenly.

    Rows are dealt out rarest label first (after Sechidis, Tsoumakas and Vlahavas, 2011), then
    swapped for as long as that brings a label to a fold that lacks it. Only the 1s of ``y``
    count, so any label encoding works.

    Given ``groups``, whole groups are dealt out, each to the fold that is shortest of its labels
    and of rows. The folds are then only about equal in size. Under metadata routing it asks for the
    groups by default.

    Parameters
    ----------
    n_splits : int, default=5
        Number of folds.
    shuffle : bool, default=True
        Whether to deal the rows in random order.
    random_state : int, RandomState or None, default=0
        Seeds that order.

    See Also
    --------
    weak_label_scorer : Score the folds on their known cells.

    References
    ----------
    Sechidis, Tsoumakas and Vlahavas, "On the stratification of multi-label data", ECML PKDD 2011,
    145-158.

    Examples
    --------
    >>> from skml_weaklabel.model_selection import WeakLabelKFold
    >>> y = [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> [test.tolist() for _, test in WeakLabelKFold(2, shuffle=False).split(y, y)]
    [[0, 2], [1, 3]]
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, n_splits: int = 5, *, shuffle: bool = True, random_state: Seed = 0) -> None:
        integer(2).check("n_splits", n_splits)
        BOOLEAN.check("shuffle", shuffle)
        SEED.check("random_state", random_state)
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds.

        Parameters
        ----------
        X, y, groups : object, optional
            Ignored; scikit-learn passes them to every splitter.

        Returns
        -------
        int
            The value of ``n_splits``.
        """
        return self.n_splits

    def split(
        self, X: MatrixLike, y: MatrixLike = None, groups: Any = None
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the training and test rows of each fold.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Only its number of rows is used.
        y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
            Labels in any encoding. Required, despite the default.
        groups : array-like of shape (n_rows,), optional
            Rows with the same value stay in one fold.

        Yields
        ------
        train : ndarray
            The positions of the training rows.
        test : ndarray
            The positions of the test rows.
        """
        # This encoding allows the values of all the others.
        relevant = parse_labels(split_names(y)[0], "sentinel").relevant
        check_consistent_length(X, relevant)
        if groups is None:
            order = self._dealing_order(len(relevant), "rows")
            folds = np.empty_like(order)
            folds[order] = _stratify(relevant[order], self.n_splits)
        else:
            group_of = group_numbers(groups, len(relevant))
            order = self._dealing_order(group_of.max() + 1, "groups")
            folds = _stratify_groups(relevant, order[group_of], self.n_splits)
        for fold in range(self.n_splits):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)

    def _dealing_order(self, count: int, things: str) -> Array:
        if self.n_splits > count:
            raise ValueError(f"n_splits={self.n_splits} exceeds the {count} {things}. Lower it.")
        order = np.arange(count)
        if self.shuffle:
            check_random_state(self.random_state).shuffle(order)
        return order


def _stratify_groups(relevant: Array, group_of: Array, n_folds: int) -> Array:
    """Return each row's fold, keeping the sum of the folds' squared shares low."""
    sizes = np.bincount(group_of) / len(group_of)
    rows, labels = relevant.nonzero()
    shares = np.zeros((len(sizes), relevant.shape[1]))
    np.add.at(shares, (group_of[rows], labels), 1 / relevant.sum(axis=0)[labels])

    held, filled = np.zeros((n_folds, relevant.shape[1])), np.zeros(n_folds)
    folds = np.empty(len(sizes), dtype=int)
    # Large groups and those with a rare label go first, while the others can still even them out.
    for group in np.argsort(-np.maximum(sizes, shares.max(axis=1)), kind="stable"):
        # The number of rows matters as much as all the labels together.
        crowding = held @ shares[group] / relevant.shape[1] + filled * sizes[group]
        fold = folds[group] = crowding.argmin()
        held[fold] += shares[group]
        filled[fold] += sizes[group]
    return folds[group_of]


def _stratify(relevant: Array, n_folds: int) -> Array:
    totals = relevant.sum(axis=0)
    by_rarity = np.argsort(totals, kind="stable")
    relevant, totals = relevant[:, by_rarity], totals[by_rarity]
    rarest = np.where(relevant.any(axis=1), relevant.argmax(axis=1), len(totals))

    room = np.bincount(np.arange(len(relevant)) % n_folds)
    counts = np.zeros((n_folds, len(totals)), dtype=int)
    folds = np.empty(len(relevant), dtype=int)
    for row in np.lexsort((-relevant.sum(axis=1), rarest)):
        labels = np.flatnonzero(relevant[row])
        held = counts[:, labels]
        # The last key decides first: a fold with room, short of the row's rarest label.
        keys = (-room, held @ (1 / totals[labels]), held[:, :1].sum(axis=1), room == 0)
        fold = folds[row] = np.lexsort(keys)[0]
        counts[fold, labels] += 1
        room[fold] -= 1

    swaps = 1
    while swaps:
        swaps = sum(_swap(relevant, folds, counts, *gap) for gap in np.argwhere(counts == 0))
    return folds


def _swap(relevant: Array, folds: Array, counts: Array, fold: int, label: int) -> bool:
    """Bring ``label`` to ``fold`` if some swap of rows leaves fewer such gaps in all."""
    if counts[fold, label]:
        return False
    for donor in np.flatnonzero(counts[:, label] > 1):
        givers = np.flatnonzero((folds == donor) & relevant[:, label])[:_SWAP_CANDIDATES]
        takers = np.flatnonzero(folds == fold)[:_SWAP_CANDIDATES]
        given, taken = relevant[givers].astype(float), relevant[takers].astype(float)
        inward = (counts[fold] == 0) * 1.0 - (counts[donor] == 1)
        outward = (counts[donor] == 0) * 1.0 - (counts[fold] == 1)
        # A label that both rows have does not move.
        gains = (given @ inward)[:, None] + taken @ outward - (given * (inward + outward)) @ taken.T
        if gains.max() > 0:
            giver, taker = np.unravel_index(gains.argmax(), gains.shape)
            folds[givers[giver]], folds[takers[taker]] = fold, donor
            moved = (given[giver] - taken[taker]).astype(int)
            counts[fold] += moved
            counts[donor] -= moved
            return True
    return False
