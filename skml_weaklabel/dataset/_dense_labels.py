"""Making a file's labels dense, where they were read as lists of tags."""

from pathlib import Path

import numpy as np

from .._core.arrays import Array, Matrix
from .._core.messages import Message, Option
from .._io.errors import FileError
from .._labels.size import has_room_for_dense


def dense_labels(y: Matrix, file: Path) -> Array:
    if isinstance(y, np.ndarray):
        return y
    if not has_room_for_dense(y.shape, bytes_per_cell=8):
        cause = (
            f"{y.shape[0]:,} rows of {y.shape[1]:,} labels are too many for a dense array in "
            "this machine's memory. Pass "
        )
        raise FileError(Message(cause, Option("sparse_labels", "True"), "."), file=str(file))
    return y.astype(bool).toarray()
