"""What a column can show of how a row was tagged: a name, a code, a set phrase, or a blank."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from ..._core.arrays import Array, Sparse, to_dense
from ...preprocessing import Block, Features

#: A name in a table, or a position in a matrix.
ColumnName: TypeAlias = str | int

# A matrix's column is looked at only if it is filled in this share of the rows.
_LEAST_FILLED = 0.03
# Numbers with more different values than the first are measurements, and are put in ranges.
_MOST_CODES, _RANGES = 40, 20
# A trend over more levels than this may bend.
_MOST_LEVELS_OF_A_LINE = 8
# Content never correlates so well with the number of recorded tags.
_AS_IF_COUNTED = 0.97
# A set phrase is mostly made of words that this share of the texts have.
_SHARE_OF_A_STOCK_WORD = 0.2


@dataclass(frozen=True)
class Column:
    name: ColumnName
    blocks: list[Block]

    @cached_property
    def signs(self) -> Sparse:
        """A 0/1 feature for each category, code, range of numbers, or word of a set phrase.

        Free text is what a row is about, as a vector is, so of that only its absence is a sign.
        """
        parts = [_one_hot(_levels(numbers)) for numbers in self._numbers("numbers", "dates")]
        for block in self.blocks:
            if block.kind in ("words", "categories"):
                has = Sparse(block.values != 0, dtype=float)
                parts += [_set_phrases(has) if block.kind == "words" else has, self._is_blank]
        parts = parts or [self._is_blank]
        return parts[0] if len(parts) == 1 else sparse.hstack(parts, "csr")

    @cached_property
    def values(self) -> Sparse:
        """The signs, and a 0/1 feature for each word of a free text."""
        words = (Sparse(own.values != 0, dtype=float) for own in self.blocks if own.kind == "words")
        free = [has.multiply(_set_phrases(has).getnnz(axis=1)[:, None] == 0) for has in words]
        return sparse.hstack([self.signs, *free], "csr") if free else self.signs

    @property
    def is_measurement(self) -> bool:
        return any(len(np.unique(own)) > _MOST_CODES for own in self._numbers("numbers"))

    def follows(self, counts: Array) -> bool:
        """Tell whether this column was worked out from the rows' numbers of tags."""
        # A flag may as well say whether anyone looked at the row.
        numbers = [own for own in self._numbers("numbers") if len(np.unique(own)) > 2]
        return bool(np.ptp(counts)) and any(
            np.corrcoef(rankdata(own), rankdata(counts))[0, 1] > _AS_IF_COUNTED for own in numbers
        )

    def acts_gradually(self, surplus: Array) -> bool:
        """Tell whether the rows' surplus of tags follows a trend in this column, and not a step.

        A code or a running number parts the rows in two. A quantity such as a size shades off.
        """
        fits = [_trend_and_step(_levels(own), surplus) for own in self._numbers("numbers")]
        trend, step = np.max([(0, 0), *fits], axis=0)
        return bool(trend > step)

    @property
    def _is_blank(self) -> Sparse:
        n_filled = sum(np.ravel((block.values != 0).sum(axis=1)) for block in self.blocks)
        return Sparse(np.equal(n_filled, 0)[:, None], dtype=float)

    def _numbers(self, *kinds: str) -> list[Array]:
        blocks = (block for block in self.blocks if block.kind in kinds)
        return [numbers for block in blocks for numbers in to_dense(block.values).T]


def columns_of(features: Features, names: list[ColumnName] | None = None) -> list[Column]:
    """Return the named columns, or else all that are filled enough to mark rows."""
    if features.columns:
        return [
            Column(name, [block for block in features.blocks if block.column == name])
            for name in names or features.columns
        ]
    values = features.blocks[0].values
    places = np.array(names or np.flatnonzero((values != 0).mean(axis=0) >= _LEAST_FILLED), int)
    filled = zip(places.tolist(), np.asfortranarray(to_dense(values[:, places])).T, strict=True)
    return [Column(at, [Block("numbers", None, own[:, None])]) for at, own in filled]


def _set_phrases(has_word: Sparse) -> Sparse:
    """Return the stock words of the texts that hold little else."""
    n_words = has_word.getnnz(axis=1)
    is_stock = has_word.getnnz(axis=0) >= _SHARE_OF_A_STOCK_WORD * np.count_nonzero(n_words)
    stock = has_word[:, is_stock]
    is_set_phrase = 2 * stock.getnnz(axis=1) > n_words
    return Sparse(stock.multiply(is_set_phrase[:, None]) > 0, dtype=float)


def _levels(numbers: Array) -> Array:
    """Return each row's code or range, as a number from 0 that keeps their order."""
    codes, sizes = np.unique(numbers, return_counts=True)
    levels = np.searchsorted(codes, numbers)
    if len(codes) <= _MOST_CODES:
        return levels
    ranges = ((sizes.cumsum() - sizes / 2) * _RANGES / len(numbers)).astype(int)
    return np.unique(ranges, return_inverse=True)[1][levels]


def _one_hot(levels: Array) -> Sparse:
    return Sparse((np.ones(len(levels)), levels, np.arange(len(levels) + 1)))


def _trend_and_step(levels: Array, target: Array) -> tuple[float, float]:
    """Return the squared error that a smooth trend takes off, and that two groups of levels do."""
    target, sizes = target - target.mean(), np.bincount(levels)
    sums = np.bincount(levels, target)
    if len(sizes) == 1:
        return 0, 0

    def best_cut(order: Array) -> float:
        before = sizes[order].cumsum()[:-1]
        return float(np.max(sums[order].cumsum()[:-1] ** 2 / before / (1 - before / len(target))))

    # Codes may be grouped in any order, and each one that is free to change sides fits some noise.
    regrouped = best_cut(np.argsort(sums / sizes)) - (len(sizes) - 2) * target.var()
    step = max(best_cut(np.arange(len(sizes))), regrouped)
    if len(sizes) == 2:
        return 0, step
    ranks = (sizes.cumsum() - sizes / 2)[levels] / len(levels)
    curve = np.polyfit(ranks, target, 1 + (len(sizes) > _MOST_LEVELS_OF_A_LINE))
    return float(np.square(np.polyval(curve, ranks)).sum()), step
