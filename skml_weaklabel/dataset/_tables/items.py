"""Tables that repeat an item for each of its tags, as a database's join does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from ..._core.arrays import Array
from ..._core.messages import with_options
from ..._labels.tags import MOST_ROWS_CHECKED, repeats_tags
from .block import Block, Column
from .cells import has_value, listed
from .formats.table import TableFile
from .roles import guess_role

#: A few texts occur twice by chance, and get different tags.
_USUAL_SHARE_OF_REPEATS = 0.1
_FEWEST_REPEATED_ITEMS = 3
_SHARE_OF_SLIPS = 0.2
_NAME_OF_KEY = re.compile(r"(?:^|[\W_])(?i:u?uid|id|key|no|nr|number)$|[a-z](?:Id|ID)$")


@dataclass(frozen=True)
class Items:
    #: Each row's item, counted in the order in which they first occur.
    of_row: Array
    #: The columns that tell the items apart, and the one among them that is only a name.
    key_columns: list[str]
    identifier: str | None = None
    #: Whether an item's rows are there for its tags, and not for its variants.
    are_for_tags: bool = True

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    @property
    def first_rows(self) -> Array:
        return np.unique(self.of_row, return_index=True)[1]

    def determine(self, column: Column) -> bool:
        """Tell whether all rows of an item that have a value have the same."""
        return not len(self._differing_in(column))

    def often_differ_in(self, column: Column) -> bool:
        """Tell a column that belongs to the rows from one with a slip here and there."""
        n_repeated = int(np.count_nonzero(np.bincount(self.of_row) > 1))
        return len(self._differing_in(column)) > _SHARE_OF_SLIPS * n_repeated

    def _differing_in(self, column: Column) -> Array:
        differs = column.codes != column.codes[self.first_rows][self.of_row]
        return np.unique(self.of_row[differs & is_filled(column)])


@dataclass(frozen=True)
class Repeats:
    """How the rows that share an item differ."""

    n_with_several_tags: int
    are_many: bool
    #: The share of the repeated rows that repeat their item's tag too, as chance would.
    share_with_same_tag: float
    are_adjacent: bool


def items_by(block: Block, key_columns: Sequence[str], identifier: str | None = None) -> Items:
    """Group the rows by some columns. A row that is empty in all of them goes on the row above."""
    codes = reduce(_paired, (block[name].codes for name in key_columns))
    has_key = np.any([is_filled(block[name]) for name in key_columns], axis=0)
    is_continued = ~has_key & _has_one_value(block)
    codes = np.where(has_key, codes, -1 - np.arange(block.n_rows))
    above = np.maximum.accumulate(np.where(is_continued, 0, np.arange(block.n_rows)))
    return Items(pd.factorize(codes[above])[0], list(key_columns), identifier)


def items_with_more_rows(block: Block, tag_column: str) -> Items | None:
    """Find items whose later rows repeat only the key in the first column, as a shop's variants."""
    key, *others = block.columns
    first = block[key]
    if key == tag_column or (first.numbers and pd.Index(first.numbers.values).is_unique):
        return None
    is_later = np.append(False, np.diff(first.codes) == 0) & is_filled(first)
    are_together = is_later.sum() == block.n_rows - len(first.distinct)
    if is_later.sum() < _FEWEST_REPEATED_ITEMS or not are_together:
        return None
    texts = (block[name] for name in others if name != tag_column and not block[name].numbers)
    is_described_once = any(np.array_equal(is_filled(column), ~is_later) for column in texts)
    is_tagged_once = not is_filled(block[tag_column])[is_later].any()
    if not (is_described_once and is_tagged_once):
        return None
    return replace(items_by(block, [key], key), are_for_tags=False)


def find_items(
    table: TableFile, block: Block, tag_column: str, stated: dict[str, str], is_certain: bool
) -> Items | None:
    """Return the items of a table with a row for each tag, or ``None`` if each row is one.

    ``is_certain`` says that it is such a table, so that only the items' columns are sought.
    """
    roles = _roles(block, tag_column, stated)
    if not roles:
        return None
    items, is_named = _likeliest_items(block, roles, stated)
    repeats = repeats_in(items, block[tag_column])
    if is_certain or not repeats.n_with_several_tags:
        return items if is_certain else None
    varying = [name for name in roles if not items.determine(block[name])]
    if any(roles[name] == "text" for name in varying):
        return None
    has_texts = "text" in roles.values()
    has_row_ids = any(roles[name] == "identifier" for name in varying)
    seem_chance = repeats.share_with_same_tag > 1 / 2
    are_tidy = repeats.are_adjacent and not repeats.share_with_same_tag and not varying
    if np.all([is_filled(block[name]) for name in items.key_columns], axis=0).all():
        if is_named and (has_texts or not varying):
            return items
        if has_texts and (are_tidy or (repeats.are_many and not (seem_chance or has_row_ids))):
            return items
    if not repeats.are_many or (seem_chance and not (has_texts and repeats.are_adjacent)):
        return None
    if not has_texts and len(varying) > len(roles) / 2:
        return None
    raise table.error(
        f"{repeats.n_with_several_tags} values of {listed(items.key_columns)} stand for several "
        + with_options("rows with different tags. State `row_per_tag=True` if such rows are one ")
        + with_options("item, or `row_per_tag=False` if each row is its own.")
    )


