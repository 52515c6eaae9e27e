"""The ``y`` of a ``fit``, in any form, as labels with their names and hierarchy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._core.arrays import MatrixLike
from .._core.notices import warn
from .guide_table import as_guide
from .hierarchy import HIERARCHY, ancestors, require_names
from .known import Labels
from .merging import Merging
from .names import split_names, tag_rows
from .parsing import RECODING_ADVICE, parse_complete_labels, parse_labels, require_a_positive
from .space import LabelSpace


def read_labels(
    y: MatrixLike,
    encoding: str | None,
    *,
    hierarchy: Mapping[Any, Any] | None = None,
    names: Sequence[Any] | None = None,
) -> Labels:
    """Read a matrix, a frame or lists of tags. ``names`` replace any that a frame has."""
    return read_guided_labels(y, encoding, hierarchy=hierarchy, names=names)[0]


def read_guided_labels(
    y: MatrixLike,
    encoding: str | None,
    *,
    hierarchy: Mapping[Any, Any] | None = None,
    names: Sequence[Any] | None = None,
    guide: Any = None,
) -> tuple[Labels, Merging]:
    """Do as ``read_labels``, and also tell what the guide has made of the columns of ``y``."""
    HIERARCHY.check("hierarchy", hierarchy)
    from_tags = tag_rows(y) is not None
    if names is not None and from_tags:
        raise ValueError("y is lists of tags, which name themselves. Leave label_names out.")
    matrix, own_names = split_names(y)
    known = parse_labels(matrix, encoding)
    require_a_positive(known.positives)
    _warn_if_recoded(y, known, encoding)
    size = known.shape[1]
    if names is not None and not len(names) == len(set(names)) == size:
        raise ValueError(f"label_names does not fit. Pass one for each of {size}, all different.")
    if from_tags:
        require_names(hierarchy)
    names = own_names if names is None else list(names)
    merging = Merging.of(as_guide(guide, names or []), names or range(size))
    if not merging.guide:
        return _named(known, names, hierarchy, from_tags), merging
    if names is None and merging.new_tags:
        raise ValueError(
            f"guide has the tag {merging.new_tags[0]!r}, but y has no names. Pass y as a DataFrame "
            f"or as lists of tags, or give each tag as a column number below {size}."
        )
    merging.warn_of_misspellings()
    is_named = names is not None or not merging.changes_nothing
    known = _named(
        merging.labels(known),
        merging.names if is_named else None,
        merging.hierarchy(hierarchy),
        from_tags,
    )
    return replace(known, space=merging.described(known.space)), merging


def read_complete_labels(y: MatrixLike, encoding: str | None, advice: str) -> Labels:
    """Do as ``read_labels`` for a method that can do nothing with an unknown cell."""
    matrix, names = split_names(y)
    known = Labels.from_complete(parse_complete_labels(matrix, encoding, advice))
    # A single column is what a chain or binary relevance hands on, and may well be mostly ones.
    if known.shape[1] > 1 and known.positives.nnz:
        _warn_if_recoded(y, known, encoding)
    return _named(known, names)


def _named(
    known: Labels,
    names: Sequence[Any] | None,
    hierarchy: Mapping[Any, Any] | None = None,
    from_tags: bool = False,
) -> Labels:
    size = known.shape[1]
    array = None if names is None else np.array(names, dtype=object)
    space = LabelSpace(size, array, ancestors(hierarchy, names, size, from_tags))
    return replace(known, space=space)


def _warn_if_recoded(y: MatrixLike, known: Labels, encoding: str | None) -> None:
    """Point out labels that look as scikit-learn's ``cross_val_predict`` leaves them.

    Asked for scores, it numbers the values of each column from 0, in an array of integers. So
    1/NaN arrives as 0/1 with its meaning reversed, and -1/1 arrives as 0/1.
    """
    if type(y) is not np.ndarray or y.dtype != int or y.min() < 0:
        return
    counts = known.positives.getnnz(axis=0)
    if encoding in ("signed", "sentinel"):
        sign = f"label_encoding={encoding!r} expects -1, and it has none"
    elif np.median(counts[counts > 0]) > known.shape[0] / 2:
        sign = "most labels are on most rows"
    else:
        return
    warn(
        f"y looks recoded: {sign}. If it is as you meant it, pass y.astype(float) to say so. "
        f"Otherwise the scores may be wrong or reversed. {RECODING_ADVICE}"
    )
