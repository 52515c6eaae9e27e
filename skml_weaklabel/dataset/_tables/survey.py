"""The rows of a large table from which it is found how to read all of it.

Random rows show what is usual. But a single cell can change how a column is read, so the first
rows with anything new join them.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from pandas.util import hash_array

from ..._core.arrays import Array
from .. import _sizes
from .block import Block, Column
from .items import is_filled
from .labels import label_value
from .spooled import SpooledTable

#: Further headers and a row of units may come before the data.
FIRST_ROWS = 4
#: It takes so many rows to show that two pieces of a name never stand apart.
_ROWS_WITH_A_TRAIT = 5
#: The names of 1,000 labels have far fewer.
_MOST_TRAITS = 100_000
_FEWEST_CELLS_OF_A_KIND = 100
_BETWEEN_WORDS = re.compile(r"(\W+)")


def usual_rows(cells: SpooledTable) -> Array:
    """Return random rows, and those at the edges. The reading depends on no seed."""
    size = _sizes.rows_in_sample(cells.n_rows, cells.n_bytes)
    drawn = np.random.default_rng(0).choice(cells.n_rows, size, replace=False)
    return np.union1d(drawn, [*range(min(FIRST_ROWS, cells.n_rows)), cells.n_rows - 1])


def rows_with_new_labels(
    cells: SpooledTable, columns: Sequence[str], threshold: float | None
) -> Array | None:
    """Return rows that show each way to write a label, or ``None`` if there are too many ways."""
    found: list[int] = []
    counts: dict[str, Counter[object]] = {name: Counter() for name in columns}
    for block, positions in cells.with_positions():
        for name, seen in counts.items():
            column = block[name]
            for code, text in enumerate(column.distinct_texts):
                traits = _traits(text, threshold)
                if any(seen[trait] < _ROWS_WITH_A_TRAIT for trait in traits):
                    rows = positions[column.codes == code][:_ROWS_WITH_A_TRAIT]
                    seen.update(dict.fromkeys(traits, len(rows)))
                    found.extend(rows)
        if sum(map(len, counts.values())) > _MOST_TRAITS:
            return None
    return np.array(found, dtype=int)


def _traits(text: str, threshold: float | None) -> list[object]:
    """Return each word with the signs on either side, which is what tells a column's form."""
    if threshold is not None and (value := label_value(text, threshold)) is not None:
        return [value]
    return list(pairwise([None, *_BETWEEN_WORDS.split(text), None]))


def rows_with_rare_cells(cells: SpooledTable, usual: Block, columns: Iterable[str]) -> Array:
    """Return more filled cells of columns that are nearly empty, and likewise more empty ones."""
    found = [np.empty(0, dtype=int)]
    for name in columns:
        n_filled = int(_has_value(usual[name]).sum())
        n_empty, enough = usual.n_rows - n_filled, min(_FEWEST_CELLS_OF_A_KIND, usual.n_rows // 10)
        if n_filled < enough or 0 < n_empty < enough:
            found.append(_first_cells(cells, name, n_filled < enough, enough))
    return np.concatenate(found)


def _first_cells(cells: SpooledTable, name: str, are_filled: bool, count: int) -> Array:
    return cells.first_where(lambda block: _has_value(block[name]) == are_filled, count)


def _has_value(column: Column) -> Array:
    return ~np.isnan(column.numbers.values) if column.numbers else is_filled(column)


def first_repeat(cells: SpooledTable, columns: Sequence[str], skips_empty: bool = False) -> Array:
    """Return the first row that repeats another in these columns, and that one; or else nothing."""

    def counts(block: Block) -> Array:
        return _has_value(block[columns[0]]) if skips_empty else np.ones(block.n_rows, dtype=bool)

    hashes = np.concatenate([row_hashes(block, columns)[counts(block)] for block in cells])
    # Sorting takes far less memory than a hash table of all rows.
    ordered = np.sort(hashes)
    suspects = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))
    if not len(suspects):
        return suspects
    later = suspects[pd.Index(hashes[suspects]).duplicated().argmax()]
    positions = np.concatenate([own[counts(block)] for block, own in cells.with_positions()])
    return positions[np.flatnonzero(hashes == hashes[later])[:2]]


def row_hashes(block: Block, columns: Sequence[str]) -> Array:
    hashes = np.zeros(block.n_rows, dtype=np.uint64)
    for name in columns:
        texts = np.array(block[name].texts, dtype=object)
        hashes = hash_array(hashes) ^ hash_array(texts, categorize=False)
    return hashes
