"""Which columns hold a table's labels, and in what form."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise, permutations
from math import ceil
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.messages import text_of, with_options
from ..._io.errors import FileError, shown
from ..._labels.tags import tag_key
from .block import Block, Column
from .cells import are_plain_flags, cell_text, flag_value, is_missing, listed
from .formats.table import TableFile
from .notations import NOTATIONS
from .tags.finding_form import TagCellError, find_form
from .tags.finding_style import find_style
from .tags.forms import FlaggedTags, NamedTags, TagForm, restored_form
from .tags.separators import DEFAULT
from .tags.style import TagStyle

USUAL_NAMES = ("tags", "labels")
_MOST_ROWS_CHECKED = 2000
#: People do enter a tag twice now and then.
_SHARE_OF_REPEATS = 0.1


def usual_label_name(table: TableFile, block: Block) -> str:
    """Return the name of the column of tags, where no argument gives it."""
    if not table.has_header:
        return _unnamed_label_column(table, block)
    found = [name for name in USUAL_NAMES if table.find(name) or table.numbered(name)]
    if len(found) != 1:
        advice = "say which column holds the tags, with `labels=`, "
        advice += "and if the file has no header, state `header_row=0`. "
        raise table.error(with_options(advice) + f"The columns are {listed(table.names)}.")
    return table.find(found[0]) or found[0]


def find_label_columns(
    table: TableFile, block: Block, wanted: Sequence[str], others: Collection[str]
) -> list[str]:
    """Return the columns that ``wanted`` names. One name takes in those that repeat or number it.

    ``others`` are the columns that were given another role.
    """
    if len(wanted) > 1:
        return list(dict.fromkeys(own for n in wanted for own in table.named_by("labels", n)))
    numbered = [name for name in table.numbered(wanted[0]) if name not in others]
    if numbered and not table.find(wanted[0]):
        return numbered
    named = table.named_by("labels", wanted[0])
    more = [name for name in numbered if name not in named]
    # Such a column may also be a second version of the first, which repeats its tags.
    return named + [name for name in more if not _repeat_each_other(block, [named[0], name])]


def are_flag_columns(table: TableFile, block: Block, columns: Sequence[str]) -> bool:
    """Tell a column for each label from columns of tags."""
    options = table.options
    if len(columns) == 1:
        column = block[columns[0]]
        has_shares = options.label_threshold is not None and column.numbers is not None
        are_flags = has_shares or are_plain_flags(column.distinct_texts)
        return are_flags and options.tag_separator is None
    texts = {
        text for name in columns for text in block[name].distinct_texts if not is_missing(text)
    }
    n_flags = sum(flag_value(text) is not None for text in texts)
    numbers = [NOTATIONS["number"].read_either(text) for text in texts]
    stems = {re.sub(r"[\W\d_]+$", "", name).lower() for name in columns}
    could_be_ids = len(stems) == 1 and all(isinstance(number, int) for number in numbers)
    if n_flags >= len(texts) / 2 or (None not in numbers and not could_be_ids):
        return True
    # Words for yes and no are few, and stand in several columns of a row.
    return _repeat_each_other(block, columns) or (len(texts) <= 2 and len(stems) > 1)


def tag_form(
    table: TableFile,
    block: Block,
    columns: Sequence[str],
    separator: str | None,
    trained: dict[str, Any],
    expects_one_tag: bool = False,
) -> TagForm:
    """Return the form that some columns of tags share. ``trained`` is the origin of ``like``."""
    like, name = table.options.like, columns[0]
    keys = set(map(tag_key, like.label_names if like else ()))
    are_flags = isinstance(restored_form(trained), FlaggedTags) if trained else None
    cells = Block.joined([Block.of_columns({name: block[each]}) for each in columns])[name]
    threshold = table.options.label_threshold
    try:
        style = find_style(cells, separator, keys, expects_one_tag or len(columns) > 1)
        form = find_form(cells, style, table.class_names(name), keys, threshold, are_flags)
    except TagCellError as error:
        column, position = divmod(cells.first_position(error.code), block.n_rows)
        cell = f"{shown(cells.distinct_texts[error.code])} in the column {columns[column]!r} "
        raise table.error(cell + text_of(error), block.number(position)) from None
    except FileError:
        raise
    except ValueError as error:
        raise table.error(f"in the column {name!r}, " + text_of(error)) from None
    if isinstance(form, FlaggedTags) and threshold is not None and threshold > 1:
        return replace(form, yes=type(form.yes)(ceil(threshold)))
    return form


def words_beside_tags(
    block: Block, columns: Sequence[str], form: NamedTags, item_of_row: Array | None
) -> set[str]:
    """Return the words such as NA that stand beside a tag, where each tag has a row or a column.

    A join gives an item an empty row only if it has no tag, and empty columns come last.
    """
    words = {word for word, name in form.meanings.items() if not name}
    if not words:
        return words
    if item_of_row is not None:
        texts = np.array(block[columns[0]].texts, dtype=object)
        is_word = np.isin(texts, list(words))
        return set(texts[is_word & np.isin(item_of_row, item_of_row[~is_word & (texts != "")])])
    tags = [set(block[name].distinct_texts) - words - {""} for name in columns]
    if sum(map(len, tags)) == len(set().union(*tags)):  # A survey has a column for each answer.
        return set()
    rows = zip(*(block[name].texts for name in columns), strict=True)
    pairs = {pair for row in rows for pair in pairwise(row) if pair[0] in words}
    return {word for word, following in pairs if following and following not in words}


def holds_one_tag_a_cell(column: Column, separator: str | None) -> bool:
    """Tell whether each cell could be a single tag, even if a few hold a comma."""
    try:
        style = find_style(column, separator, expects_one_tag=True)
        is_plain = replace(style, separator=DEFAULT, empty=None) == TagStyle()
        return is_plain and all(len(style.parse(cell)) <= 1 for cell in column.distinct)
    except ValueError:
        return False


def _unnamed_label_column(table: TableFile, block: Block) -> str:
    """Of a text and its tags, the tags have far fewer different words."""
    n_words = {
        name: len(set(re.findall(r"\w+", " ".join(column.distinct_texts))))
        for name, column in block.columns.items()
    }
    names = sorted(n_words, key=n_words.__getitem__)
    if len(names) != 2 or block[names[1]].numbers or 2 * n_words[names[0]] > n_words[names[1]]:
        advice = with_options("Say which holds the tags, with `labels=`.")
        raise table.error(f"it has no header, so its columns are {listed(table.names)}. " + advice)
    return names[0]


def _repeat_each_other(block: Block, columns: Sequence[str]) -> bool:
    """Tell whether rows often have the tags of one of these columns in another too."""
    rows = zip(*(block[name].part(0, _MOST_ROWS_CHECKED).cells for name in columns), strict=True)
    n_repeating, n_with_several = 0, 0
    for row in rows:
        texts = [text for cell in row if not is_missing(text := cell_text(cell))]
        tags = [{tag.strip(" '\"[]") for tag in re.split("[|;,]", text)} - {""} for text in texts]
        n_with_several += len(tags) > 1
        n_repeating += any(one and one <= other for one, other in permutations(tags, 2))
    return n_repeating > _SHARE_OF_REPEATS * n_with_several
