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
