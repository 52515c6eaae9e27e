"""From the labels that a file stores to ``y``, whatever its format."""

from pathlib import Path

import numpy as np

from .._core.arrays import Array, Matrix
from .._core.messages import with_options
from .._core.notices import warn
from .._io.errors import FileError
from .._labels.size import has_room_for_dense


def dense_labels(y: Matrix, file: Path) -> Array:
    if isinstance(y, np.ndarray):
        return y
    if not has_room_for_dense(y.shape, bytes_per_cell=8):
        cause = f"{y.shape[0]:,} rows of {y.shape[1]:,} labels are too many for a dense array "
        advice = with_options("in this machine's memory. Pass `sparse_labels=True`.")
        raise FileError(cause + advice, file=str(file))
    return y.astype(bool).toarray()


def warn_of_three_values(labels: str) -> None:
    advice = "`label_encoding='signed'` to confirm that, or 'sentinel' if -1 is the unknown one."
    warn(f"These {labels} hold -1, 0 and 1, and 0 is read as unknown. Pass " + with_options(advice))


def with_unknown(
    relevant: Array, is_known: Array, stated: str | None, has_minus_one: bool
) -> tuple[Array, str]:
    """Return ``y``, which is boolean or else has NaN where unknown, and its encoding."""
    is_complete = is_known.all()
    is_plain = stated is None and is_complete and not has_minus_one
    encoding = "positive_only" if is_plain or stated == "positive_only" else "nan"
    return relevant if is_complete else np.where(is_known, relevant, np.nan), encoding
