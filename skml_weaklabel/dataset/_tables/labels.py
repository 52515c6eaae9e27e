"""From the cells that hold a table's labels to a matrix."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix
from ..._core.messages import with_options
from ..._io.errors import FileError, shown
from ..._labels.tags import tag_key, tag_matrix
from .._label_values import dense_labels
from .block import Block, Column
from .cells import flag_value, is_missing
from .formats.table import TableFile
from .notations import NOTATIONS
from .tags.forms import FlaggedTags, NamedTags

#: What Prodigy records of the label that it showed with a row.
ACCEPT, REJECT = "accept", "reject"


def answer_column(table: TableFile, block: Block) -> str | None:
    """Return the column that says whether each row's tags were accepted, if there is one."""
    name = next((name for name in table.names if name.lower() == "answer"), None)
    answers = set(block[name].distinct_texts) if name else set()
    return name if ACCEPT in answers and answers <= {ACCEPT, REJECT, "ignore", ""} else None


def fields_of_answers(table: TableFile, answers: str | None) -> list[str]:
    """Return the column of answers, and Prodigy's own, which begin with an underscore."""
    return [answers, *(name for name in table.names if name[0] == "_")] if answers else []


def row_tags(block: Block, columns: Sequence[str], form: NamedTags) -> list[list[str]]:
    cells = [block[name].spread(list(map(form.read, block[name].distinct))) for name in columns]
    return cells[0] if len(cells) == 1 else [list(chain(*row)) for row in zip(*cells, strict=True)]


def read_cells(
    column: Column, form: NamedTags, names: list[str] | None
) -> tuple[Matrix, list[str]]:
    """Return the labels of rows that each have all their tags in one cell, and their names."""
    y, names = tag_matrix(map(form.read, column.distinct), names, column.counts.tolist())
    return y[column.codes], names


def read_tags(
    table: TableFile,
    tags: list[list[str]],
    item_of_row: Array,
    answers: list[str] | None,
    names: list[str] | None,
) -> tuple[Matrix, list[str]]:
    """Return the labels of each item, and their names. A rejected tag is a known negative."""
    accepted: list[list[str]] = [[] for _ in range(item_of_row.max() + 1)]
    rejected = []
    for position, item in enumerate(item_of_row.tolist()):
        if answers is None or answers[position] in (ACCEPT, ""):
            accepted[item] += tags[position]
        # Of several tags that were rejected together, any one may be right.
        elif answers[position] == REJECT and len(tags[position]) == 1:
            rejected.append((item, tag_key(tags[position][0])))
    y, names = tag_matrix(accepted, names)
    options = table.options
    if not rejected or options.sparse_labels is True or options.label_encoding is not None:
        return y, names
    values = np.where(dense_labels(y, table.path, options.limits), 1, np.nan)
    column_of = {tag_key(name): column for column, name in enumerate(names)}
    for item, key in rejected:
        if key in column_of and values[item, column_of[key]] != 1:
            values[item, column_of[key]] = 0
    return values, names


def read_flag_cells(
    table: TableFile, block: Block, name: str, form: FlaggedTags, names: Sequence[str]
) -> Array:
    """Return the labels ``names`` of a column whose cells have a flag for each."""
    column = block[name]
    flags = dict(zip(form.labels, zip(*map(form.read, column.distinct), strict=True), strict=True))
    blank = [None] * len(column.distinct)
    columns = [(name, Column(column.spread(flags.get(label, blank)))) for label in names]
    return read_flags(table, block, columns)


def read_flags(
    table: TableFile, block: Block, columns: Sequence[tuple[str, Column]], has_noes: bool = False
) -> Array:
    """Return a label for each column, which comes with the name that messages call it.

    ``has_noes`` tells that a cell says no somewhere in the table, if not in this block.
    """
    threshold, encoding = table.options.label_threshold, table.options.label_encoding
    y = np.empty((block.n_rows, len(columns)))
    is_blank = np.zeros(y.shape, dtype=bool)
    for j, (name, column) in enumerate(columns):
        texts = column.distinct_texts
        values = [label_value(text, threshold) for text in texts]
        for code, text in enumerate(texts):
            if values[code] is None and not is_missing(text):
                raise _no_flag(table, name, text, block.number(column.first_position(code)))
        y[:, j] = np.array(values, dtype=float)[column.codes]
        is_blank[:, j] = np.isnan(y[:, j]) & (np.array(texts) != "?")[column.codes]
    if encoding == "positive_only":
        y[is_blank] = 0
    elif encoding is None and not (has_noes or (y <= 0).any()):
        # No cell says no, so a question mark must not turn the empty cells into known negatives.
        y[np.isnan(y)] = 0
    elif encoding is None and is_blank.any():
        position, j = np.argwhere(is_blank)[0]
        raise _blank_among_noes(table, columns[j][0], (y == -1).any(), block.number(position))
    return y


def label_value(cell: Any, threshold: float | None) -> int | None:
    number = None if threshold is None else NOTATIONS["number"].read_either(cell)
    return flag_value(cell) if number is None else int(number >= threshold)


def ones_of(y: Matrix) -> sparse.csr_matrix:
    return sparse.csr_matrix(y == 1, dtype=np.int8)


def _no_flag(table: TableFile, name: str, text: str, number: int) -> FileError:
    if NOTATIONS["number"].read_either(text) is not None:
        advice = "If these are shares or counts of votes, state from which value a label holds, "
        advice += "such as `label_threshold=0.5`."
    else:
        advice = "`labels=` names either columns of tags, or a column for each label. Write 1 for "
        advice += "a yes, and 0 or nothing for a no."
    cause = f"{shown(text)} in the column {name!r} is not 0 or 1. "
    return table.error(cause + with_options(advice), number)


def _blank_among_noes(table: TableFile, name: str, has_minus_one: bool, number: int) -> FileError:
    if has_minus_one:
        rest = (
            "-1. State `label_encoding='sentinel'` if that means unsure and a 0 is a checked no, "
        )
        rest += "or `label_encoding='signed'` if it is a checked no."
    else:
        rest = "0. State `label_encoding='positive_only'` if both mean that the tag was not "
        rest += "recorded, or `label_encoding='nan'` if a 0 is a checked no."
    cause = f"the column {name!r} is empty here, while other label cells say "
    return table.error(cause + with_options(rest), number)
