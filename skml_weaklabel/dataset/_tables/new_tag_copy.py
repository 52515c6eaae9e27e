"""Writing tags that a table never had, so that loading the copy gives just those.

A column's notation is found from all its cells, so a new name can change how every cell is read.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from ..._core.arrays import Matrix
from ..._core.messages import Message, Option, with_options
from ..._core.notices import warn
from ..._labels.tags import tag_key, tag_lists
from .._dataset import Dataset
from .block import Block, Changes
from .cells import are_plain_flags, listed
from .changes import LabelEditor
from .formats.table import TableFile
from .label_columns import are_flag_columns, holds_one_tag_a_cell, tag_form, words_beside_tags
from .labelling import Labelling
from .labels import ACCEPT, label_value, ones_of, row_tags
from .tags.forms import FlaggedTags, NamedTags, TagForm
from .tags.placeholders import is_placeholder
from .tags.style import Items, TagStyle


@dataclass(frozen=True)
class _ListingStyle(TagStyle):
    """Writes some cells as lists of quoted names, which are read alike in any column."""

    needs_list: Callable[[Items], bool] = lambda _: False

    def join(self, items: Items) -> Any:
        if not self.needs_list(items):
            return super().join(items)
        pair = self.brackets if self.brackets and not self.prefix else "[]"
        return pair[0] + json.dumps(items, ensure_ascii=False)[1:-1] + pair[1]

    def extended(self, cell: Any, added: Sequence[Any]) -> Any:
        items = [*self.parse(cell), *added]
        return self.join(items) if self.needs_list(items) else super().extended(cell, added)


@dataclass(frozen=True)
class NewTagEditor:
    """``new_tags`` are the last labels of ``data``, and ``separator`` is what ``load`` was told."""

    table: TableFile
    block: Block
    labelling: Labelling
    data: Dataset
    new_tags: list[str]
    separator: str | None

    def changes(self, labels: Matrix) -> Changes:
        """Return the changes that make the table's own cells record these labels."""
        form = self.labelling.form
        assert form is not None
        form = form.with_new_tags(self.new_tags)
        if isinstance(form, FlaggedTags):
            return self._editor(form).changes(self._before_flags(form, labels), labels)
        separators = dict.fromkeys([self.separator, self.separator or form.style.mark])
        for separator, spelling in product(separators, self._spellings(form)):
            with suppress(ValueError):
                changes = self._editor(spelling).changes(self.data.y, labels)
                if self._reads_back(changes, self.labelling, separator, labels):
                    self._tell(spelling, separator)
                    return changes
        advice = with_options("Rename them, or give them a column with `added_column=`.")
        raise self.table.error(self._misreading() + advice)

    def added_column(self, name: str, form: TagForm, labels: Matrix) -> Changes:
        """Return a column of the tags that are gained, to be read with the file's separator."""
        gained = ones_of(labels) - ones_of(self.data.y)
        if gained[:, -len(self.new_tags) :].nnz:
            # Reading knows a copy of the tags only by the names in their own column.
            cause = f"The column {name!r} has new tags, so it may be taken for a feature. "
            warn(cause + with_options("To learn from the copy, name it in `ignore=` or `labels=`."))
        if isinstance(form, FlaggedTags):
            return Changes({name: self._editor(form).added_cells(self.data.y, labels, form)})
        own = Labelling([name], form, self.labelling.item_of_row)
        for spelling in self._spellings(form):
            changes = Changes({name: self._editor(form).added_cells(self.data.y, labels, spelling)})
            with suppress(ValueError):
                if self._reads_back(changes, own, form.style.mark, gained):
                    self._tell(spelling, self.separator)
                    return changes
        raise self.table.error(self._misreading() + "Rename them.")

    def _editor(self, form: TagForm) -> LabelEditor:
        labelling = replace(self.labelling, form=form)
        return LabelEditor(self.table, self.block, labelling, self.data.label_names)

    def _before_flags(self, form: FlaggedTags, labels: Matrix) -> Matrix:
        """Have every row differ in the new tags, since a gap among noes could mean two things."""
        cells = self.block[self.labelling.columns[0]].take(self.labelling.first_rows).distinct
        threshold = self.table.options.label_threshold
        has_noes = any(label_value(f, threshold) == 0 for cell in cells for f in form.read(cell))
        if not has_noes or self.data.label_encoding == "nan":
            return self.data.y
        n_old = labels.shape[1] - len(self.new_tags)
        opposite = sparse.csr_matrix(1 - ones_of(labels)[:, n_old:].toarray())
        return sparse.hstack([ones_of(self.data.y)[:, :n_old], opposite], format="csr")

    def _spellings(self, form: NamedTags) -> Iterator[NamedTags]:
        """Yield the column's own form, and then forms that write ever more cells as lists."""
        yield form
        if form.style.is_list and not form.style.has_bare_singles:
            return
        odd = list(filter(_is_odd, self.new_tags))
        tests: list[Callable[[Items], bool]] = [
            lambda items: len(items) == 1 and items[0] in odd,
            lambda items: any(item in odd for item in items),
            lambda items: any(item in self.new_tags for item in items),
        ]
        for test in tests:
            yield replace(form, style=_ListingStyle(**vars(form.style), needs_list=test))

    def _reads_back(
        self, changes: Changes, labelling: Labelling, separator: str | None, labels: Matrix
    ) -> bool:
        """Tell whether the changed cells give these labels, if their form is found anew."""
        item_of_row = labelling.item_of_row[changes.sources(self.block.n_rows)]
        rows = changes.applied_to(self.block).take(np.flatnonzero(item_of_row >= 0))
        items, answer = item_of_row[item_of_row >= 0], labelling.answer_column
        columns = [name for name in changes.columns if name != answer]
        has_rows = bool(labelling.key_columns)
        if separator is None and are_flag_columns(self.table, rows, columns):
            return False
        if has_rows and not answer and self._hides_items(rows, columns[0], separator):
            return False
        form = tag_form(self.table, rows, columns, separator, {}, expects_one_tag=has_rows)
        if not isinstance(form, NamedTags):
            return False
        if (has_rows or len(columns) > 1) and not answer:
            beside = words_beside_tags(rows, columns, form, items if has_rows else None)
            form = form.with_tags(beside)
        found: list[set[str]] = [set() for _ in range(labels.shape[0])]
        answers = rows[answer].texts if answer else [ACCEPT] * rows.n_rows
        for item, tags, said in zip(items, row_tags(rows, columns, form), answers, strict=True):
            if said in (ACCEPT, ""):
                found[item].update(map(tag_key, tags))
        keys = list(map(tag_key, self.data.label_names))
        left_out = self._tags_in_file() - set(keys)
        return [each - left_out for each in found] == list(map(set, tag_lists(labels, keys)))

    def _hides_items(self, rows: Block, column: str, separator: str | None) -> bool:
        """Reading looks for an item's several rows only while each cell has one plain tag."""
        had_one_tag = holds_one_tag_a_cell(self.block[column], self.separator)
        return had_one_tag and not holds_one_tag_a_cell(rows[column], separator)

    def _tags_in_file(self) -> set[str]:
        """With ``like=``, some of these may be no labels."""
        form, columns = self.labelling.form, self.labelling.columns
        assert isinstance(form, NamedTags)
        rows = self.block.take(np.flatnonzero(self.labelling.item_of_row >= 0))
        cells = (cell for name in columns for cell in rows[name].distinct)
        return {tag_key(tag) for cell in cells for tag in form.read(cell)}

    def _tell(self, form: NamedTags, separator: str | None) -> None:
        if isinstance(form.style, _ListingStyle):
            warn(
                'Some cells with a new tag are written as lists, such as ["a"], since '
                "they would be misread otherwise."
            )
        if separator != self.separator:
            option = Option("tag_separator", repr(separator))
            warn(Message("With its new tags, the copy is read rightly only with ", option, "."))

    def _misreading(self) -> str:
        return f"a copy with the new tags {listed(self.new_tags)} would be read as having others. "


def _is_odd(name: str) -> bool:
    return not re.fullmatch(r"\w+", name) or is_placeholder(name) or are_plain_flags([name])
