"""Finding a table's column that marks the rows which nobody tagged."""

from collections.abc import Iterator

import numpy as np

from ..._core.arrays import Array, Matrix, to_dense
from ..._core.messages import Message, Option
from ..._core.notices import warn
from ...preprocessing import Features

# Some rows count as untagged if the others would predict so many tagged ones among them, and
# they have at most this share of that number.
_FEWEST_EXPECTED = 15
_MOST_SHARE_OF_EXPECTED = 0.05
# Small categories with no tag count together, if luck would seldom give the column even one such.
_MOST_LUCK = 0.05


def warn_of_untagged_blocks(features: Features, is_tagged: Array) -> None:
    """Point out a column by which the model will conclude that some rows need no tags."""
    # Without text, a number may well be what decides whether a row has a tag.
    suspects = features.blocks_of("categories")
    if features.blocks_of("words"):
        suspects += features.blocks_of("numbers")
    for block in suspects:
        subsets = _by_category if block.kind == "categories" else _by_number
        counts = subsets(block.values, is_tagged)
        if any(_is_untagged(*count, is_tagged).any() for count in counts):
            cause = (
                f"The rows with certain values in the column {block.column!r} have hardly any "
                "tags, so they are taken to need none. If they were only skipped, leave the "
                "column out, as with "
            )
            effect = ". Otherwise new rows like them will get no tags either."
            warn(Message(cause, Option("ignore", repr(block.column)), effect))


def _by_category(values: Matrix, is_tagged: Array) -> Iterator[tuple[Array, Array]]:
    """Yield the number of rows and of tagged ones in each category, and in the bare ones."""
    members = (values > 0).T
    n_rows, n_tagged = members @ np.ones(len(is_tagged)), members @ is_tagged.astype(float)
    yield n_rows, n_tagged
    yield _bare_together(n_rows, n_tagged, is_tagged)


def _by_number(values: Matrix, is_tagged: Array) -> Iterator[tuple[Array, Array]]:
    """Yield the number of rows and of tagged ones up to, from and at each of a column's values."""
    for feature in to_dense(values).T:
        levels = np.unique(feature, return_inverse=True)[1]
        n_rows, n_tagged = np.bincount(levels), np.bincount(levels, is_tagged)
        yield n_rows.cumsum(), n_tagged.cumsum()
        yield n_rows[::-1].cumsum(), n_tagged[::-1].cumsum()
        # A number may be a code, such as a clerk's.
        yield n_rows, n_tagged
        yield _bare_together(n_rows, n_tagged, is_tagged)


def _bare_together(n_rows: Array, n_tagged: Array, is_tagged: Array) -> tuple[Array, Array]:
    """Join into one the categories that have no tagged row, and are too large for that by luck."""
    luck = len(n_rows) * (1 - is_tagged.mean()) ** n_rows
    is_bare = (n_tagged == 0) & (luck < _MOST_LUCK)
    return n_rows[is_bare].sum(keepdims=True), np.zeros(1)


def _is_untagged(n_rows: Array, n_tagged: Array, is_tagged: Array) -> Array:
    share_elsewhere = (is_tagged.sum() - n_tagged) / np.maximum(len(is_tagged) - n_rows, 1)
    expected = n_rows * share_elsewhere
    return (expected >= _FEWEST_EXPECTED) & (n_tagged <= _MOST_SHARE_OF_EXPECTED * expected)
