"""The file that a data set came from. It is kept, since ``X`` cannot hold all that it says.

Saving opens those bytes once more, and so needs no second model of what a file can hold.
"""

import hashlib
import io
import json
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TypedDict

import numpy as np

from .._core.arrays import Matrix, stored_values
from .._io.limits import FileLimits
from .._io.source import Source
from .._io.text_files import atomic_bytes
from ._dataset import Dataset
from ._format import Copy

_NO_LIMITS = FileLimits(**{each.name: 2**60 for each in fields(FileLimits)})


class Original(TypedDict):
    """A LibSVM or MATLAB file, with checksums of what was read from it."""

    content: bytes
    features: str
    labels: str


def reopened(content: bytes, codec: str | None = None) -> Source:
    """The file was within the user's limits when it was loaded."""
    return Source(io.BytesIO(content), _NO_LIMITS, codec)


def original_of(data: Dataset, source: Source) -> Original:
    return {
        "content": source.stored_bytes(),
        "features": _checksum(data.X, data.label_names),
        "labels": _checksum(data.y),
    }


def save_as_copy(
    data: Dataset, path: Path, kind: str, original: Original | None, copy: Callable[[bytes], Copy]
) -> None:
    """Write the original file with the labels of ``data``, if nothing else has changed."""
    data = replace(data)  # Checks fields that were assigned after the data set was made.
    if original is None or original["features"] != _checksum(data.X, data.label_names):
        raise ValueError(
            f"Only a data set that was loaded from a {kind} file can be saved as {path.name}, and "
            "only its label values may have changed. End the name with .arff."
        )
    if original["labels"] == _checksum(data.y):
        with atomic_bytes(path) as file:
            file.writelines(reopened(original["content"]).byte_chunks())
    elif np.isin(stored_values(data.y), (0, 1)).all():
        copy(original["content"])(data.y)
    else:
        raise ValueError(f"Changed labels in {path.name} must be 0 or 1. End the name with .arff.")


def _checksum(matrix: Matrix, names: list[str] | None = None) -> str:
    digest = hashlib.sha256(json.dumps([list(map(int, matrix.shape)), names]).encode())
    parts = [matrix]
    if not isinstance(matrix, np.ndarray):
        rows = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
        parts = [rows.indptr, rows.indices, rows.data]
    for part in parts:
        digest.update(np.ascontiguousarray(part).data)
    return digest.hexdigest()
