"""Whether a large table may give an item several rows. No sample of its rows could tell."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ..._core.arrays import Array
from .block import Block, Column
from .formats.table import TableFile
from .items import Items, is_filled, items_by, items_with_more_rows, possible_keys, repeats_in
from .label_columns import holds_one_tag_a_cell
from .spooled import SpooledTable
from .survey import row_hashes


def may_spread_items(
    table: TableFile, cells: SpooledTable, survey: Block, tag_column: str, stated: dict[str, str]
) -> bool:
    """Tell whether ``find_labelling`` might join rows, or ask about them. In doubt, say yes."""
    if table.options.row_per_tag is False:
        return False
    if any(items_with_more_rows(block, tag_column) for block in cells):
        return True
    if not holds_one_tag_a_cell(survey[tag_column], table.options.tag_separator):
        return False
    content, names = possible_keys(survey, tag_column, stated)
    if not content:
        return False
    tags = _tag_numbers(cells, tag_column)
    repeats = repeats_in(_items(cells, content), tags)
    if repeats.n_with_several_tags and (repeats.are_many or repeats.are_adjacent):
        return True
    keys = ([name, *content] for name in names)
    return any(repeats_in(_items(cells, key), tags).n_with_several_tags for key in keys)


def _tag_numbers(cells: SpooledTable, name: str) -> Column:
    hashes = np.concatenate([row_hashes(block, [name]) for block in cells])
    is_empty = ~np.concatenate([is_filled(block[name]) for block in cells])
    return Column(pa.array(hashes.view(np.int64), mask=is_empty))


def _items(cells: SpooledTable, key_columns: Sequence[str]) -> Items:
    """Do as ``items_by`` for all rows, of which only a hash is held."""
    keys = [_item_keys(block, own, key_columns) for block, own in cells.with_positions()]
    return Items(pd.factorize(np.concatenate(keys))[0], list(key_columns))


def _item_keys(block: Block, positions: Array, key_columns: Sequence[str]) -> Array:
    items = items_by(block, key_columns)
    has_key = np.any([is_filled(block[name]) for name in key_columns], axis=0)
    keys = np.where(has_key, row_hashes(block, key_columns), positions.astype(np.uint64))
    return keys[items.first_rows[items.of_row]]
