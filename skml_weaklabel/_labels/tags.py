"""From lists of tag names to a 0/1 matrix, and back."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from .._core.arrays import Matrix
from .._core.messages import first_few
from .._core.notices import warn

#: So many rows show whether a column copies the tags.
MOST_ROWS_CHECKED = 2000
_LEAST_SHARE_OF_TAGS = 0.7
_FEWEST_EXPECTED = 5
# What Python and R print around a tag or a list of tags.
_TYPE_NAME = re.compile(r"""\b(?:np\.str_\(|set\(|c\(|u(?=['"]))""")


def tag_key(tag: str) -> str:
    """Return what all spellings of a tag share, whatever their letter case or Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", tag).casefold()).strip()


def tag_matrix(
    rows: Iterable[Iterable[str]], names: Iterable[str] | None = None, repeats: Iterable[int] = ()
) -> tuple[sparse.csr_matrix, list[str]]:
    """Return a 0/1 matrix with a column per tag, and the columns' names.

    Without ``names`` the columns are the tags found, sorted. With them the columns are those, in
    their order, and any other tag is left out with a notice. ``repeats`` tells for how many rows
    each stands, which decides between the spellings of a tag.
    """
    tags: list[str] = []
    row_ends = [0]
    for row in rows:
        tags.extend(filter(None, map(str.strip, row)))
        row_ends.append(len(tags))
    counts = Counter(tags)
    for (start, end), n_repeats in zip(pairwise(row_ends), repeats, strict=False):
        for tag in tags[start:end]:
            counts[tag] += n_repeats - 1
    names = _commonest_spellings(counts) if names is None else list(names)
    column_of = _columns_of(counts, names)
    columns = np.array([column_of[tag] for tag in tags], dtype=np.int64)
    row_numbers = np.repeat(np.arange(len(row_ends) - 1), np.diff(row_ends))
    is_known = columns >= 0
    matrix = sparse.csr_matrix(
        (np.ones(is_known.sum(), dtype=np.int64), (row_numbers[is_known], columns[is_known])),
        shape=(len(row_ends) - 1, len(names)),
    )
    # A tag that a row repeats was summed.
    matrix.data[:] = 1
    return matrix, names


def tag_lists(matrix: Matrix, names: Iterable[Any]) -> list[list[Any]]:
    """Return the names of each row's ones, in the order of the columns."""
    ones = sparse.csr_matrix(matrix == 1).sorted_indices()
    tags = np.array(list(names), dtype=object)[ones.indices].tolist()
    return [tags[start:end] for start, end in zip(ones.indptr[:-1], ones.indptr[1:], strict=True)]


def repeats_tags(cells: Sequence[str], rows: Sequence[Iterable[str]], names: Iterable[str]) -> bool:
    """Tell whether cells hold nothing but tags, or mostly tags and those of their own ``rows``."""
    # A name such as "rock, hard" is found by its parts.
    known = {part for name in names for part in _parts(name)}
    found = [_known_parts(cell, known) for cell in cells]
    n_parts, n_unknown = sum(map(len, found)), sum(parts.count(None) for parts in found)
    if n_parts - n_unknown <= _LEAST_SHARE_OF_TAGS * n_parts or not n_unknown:
        return n_parts > 0 and not n_unknown
    own = [{part for tag in row for part in _parts(tag)} for row in rows]
    by_chance = Counter(part for parts in found for part in set(parts))
    n_shared = sum(len(tags.intersection(parts)) for tags, parts in zip(own, found, strict=True))
    n_expected = sum(by_chance[part] for tags in own for part in tags) / len(cells)
    n_possible = min(sum(map(len, own)), n_parts - n_unknown)
    # A column of further tags shares none with its rows.
    return n_shared > (n_expected + n_possible) / 2 or (
        n_expected > _FEWEST_EXPECTED and not n_shared
    )


def warn_of_joined_tags(names: list[str]) -> None:
    """Point out a tag that consists of other tags, as when cells were split at the wrong sign."""
    keys = set(map(tag_key, names))
    for name in names:
        if len(parts := _parts(name)) > 1 and keys.issuperset(parts):
            warn(f"{name!r} is taken as one tag, but its parts are tags too. List them apart.")
            return


def _parts(text: str) -> list[str]:
    pieces = (piece.strip(" '\"[](){}") for piece in re.split(r"[|;,\n]", text))
    return [tag_key(piece) for piece in pieces if piece]


def _known_parts(cell: str, known: set[str]) -> list[str | None]:
    """Return the tags in a cell, however they are joined, and ``None`` for each other part."""
    found: list[str | None] = []
    for part in _parts(_TYPE_NAME.sub("", cell)):
        words = [part] if part in known else _words(part)
        found += words if known.issuperset(words) else [None]
    return found


def _words(part: str) -> list[str]:
    """Split at the marks that stand between tags only now and then."""
    return [word for word in re.split(r"[\s/#<>'\"]+", part) if word] or [part]


def _commonest_spellings(counts: Counter[str]) -> list[str]:
    spellings = defaultdict(list)
    # A tie goes by the spelling itself, so the order of the rows does not matter.
    for tag in sorted(counts, key=lambda tag: (counts[tag], tag), reverse=True):
        spellings[tag_key(tag)].append(tag)
    merged = [f"{other!r} as {kept!r}" for kept, *others in spellings.values() for other in others]
    if merged:
        examples = first_few(merged, 5)
        warn(f"Tags that differ only in letter case or Unicode form are one: read {examples}.")
    return sorted(group[0] for group in spellings.values())


def _columns_of(tags: Iterable[str], names: list[str]) -> dict[str, int]:
    """Return each tag's column, or -1 where it has none."""
    exact = {name: column for column, name in enumerate(names)}
    by_key = {tag_key(name): column for name, column in exact.items()}
    columns = {tag: exact.get(tag, by_key.get(tag_key(tag), -1)) for tag in tags}
    unknown = sorted(repr(tag) for tag, column in columns.items() if column < 0)
    if unknown:
        warn(f"Tags that are not among the training labels were left out: {first_few(unknown, 5)}.")
    return columns
