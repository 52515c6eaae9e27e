"""Rows among the data that are none: totals, units, notes, and the halves of a broken row."""

import re
from collections.abc import Sequence

import numpy as np

from ..._core.arrays import Array
from ..._core.messages import with_options
from .block import Block, Column
from .cells import cell_text, is_missing
from .formats.table import TableFile
from .notations import NOTATIONS
from .roles import guess_role

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)
_FEWEST_ROWS_TO_COMPARE = 4
_DATES_CHECKED = 20
_SHORT = "this row has fewer cells than the header, as a note or half of a broken row has."
_STRAY = "this row looks like units, a note or a total."


def data_positions(table: TableFile, block: Block, label_columns: Sequence[str]) -> Array:
    """Return the rows that are data. ``odd_rows`` decides where the rows themselves do not."""
    if n_headers := _count_further_headers(block):
        below = np.arange(n_headers, block.n_rows)
        return (
            below[data_positions(table, block.take(below), label_columns)] if len(below) else below
        )
    edges = sorted({0, block.n_rows - 1}) if table.options.odd_rows != "keep" else []
    totals = [edge for edge in edges if _is_total(table, block, edge)]
    strays = [
        edge
        for edge in edges
        if edge not in totals and _is_stray(table, block, edge, label_columns)
    ]
    doubts = dict.fromkeys(strays, _STRAY) | dict.fromkeys(block.odd, _SHORT)
    skipped = _decided(table, block, {row: why for row, why in doubts.items() if row not in totals})
    return np.delete(np.arange(block.n_rows), [*totals, *skipped])


def whole_positions(table: TableFile, block: Block) -> Array:
    """Return the rows of a chunk that are data, as far as a chunk can tell."""
    skipped = _decided(table, block, dict.fromkeys(block.odd, _SHORT))
    return np.delete(np.arange(block.n_rows), [*range(_count_further_headers(block)), *skipped])


def _count_further_headers(block: Block) -> int:
    """Qualtrics writes the questions below the names, and then a row of identifiers."""
    for position in range(min(block.n_rows, 2)):
        cells = (cell_text(column[position]) for column in block.columns.values())
        if all(text.startswith('{"ImportId":') for text in cells if text):
            return position + 1
    return 0


def _decided(table: TableFile, block: Block, doubts: dict[int, str]) -> list[int]:
    if doubts and table.options.odd_rows is None:
        advice = (
            " Mend it, or say what to do with such rows: `odd_rows='keep'` or `odd_rows='skip'`."
        )
        raise table.error(doubts[min(doubts)] + with_options(advice), block.number(min(doubts)))
    return list(doubts) if table.options.odd_rows == "skip" else []


def says_total(block: Block, edge: int) -> bool:
    texts = (cell_text(column[edge]) for column in block.columns.values())
    return bool(_TOTAL.fullmatch(next(filter(None, texts), "")))


def _is_total(table: TableFile, block: Block, edge: int) -> bool:
    """Tell whether a row calls itself a total, and has a formula or the sum of a column."""
    if block.n_rows < 3 or not says_total(block, edge):
        return False
    for name, column in block.columns.items():
        if len(formulas := table.formulas(name)) == 1 and block.number(edge) in formulas:
            return True
        for mark in NOTATIONS["number"].conventions:
            values = [NOTATIONS["number"].read(cell, mark) or 0 for cell in column.distinct]
            numbers = np.array(values, dtype=float)[column.codes]
            is_sum = np.isclose(2 * numbers[edge], numbers.sum(), rtol=1e-6)
            if is_sum and np.count_nonzero(numbers) > 2:
                return True
    return False


def _is_stray(table: TableFile, block: Block, edge: int, label_columns: Sequence[str]) -> bool:
    may_be_header = edge == 0 and table.options.odd_rows == "skip"
    has_tags = any(cell_text(block[name][edge]) for name in label_columns)
    if block.n_rows > 1 and not has_tags and says_total(block, edge):
        return True
    if block.n_rows < _FEWEST_ROWS_TO_COMPARE:
        return False
    others = {name: column for name, column in block.columns.items() if name not in label_columns}
    n_words = sum(_has_word_among_values(column, edge) for column in others.values())
    if has_tags:
        return n_words > (0 if may_be_header else 1)
    return n_words > 0 or any(_lacks_what_all_have(*pair, edge) for pair in others.items())


def _has_word_among_values(column: Column, edge: int) -> bool:
    if column.numbers or is_missing(text := cell_text(column[edge])):
        return False
    if text.isdigit() or any(
        each.read_either(column[edge]) is not None for each in NOTATIONS.values()
    ):
        return False
    inner = column.part(1, len(column) - 1)
    if inner.numbers:
        return not np.isnan(inner.numbers.values).all()
    return all(map(NOTATIONS["date"].read_either, inner.part(0, _DATES_CHECKED).cells))


def _lacks_what_all_have(name: str, column: Column, edge: int) -> bool:
    """Tell whether only this row is empty in a column that names or describes the rows."""
    if column.numbers and np.flatnonzero(np.isnan(column.numbers.values)).tolist() != [edge]:
        return False
    inner = column.part(1, len(column) - 1)
    if not cell_text(column[edge]) and all(inner.distinct_texts):
        return guess_role(name, inner) in ("text", "identifier")
    return False
