"""Which words of a row speak for a label, judged by the other rows."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import betaincinv

from .._core.arrays import Matrix

_MOST_WORDS = 4
_CHANCE = 0.05
_ODDS = 3


class TellingWords:
    def __init__(self, words: Matrix, tags: Matrix) -> None:
        self._words = sparse.csr_matrix(words != 0, dtype=np.int32)
        self._tags = sparse.csr_matrix(tags != 0, dtype=np.int32)
        self._hits = (self._tags.T @ self._words).tocsr()
        self._totals = np.bincount(self._words.indices, minlength=words.shape[1])
        self._sizes = np.bincount(self._tags.indices, minlength=tags.shape[1])

    def of(self, row: int, labels: Sequence[int]) -> list[list[tuple[int, int, int]]]:
        """Return for each label its words, with their other rows that have it and in all."""
        own, labels = self._words[row].indices, list(labels)
        if not len(own) or not labels:
            return [[] for _ in labels]
        is_own = np.isin(labels, self._tags[row].indices)[:, None]
        hits = self._hits[labels][:, own].toarray() - is_own
        totals = self._totals[own] - 1
        usual = (self._sizes[labels][:, None] - is_own) / max(self._words.shape[0] - 1, 1)
        least = betaincinv(hits, totals - hits + 1, _CHANCE / len(own))
        tells = (
            (least > usual) & (hits * (1 - usual) >= _ODDS * usual * (totals - hits)) & (hits > 1)
        )
        return [
            [(own[at], hit[at], totals[at]) for at in np.argsort(-low) if ok[at]][:_MOST_WORDS]
            for hit, low, ok in zip(hits, least, tells, strict=True)
        ]
