"""Finding in a file the features of a model that was fitted in Python, and has no names for them.

Such a model's layout has the ``format`` None. Its ``by_position`` is true if the feature names are
made up, and its ``label_columns`` are the label names by which a file's labels may be known.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.messages import first_few, with_options
from .._core.notices import warn
from .._io.errors import FileError, shown, shown_list
from ..preprocessing import column_role
from ._format import Layout

#: The arguments of ``load`` that tell which columns are the features.
CHOOSING_OPTIONS = (
    "labels",
    "id_columns",
    "ignore",
    "text",
    "xml",
    "label_count",
    "label_location",
)
#: The rows that tell what each column is. They do not depend on the size of a chunk.
ROWS_JUDGED = 10_000
_FEWEST_COUNTED_ROWS = 3


def takes_one_text(layout: Layout) -> bool:
    return list((layout.get("roles") or {}).values()) == ["text"]


def require_numbers_by_position(layout: Layout, format_name: str) -> None:
    """Refuse a model that a file of bare numbers cannot serve."""
    if layout.get("roles") or not layout.get("by_position"):
        raise FileError(
            f"the model needs the columns {shown_list(layout['feature_names'])}, but "
            f"{format_name} files hold only numbers without names. Give the rows as a table, or "
            "fit the model on a matrix."
        )


def require_as_many(layout: Layout, features: Sequence[str], others: Mapping[str, str]) -> None:
    """``others`` has the role of each column that is no feature."""
    width = len(layout["feature_names"])
    if len(features) == width:
        return
    needed = "one column of text" if takes_one_text(layout) else f"{width} features"
    cause = f"the model needs {needed} and has no names to go by, but the file has "
    cause += f"{len(features)} features" + (f" ({_first_and_last(features)})" if features else "")
    if others:
        cause += " besides " + first_few([f"{shown(n)} ({role})" for n, role in others.items()], 8)
    if len(features) < width:
        advice = "Give it the columns that the model was fitted on, in their order"
    elif takes_one_text(layout):
        advice = "Name that column with `text=`"
    else:
        advice = "Name those that are no features in `labels=`, `id_columns=` or `ignore=`"
    raise FileError(
        f"{cause}. " + with_options(f"{advice}, or fit the model on a frame with named columns.")
    )


def warn_of_unlikely_features(layout: Layout, numbers: dict[str, Array], has_labels: bool) -> None:
    """The count may be right by chance, with labels or an identifier in place of some features."""
    names, n_labels = list(numbers), len(layout["label_names"])
    doubts = [
        f"{shown(name)} looks like an identifier"
        for name, values in numbers.items()
        if _is_like_identifier(name, values)
    ]
    for edge in () if has_labels else (names[-n_labels:], names[:n_labels]):
        if len(edge) == n_labels and all(_is_like_label(numbers[name]) for name in edge):
            doubts.append(f"{shown_list(edge)} may be labels")
            break
    if doubts:
        warn(
            f"The model knows its {len(layout['feature_names'])} features only by position, and "
            f"the file has as many. But among them {first_few(doubts, 4)}. If so, the tags are "
            "wrong: give the file the columns that the model was fitted on."
        )


def _is_like_identifier(name: str, values: Array) -> bool:
    counts_rows = len(values) >= _FEWEST_COUNTED_ROWS and (np.diff(values) == 1).all()
    is_whole = (values % 1 == 0).all() and (abs(values) < 2**53).all()
    column = pd.Series(values.astype(np.int64) if is_whole else values, name=name)
    return bool(counts_rows) or column_role(column) == "identifier"


def _is_like_label(values: Array) -> bool:
    return bool((np.isin(values, (-1, 0, 1)) | np.isnan(values)).all())


def _first_and_last(names: Sequence[str]) -> str:
    if len(names) <= 12:
        return shown_list(names, 12)
    return f"{shown_list(names[:4])}, ..., {shown_list(names[-8:])}"
