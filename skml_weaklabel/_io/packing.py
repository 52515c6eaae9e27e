"""Compressing the large arrays of a fitted model for its pickle, without changing a bit."""

import zlib
from typing import Any

import numpy as np

_KEY = "compressed array"
_SMALLEST_BYTES = 2**16


def packed(value: Any) -> Any:
    """Return plain data in place of a large numeric array, and anything else as it is."""
    is_numeric = type(value) is np.ndarray and value.dtype.kind in "biuf"
    if not is_numeric or value.nbytes < _SMALLEST_BYTES:
        return value
    content = zlib.compress(np.ascontiguousarray(value).data, level=1)
    return {_KEY: content, "dtype": value.dtype.str, "shape": value.shape}


def unpacked(value: Any) -> Any:
    """Undo ``packed``."""
    if type(value) is not dict or _KEY not in value:
        return value
    content = bytearray(zlib.decompress(value[_KEY]))
    return np.frombuffer(content, value["dtype"]).reshape(value["shape"])
