"""The rows of a data set that came from one file, beside that file's own cells."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._core.arrays import Array
from ..._io.errors import FileError
from ...preprocessing import FEATURE_ROLES
from .._dataset import Dataset
from .block import Block
from .changes import LabelEditor, reads_minus_one_as_no
from .converting import typed
from .features import FeatureReader
from .formats.table import TableFile
from .frames import column_of
from .label_columns import tag_form
from .labelling import Labelling
from .load import groups_in, origin_of
from .rewrite import copy_with_labels
from .source import StoredSource
from .tags.forms import NamedTags


class LoadedPart:
    def __init__(
        self, source: StoredSource, table: TableFile, data: Dataset, rows: Array, items: Array
    ) -> None:
        """``rows`` are positions in the data set, and ``items`` what they were when loaded."""
        self.table, self.labelling = table, Labelling.restored(source["labelling"])
        self._source, self._data, self._rows, self._items = source, data, rows, items
        self._block = table.read()
        self._roles: dict[str, str] = source["roles"]
        everything = self._block.take(self.labelling.first_rows)
        used = {name: role for name, role in self._roles.items() if role in FEATURE_ROLES}
        self._features = FeatureReader(table, used, [everything], source["trained_conventions"])
        self._first_rows = everything.take(items)

    @cached_property
    def changed(self) -> list[str]:
        """The features and identifiers that no longer have the values that were read."""
        return [name for name, (old, new) in self._old_and_new.items() if old != new]

    @property
    def is_rearranged(self) -> bool:
        pairs = map(self._old_and_new.__getitem__, self.changed)
        return any(Counter(map(repr, old)) == Counter(map(repr, new)) for old, new in pairs)

    @property
    def has_groups(self) -> bool:
        name, groups = self.table.options.groups, self._data.groups
        if name is None or groups is None or self.table.find(name) not in self._kept.values():
            return False
        return groups_in(self.table, self._first_rows, name) == [groups[row] for row in self._rows]

    @cached_property
    def fits_labels(self) -> bool:
        """Whether the file's way to write labels can say what the data set now has."""
        source, data = self._source, self._data
        if (source["label_names"], source["label_encoding"]) != (
            data.label_names,
            data.label_encoding,
        ):
            return False
        if data.sparse_labels:
            return True
        y = data.y[self._rows]
        was_unknown = np.zeros(y.shape, dtype=bool)
        if source["unknown"] is not None:
            was_unknown = np.unpackbits(source["unknown"][self._items], 1, y.shape[1]) == 1
        return bool(np.array_equal(np.isnan(y), was_unknown & (y != 1)))

    @property
    def is_whole(self) -> bool:
        """Whether the data set is still the whole file, but for its labels."""
        data = self._data
        has_all_rows = np.array_equal(self._items, np.arange(self._source["ones"].shape[0]))
        others = {name for name, role in self._roles.items() if role != "labels"}
        has_no_more = others.issuperset([*data.feature_names, *data.identifiers])
        return has_all_rows and has_no_more and others == self._kept.keys() and not self.changed

    def keeps_labels(self, kind: type[TableFile], is_alone: bool) -> bool:
        """Tell whether a new file should have the labels in the cells that this one has them in."""
        form, columns = self.labelling.form, self.labelling.columns
        if self.labelling.key_columns or (is_alone and form and len(columns) > 1):
            return True
        if not is_alone or type(self.table) is not kind:
            return False
        if not isinstance(form, NamedTags):
            return True
        # Other rows may have shown that NA is a tag, or that a space stands between tags.
        block, _ = self._with_labels()
        try:
            again = tag_form(self.table, block, columns, origin_of(self._data)["tag_separator"], {})
        except FileError:
            return False
        return all(again.read(cell) == form.read(cell) for cell in block[columns[0]].distinct)

    def copy(self, output: Path) -> None:
        before, data = self._source["ones"], self._data
        copy_with_labels(self.table, output, self.labelling, data, before, data.y)

    def as_read(
        self, kind: type[TableFile], is_alone: bool, with_labels: bool
    ) -> tuple[Block, Array]:
        """Return the rows for a new file of some kind, and each one's row in the data set."""
        block, items = self._first_rows, np.arange(len(self._items))
        names = dict(self._kept)
        if with_labels:
            block, items = self._with_labels()
            new = [name for name in block.columns if name not in self.table.header_of]
            names |= {name: name for name in [*self.labelling.columns, *new]}
        columns = {name: block[own] for name, own in names.items()}
        is_moved = not (is_alone and type(self.table) is kind)
        for name, convention in self._features.convention_of.items():
            role = self._roles[name]
            is_local = convention == "," or (role == "date" and not is_alone)
            needs_types = kind.has_types or is_local
            if name in columns and is_moved and needs_types and not self.table.has_types:
                columns[name] = typed(columns[name], role, convention)
        return Block(columns, len(items), block.number), self._rows[items]

    def _with_labels(self) -> tuple[Block, Array]:
        rows_of = pd.Series(self.labelling.item_of_row).groupby(self.labelling.item_of_row).indices
        positions = [rows_of[item] for item in self._items]
        block = self._block.take(np.concatenate(positions))
        items = np.repeat(np.arange(len(positions)), list(map(len, positions)))
        labelling, y = replace(self.labelling, item_of_row=items), self._data.y[self._rows]
        editor = LabelEditor(self.table, block, labelling, self._data.label_names)
        is_signed = reads_minus_one_as_no(block, labelling, y)
        changes = editor.changes(self._source["ones"][self._items], y, is_signed)
        return changes.applied_to(block), items[changes.sources(block.n_rows)]

    @cached_property
    def _kept(self) -> dict[str, str]:
        """The file's name for each of its columns that the data set still has, but the labels."""
        data = self._data
        ignored = [name for name, role in data.roles.items() if role == "ignored"]
        # Of stacked files, a later one may have columns that the first has not.
        extra = self._roles.keys() - origin_of(data)["sources"][0]["roles"].keys()
        present = {*ignored, *extra, *data.feature_names, *data.identifiers}
        return {
            name: self.table.require(name, "which was loaded")
            for name, role in self._roles.items()
            if name in present and role != "labels"
        }

    @cached_property
    def _old_and_new(self) -> dict[str, tuple[list[Any], list[Any]]]:
        data, loaded = self._data, self._features.frame(self._first_rows)
        X = data.X if isinstance(data.X, pd.DataFrame) else pd.DataFrame()
        pairs = {}
        for name in self._kept.keys() & {*data.feature_names, *data.identifiers}:
            old = (
                column_of(loaded[name]).cells
                if name in loaded
                else self._first_rows[self._kept[name]].texts
            )
            if name in data.identifiers:
                new = [data.identifiers[name][row] for row in self._rows]
            else:
                new = column_of(X[name].iloc[self._rows]).cells if name in X else []
            pairs[name] = old, new
        return pairs
