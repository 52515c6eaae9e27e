"""From the labels that a file stores to ``y``, whatever its format."""

from pathlib import Path

import numpy as np

from .._core.arrays import Array, Matrix
from .._core.messages import with_options
from .._io.errors import FileError
from .._io.limits import FileLimits


def dense_labels(y: Matrix, file: Path, limits: FileLimits | None = None) -> Array:
    if isinstance(y, np.ndarray):
        return y
    try:
        require_few_labels(y.shape, limits or FileLimits())
    except FileError as error:
        raise FileError(error.cause, file=str(file)) from None
    return y.astype(bool).toarray()


def require_few_labels(
    shape: tuple[int, ...], limits: FileLimits, way_out: str = "pass `sparse_labels=True`"
) -> None:
    """Refuse labels that are too many to be held densely."""
    cause = f"{shape[0]:,} rows of {shape[1]:,} labels are too many for a dense array, so "
    limits.enforce("cells", int(shape[0]) * int(shape[1]), advice=cause + with_options(way_out))


def three_values_error(labels: str) -> FileError:
    advice = "pass `label_encoding='signed'` if it is 0, or `label_encoding='sentinel'` if it is -1"
    cause = f"the {labels} hold -1, 0 and 1, which does not tell the value for unknown; "
    return FileError(cause + with_options(advice))


def with_unknown(
    relevant: Array, is_known: Array, stated: str | None, has_minus_one: bool
) -> tuple[Array, str]:
    """Return ``y``, which is boolean or else has NaN where unknown, and its encoding."""
    is_complete = is_known.all()
    is_plain = stated is None and is_complete and not has_minus_one
    encoding = "positive_only" if is_plain or stated == "positive_only" else "nan"
    return relevant if is_complete else np.where(is_known, relevant, np.nan), encoding