def possible_keys(
    block: Block, tag_column: str, stated: dict[str, str]
) -> tuple[list[str], list[str]]:
    """Return the columns that an item's rows would share, and those that might name the item."""
    roles = _roles(block, tag_column, stated)
    return _content_columns(roles), _naming_columns(block, roles)


def _roles(block: Block, tag_column: str, stated: dict[str, str]) -> dict[str, str]:
    return {
        name: stated.get(name) or _role(name, column, block[tag_column])
        for name, column in block.columns.items()
        if name != tag_column
    }


def _role(name: str, column: Column, tags: Column) -> str:
    role = guess_role(name, column)
    if role != "text":
        return role
    # A tag's description, or a column of added tags, says nothing of which item a row is.
    n_pairs = _paired(tags.codes, column.codes).max() + 1
    describes_tag = n_pairs == len(tags.distinct) <= len(tags) / 2
    cells = column.distinct_texts[:MOST_ROWS_CHECKED]
    holds_tags = repeats_tags(cells, [()] * len(cells), tags.distinct_texts)
    return "ignored" if describes_tag or holds_tags else role


def _likeliest_items(
    block: Block, roles: dict[str, str], stated: dict[str, str]
) -> tuple[Items, bool]:
    """Return the items, and whether an identifier names them rather than only their content."""
    if identifiers := [name for name, role in stated.items() if role == "identifier"]:
        return items_by(block, identifiers), True
    texts = [name for name, role in roles.items() if role == "text"]
    candidates = [
        items_by(block, [name], name)
        for name in _naming_columns(block, roles)
        if len(block[name].distinct) < block.n_rows and name not in stated
    ]
    n_determined = [sum(items.determine(block[name]) for name in roles) for items in candidates]
    for _, items in sorted(zip(n_determined, candidates, strict=True), key=lambda pair: -pair[0]):
        if all(items.determine(block[name]) for name in texts):
            return items, True
    return items_by(block, _content_columns(roles)), False


def _naming_columns(block: Block, roles: dict[str, str]) -> list[str]:
    def is_first_number(name: str) -> bool:
        numbers = block[name].numbers if name == next(iter(roles)) else None
        return numbers is not None and numbers.are_integers and "text" in roles.values()

    return [
        name
        for name, role in roles.items()
        if role == "identifier" or _NAME_OF_KEY.search(name) or is_first_number(name)
    ]


def _content_columns(roles: dict[str, str]) -> list[str]:
    texts = [name for name, role in roles.items() if role == "text"]
    content = [name for name, role in roles.items() if role not in ("identifier", "ignored")]
    return texts or content or list(roles)


def repeats_in(items: Items, tags: Column) -> Repeats:
    is_tagged = is_filled(tags)
    item_of = items.of_row[is_tagged]
    _, firsts = np.unique(_paired(item_of, tags.codes[is_tagged]), return_index=True)
    n_with_several = int((np.bincount(item_of[firsts]) > 1).sum())
    n_repeated_rows = len(item_of) - len(np.unique(item_of))
    return Repeats(
        n_with_several,
        n_with_several >= max(_USUAL_SHARE_OF_REPEATS * items.count, _FEWEST_REPEATED_ITEMS),
        (len(item_of) - len(firsts)) / max(n_repeated_rows, 1),
        bool((np.diff(items.of_row) >= 0).all()),
    )


def _paired(first: Array, second: Array) -> Array:
    return pd.factorize(first.astype(np.int64) * (int(second.max(initial=0)) + 1) + second)[0]


def is_filled(column: Column) -> Array:
    return np.array(list(map(has_value, column.distinct)))[column.codes]


def _has_one_value(block: Block) -> Array:
    """Tell the rows that hold nothing but a tag."""
    n_values = np.zeros(block.n_rows, dtype=int)
    for column in block.columns.values():
        n_values += ~np.isnan(column.numbers.values) if column.numbers else is_filled(column)
    return n_values == 1
