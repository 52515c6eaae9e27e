"""Compiling the inner loops with Numba."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numba
import numpy as np
from numba.core import event

from .._core.arrays import Array, Matrix

#: A CSR matrix as compiled code takes it: where each row starts, the columns, and the values.
Rows = tuple[Array, Array, Array]


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile at the first call, and keep the result on disk for later processes."""
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "nnan", "nsz"},
    }
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        # No folder is writable, so each process compiles for itself.
        return numba.njit(**options)(function)


def compilation_timer(report: Callable[[float], object]) -> AbstractContextManager[Any]:
    """Report, at the block's end, any seconds that went into compiling or loading compiled code."""
    return event.install_timer("numba:compiler_lock", report)


def as_rows(matrix: Matrix) -> Rows:
    """Always give the same types, since each other type would be compiled anew."""
    if isinstance(matrix, np.ndarray):
        n_rows, width = matrix.shape
        starts, columns = np.arange(n_rows + 1) * width, np.tile(np.arange(width), n_rows)
        return starts.astype(np.int32), columns.astype(np.int32), matrix.astype(np.float32).ravel()
    matrix = matrix.tocsr()
    return (
        writable(matrix.indptr, np.int32),
        writable(matrix.indices, np.int32),
        writable(matrix.data, np.float32),
    )


def writable(array: Array, dtype: type) -> Array:
    """Numba takes a read-only array, such as joblib hands to a worker, for another type."""
    return np.require(array, dtype, ["C", "W"])
