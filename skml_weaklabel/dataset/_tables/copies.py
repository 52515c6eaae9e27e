"""Columns that copy the tags. A model that sees one looks excellent, and fails on new rows."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix
from ..._labels.tags import MOST_ROWS_CHECKED, repeats_tags, tag_key, tag_lists
from ...preprocessing import are_flags_of
from .._names import name_key
from .block import Block, Column
from .cells import are_plain_flags, flag_value
from .labels import ones_of
from .tags.finding_form import find_form
from .tags.finding_style import find_style
from .tags.forms import FlaggedTags, TagForm
from .vectors import vector_cells

#: In fewer rows, a column may agree with the tags by chance.
_FEWEST_ROWS = 12


class CopyFinder:
    """Compares other columns with the tags, on a sample of the rows."""

    def __init__(self, y: Matrix, names: Sequence[str], label_columns: Sequence[str]) -> None:
        self._rows = np.arange(0, y.shape[0], y.shape[0] // MOST_ROWS_CHECKED + 1)
        self._ones = ones_of(y[self._rows])
        self._names = names
        self._column_of = {name_key(name): column for column, name in enumerate(names)}
        self._keys = set(map(tag_key, names))
        self._tags = [frozenset(tags) for tags in tag_lists(self._ones, names)]
        self._counts = self._ones.getnnz(axis=1)
        self._stems = {name_key(name).removesuffix("s") for name in label_columns}

    def in_form(self, block: Block, form: TagForm) -> list[str]:
        """Return the columns that hold only tags, written just as the tags' own column does."""
        words = {name: column for name, column in block.columns.items() if not column.numbers}
        return [
            name for name, column in words.items() if self._is_in(column.take(self._rows), form)
        ]

    def among(self, block: Block, roles: dict[str, str]) -> list[str]:
        """Return the features that copy the tags in any way."""
        return [name for name, role in roles.items() if self._is_copy(name, block[name], role)]

    def _is_in(self, cells: Column, form: TagForm) -> bool:
        is_flagged, has_any = isinstance(form, FlaggedTags), False
        try:
            for item in (item for cell in cells.distinct for item in form.read(cell)):
                if item is None:
                    continue
                if flag_value(item) is None if is_flagged else tag_key(item) not in self._keys:
                    return False
                has_any = True
        except ValueError:
            return False
        return has_any

    def _is_copy(self, name: str, column: Column, role: str) -> bool:
        if role == "date" or (column.numbers and not _are_whole(column.numbers.values)):
            return False
        if role == "vector":
            return are_flags_of(vector_cells(column.take(self._rows)), self._tags)
        key = name_key(name)
        words = re.split(r"[\W_]+", key)
        is_named_alike = not self._stems.isdisjoint(word.removesuffix("s") for word in words)
        if role == "number" and self._counts_tags(column):
            return True
        if role == "number" and not (is_named_alike or self._labels_in(key)):
            return False
        cells = column.take(self._rows)
        if are_plain_flags(cells.distinct_texts):
            return key in self._column_of or self._is_one_label(cells, self._labels_in(key))
        if is_named_alike and self._pairs_with_tags(cells.texts):
            return True
        return role != "number" and (
            repeats_tags(cells.texts, self._tags, self._names) or self._lists(cells)
        )

    def _labels_in(self, key: str) -> list[int]:
        """Return the labels that a column's name begins or ends with, as in is_urgent."""
        cuts = [match.span() for match in re.finditer(r"[\W_]+", key)]
        parts = [key, *(key[:start] for start, _ in cuts), *(key[end:] for _, end in cuts)]
        return [self._column_of[part] for part in parts if part in self._column_of]

    def _is_one_label(self, cells: Column, labels: list[int]) -> bool:
        is_yes = np.array([flag_value(cell) == 1 for cell in cells.distinct])[cells.codes]
        recorded = sparse.csc_matrix(self._ones)[:, labels].toarray().T == 1
        return any(each.any() and np.array_equal(each, is_yes) for each in recorded)

    def _counts_tags(self, column: Column) -> bool:
        is_telling = len(self._rows) >= _FEWEST_ROWS and len(set(self._counts)) > 1
        numbers = column.numbers.values[self._rows] if column.numbers else None
        return is_telling and numbers is not None and np.array_equal(numbers, self._counts)

    def _pairs_with_tags(self, values: Sequence[object]) -> bool:
        """Tell whether rows have the same value exactly when they have the same tags."""
        n_pairs = len(set(zip(values, self._tags, strict=True)))
        return (
            len(set(values)) == len(set(self._tags)) == n_pairs and 2 < n_pairs <= len(values) / 2
        )

    def _lists(self, cells: Column) -> bool:
        """Tell whether cells list the tags in any style, or list a number or a name for each."""
        if not any(text[:1] in "[({<" for text in cells.distinct_texts if text):
            return self._recodes_tags(
                [re.findall(r"[^|;,\s][^|;,]*", text) for text in cells.texts]
            )
        try:
            form = find_form(cells, find_style(cells, None), threshold=1)
        except ValueError:
            return False
        if isinstance(form, FlaggedTags):
            return self._flags_tags(cells, form)
        rows = cells.spread(list(map(form.read, cells.distinct)))
        return repeats_tags(
            list(map("|".join, rows)), self._tags, self._names
        ) or self._recodes_tags(rows)

    def _flags_tags(self, cells: Column, form: FlaggedTags) -> bool:
        flags = [[flag_value(flag) == 1 for flag in form.read(cell)] for cell in cells.distinct]
        is_yes = np.array(flags)[cells.codes]
        has_names = self._keys.issuperset(map(tag_key, form.labels))
        return has_names or self._recodes_tags([np.flatnonzero(row).tolist() for row in is_yes])

    def _recodes_tags(self, rows: Sequence[Sequence[object]]) -> bool:
        """Tell whether each item stands in exactly the rows that one of the tags does."""
        if len(rows) < _FEWEST_ROWS or self._counts.max() < 2:
            return False
        has_as_many = np.array_equal([len(set(row)) for row in rows], self._counts)
        return has_as_many and _rows_of_each(rows) == _rows_of_each(list(map(list, self._tags)))


def _are_whole(values: Array) -> bool:
    start = values[:MOST_ROWS_CHECKED]
    return not (start > np.floor(start)).any()


def _rows_of_each(rows: Sequence[Sequence[object]]) -> set[frozenset[int]]:
    positions: dict[object, set[int]] = {}
    for position, row in enumerate(rows):
        for item in row:
            positions.setdefault(item, set()).add(position)
    return set(map(frozenset, positions.values()))
