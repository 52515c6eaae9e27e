"""Compiling the inner loops with Numba."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, NullCache

from .._core.arrays import Array, Matrix

#: A CSR matrix as compiled code takes it: where each row starts, the columns, and the values.
Rows = tuple[Array, Array, Array]

_CACHE_LINE = 64


class _ForgivingCache(FunctionCache):
    """Numba's own raises on a file that a crash or a full disk cut short, in every later run."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            self._start_afresh()
            found = None
        if found is None:
            _announce_compiling()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)

    def _start_afresh(self) -> None:
        try:
            self.flush()
        except OSError:
            self.disable()


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce_compiling()


@cache
def _announce_compiling() -> None:
    # Unless a program has set up logging, this level goes to standard error as a plain line.
    logging.getLogger("skml_weaklabel").warning(
        "skml_weaklabel is compiling its inner loops, which takes some seconds. Later runs reuse "
        "them, if there is a folder to write to."
    )


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile at the first call, and keep the result on disk for later processes."""
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "nnan", "nsz"},
    }
    dispatcher: Any = numba.njit(**options)(function)
    try:
        # This is what cache=True does, which takes no other class.
        dispatcher._cache = _ForgivingCache(function)
    except RuntimeError:
        # No folder is writable, so each process compiles for itself.
        dispatcher._cache = _NoCache()
    return dispatcher


@compiled
def add_product(X: Rows, row: int, weights: Array, sums: Array) -> None:
    """Add one sparse row's product with dense weights to ``sums``.

    Callers' stored code includes this function's, and is renewed only if their own file changes.
    """
    starts, features, values = X
    # Four features at a time, so that their weights are fetched from memory together. An unsigned
    # index needs no test of its sign.
    fours_end = starts[row + 1] - (starts[row + 1] - starts[row]) % 4
    for at in range(starts[row], fours_end, 4):
        a, b, c, d = values[at], values[at + 1], values[at + 2], values[at + 3]
        i, j = np.uint32(features[at]), np.uint32(features[at + 1])
        k, m = np.uint32(features[at + 2]), np.uint32(features[at + 3])
        for n in range(len(sums)):
            sums[n] += a * weights[i, n] + b * weights[j, n] + c * weights[k, n] + d * weights[m, n]
    for at in range(fours_end, starts[row + 1]):
        a, i = values[at], np.uint32(features[at])
        for n in range(len(sums)):
            sums[n] += a * weights[i, n]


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


def aligned(weights: Array) -> Array:
    """Return a float32 copy that starts on a cache line. Loops over its rows are a fifth faster."""
    room = np.empty(weights.size + _CACHE_LINE // 4, dtype=np.float32)
    start = -room.ctypes.data % _CACHE_LINE // 4
    copy = room[start : start + weights.size].reshape(weights.shape)
    copy[:] = weights
    return copy


def writable(array: Array, dtype: type) -> Array:
    """Numba takes a read-only array, such as joblib hands to a worker, for another type."""
    return np.require(array, dtype, ["C", "W"])
