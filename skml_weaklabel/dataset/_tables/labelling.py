"""How a table records its labels: in which columns, in what form, and over which rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..._core.arrays import Array, Matrix
from ..._core.messages import with_options
from .._dataset import Dataset
from .._names import as_names
from .block import Block
from .cells import listed
from .formats.table import TableFile
from .items import Items, find_items, items_by, items_with_more_rows
from .label_columns import are_flag_columns, holds_one_tag_a_cell, tag_form, words_beside_tags
from .labels import (
    answer_column,
    fields_of_answers,
    read_cells,
    read_flag_cells,
    read_flags,
    read_tags,
    row_tags,
)
from .odd_rows import data_positions
from .tags.forms import FlaggedTags, NamedTags, TagForm, restored_form, stored_form

#: What Prodigy records of each question that it asks about a text.
_FIELDS_OF_A_QUESTION = ("_task_hash", "_timestamp", "_annotator_id", "_session_id", "score")


@dataclass(frozen=True)
class Labelling:
    columns: list[str]
    #: ``None`` if each label has a 0/1 column of its own.
    form: TagForm | None
    #: For each row of the table its row in the data set, or -1 if it is no data.
    item_of_row: Array
    #: In a table with a row for each tag, the columns that tell the items apart,
    key_columns: list[str] = field(default_factory=list)
    #: those that differ between an item's rows, and the one that accepts or rejects a row's tag.
    row_columns: list[str] = field(default_factory=list)
    answer_column: str | None = None
    identifier: str | None = None
    #: Whether the columns were named one by one.
    are_listed: bool = False

    @property
    def first_rows(self) -> Array:
        items, firsts = np.unique(self.item_of_row, return_index=True)
        return firsts[items >= 0]

    @property
    def is_one_cell_an_item(self) -> bool:
        return len(self.columns) == 1 and not (self.key_columns or self.answer_column)

    def stored(self) -> dict[str, Any]:
        return vars(self) | {"form": self.form and stored_form(self.form)}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Labelling":
        return replace(cls(**stored), form=stored["form"] and restored_form(stored["form"]))


def find_labelling(
    table: TableFile,
    block: Block,
    columns: list[str],
    stated: dict[str, str],
    trained: dict[str, Any],
) -> Labelling:
    """``stated`` has the roles that arguments give, and ``trained`` the origin of ``like``."""
    options = table.options
    positions = data_positions(table, block, columns)
    if not len(positions):
        raise table.error("there are no rows below the column names.")
    rows = block.take(positions)
    item_of_row = np.full(block.n_rows, -1)
    item_of_row[positions] = np.arange(rows.n_rows)
    are_flags = trained.get("labels_are_columns") or (
        not trained and are_flag_columns(table, rows, columns)
    )
    if options.row_per_tag and (are_flags or len(columns) > 1):
        raise table.error(with_options("`row_per_tag=` needs one column of tags. Leave it out."))
    if are_flags:
        return Labelling(columns, None, item_of_row)

    separator = options.tag_separator or trained.get("tag_separator")
    answers = answer_column(table, rows) if len(columns) == 1 else None
    items = None
    if len(columns) == 1:
        stated = dict.fromkeys(fields_of_answers(table, answers), "ignored") | stated
        items = _items(table, rows, columns[0], stated, trained, answers is not None)
    form = tag_form(
        table, rows, columns, separator, trained, expects_one_tag=bool(items and items.are_for_tags)
    )
    if isinstance(form, NamedTags) and (items or len(columns) > 1) and not answers:
        form = form.with_tags(
            words_beside_tags(rows, columns, form, items.of_row if items else None)
        )
    if isinstance(form, FlaggedTags) or items is None:
        are_listed = len(as_names("labels", options.labels) or trained.get("label_columns", [])) > 1
        return Labelling(columns, form, item_of_row, answer_column=answers, are_listed=are_listed)
    item_of_row[positions] = items.of_row
    others = [name for name in table.names if name not in (*columns, answers)]
    row_columns = [
        name
        for name in others
        if items.often_differ_in(rows[name]) or (answers and name in _FIELDS_OF_A_QUESTION)
    ]
    return Labelling(
        columns, form, item_of_row, items.key_columns, row_columns, answers, items.identifier
    )


def read_labels(
    table: TableFile, block: Block, labelling: Labelling, wanted: Sequence[str]
) -> tuple[Matrix, list[str]]:
    """Return a row of labels for each item, and the labels' names."""
    like, form, columns = table.options.like, labelling.form, labelling.columns
    is_data = labelling.item_of_row >= 0
    rows = block.take(np.flatnonzero(is_data))
    y: Matrix
    if form is None:
        names = list(wanted) if len(wanted) == len(columns) else columns
        y = read_flags(table, rows, [(name, rows[name]) for name in columns])
    elif isinstance(form, NamedTags) and labelling.is_one_cell_an_item:
        y, names = read_cells(rows[columns[0]], form, like.label_names if like else None)
    elif isinstance(form, NamedTags):
        answers = rows[labelling.answer_column].texts if labelling.answer_column else None
        tags, items = row_tags(rows, columns, form), labelling.item_of_row[is_data]
        y, names = read_tags(table, tags, items, answers, like.label_names if like else None)
    else:
        names = like.label_names if like and form.is_mapping else form.labels
        y = read_flag_cells(table, rows, columns[0], form, names)
    check_labels(table, y, names, columns, like)
    return y, names


def _items(
    table: TableFile,
    rows: Block,
    column: str,
    stated: dict[str, str],
    trained: dict[str, Any],
    has_answers: bool,
) -> Items | None:
    wish = table.options.row_per_tag
    if wish is False:
        return None
    if keys := trained.get("key_columns"):
        return items_by(rows, [table.require(name, "which training used") for name in keys])
    if not trained and (items := items_with_more_rows(rows, column)):
        return items
    is_certain = bool(wish) or has_answers
    separator = table.options.tag_separator
    if not is_certain and (trained or not holds_one_tag_a_cell(rows[column], separator)):
        return None
    return find_items(table, rows, column, stated, is_certain)


def check_labels(
    table: TableFile, y: Matrix, names: list[str], columns: list[str], like: Dataset | None
) -> None:
    if like is None and not (y == 1).sum():
        advice = with_options("Tag some rows, or name another column in `labels=`.")
        raise table.error(f"no row has a tag in {listed(columns)}. " + advice)
    if like is not None and names != like.label_names:
        fault = f"it has the labels {listed(names)}, and like= has {listed(like.label_names)}. "
        raise table.error(fault + with_options("Give both the same, and leave out `labels=`."))
