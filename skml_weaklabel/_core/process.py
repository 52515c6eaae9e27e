"""Settings of the whole process, put back as they were even where threads overlap.

A setting is changed only where a library offers no other way, as for BLAS's threads, the global
seeds that scikit-multilearn draws from, Matplotlib's style and the warning filters.
"""

import importlib
import inspect
import multiprocessing
import random
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Class = TypeVar("Class", bound=type)

#: Held by whoever needs the warning filters or Matplotlib's style to stay as it set them.
ONE_AT_A_TIME = threading.RLock()

_LOCK = threading.RLock()
#: The generators' states that each open block will put back, the oldest block first.
_saved_states: dict[object, tuple[Any, Any]] = {}


@contextmanager
def seeded_globals(seed: int | None) -> Iterator[None]:
    """Seed the global generators, which the host's RAkEL draws from, and restore them after."""
    if seed is None:
        yield
        return
    block = object()
    with _LOCK:
        _saved_states[block] = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        yield
    finally:
        with _LOCK:
            blocks = list(_saved_states)
            later, states = blocks[blocks.index(block) + 1 :], _saved_states.pop(block)
            if later:
                # Another thread's block saved what this one had seeded, so it gets these instead.
                _saved_states[later[0]] = states
            else:
                random.setstate(states[0])
                np.random.set_state(states[1])  # noqa: NPY002


@cache
def blas_pools() -> ThreadpoolController:
    # SciPy has a BLAS of its own, and only a loaded one is found.
    importlib.import_module("scipy.linalg")
    return ThreadpoolController().select(user_api="blas")


def _wide_pools() -> set[str]:
    return {pool.filepath for pool in blas_pools().lib_controllers if pool.num_threads != 1}


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS from competing with our threads, and its rounding independent of their number.

    A pool that has one thread is left alone. That may be another thread's limit, which we would
    put back after that thread had lifted it, and so for good.
    """
    limit = ExitStack()
    try:
        with _LOCK:
            if wide := _wide_pools():
                limit.enter_context(blas_pools().select(filepath=list(wide)).limit(limits=1))
        yield
    finally:
        with _LOCK:
            limit.close()


class _Snapshot:
    """The settings that the libraries beneath us may leave changed."""

    def __init__(self) -> None:
        self.threads: set[int] = set()
        self._start_method = multiprocessing.get_start_method(allow_none=True)
        self._filters = list(warnings.filters)
        self._wide_pools = _wide_pools()
        # Without limits it changes nothing, and remembers the present ones.
        self._limits = blas_pools().limit(limits=None)

    def restore(self) -> None:
        default_method = multiprocessing.get_all_start_methods()[0]
        present_method = multiprocessing.get_start_method(allow_none=True)
        if self._start_method is None and present_method == default_method:
            # joblib's threads and tqdm's lock settle on it, and then set_start_method raises.
            multiprocessing.set_start_method(None, force=True)
        # One thread alone does no harm, so a change is then the user's own.
        if len(self.threads) > 1:
            warnings.filters = self._filters
            if self._wide_pools - _wide_pools():
                # Only the end of a block also lets other threads set limits again.
                with self._limits:
                    pass


class _Guard:
    """Takes a snapshot at the first of overlapping calls, and restores it after the last."""

    def __init__(self) -> None:
        self._n_calls = 0

    def __enter__(self) -> None:
        with _LOCK:
            if self._n_calls == 0:
                self._snapshot = _Snapshot()
            self._n_calls += 1
            self._snapshot.threads.add(threading.get_ident())

    def __exit__(self, *error: object) -> None:
        with _LOCK:
            self._n_calls -= 1
            if self._n_calls == 0:
                self._snapshot.restore()


_GUARD = _Guard()


def keeps_process_settings(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Mark a function that threads may call at once.

    scikit-learn and pandas set warning filters and thread limits for a moment. Where two threads
    overlap, the later one saves what the earlier one has set, and puts that back for good.
    """

    @wraps(function)
    def guarded(*arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        with _GUARD:
            return function(*arguments, **options)

    return guarded


def methods_keep_process_settings(cls: Class) -> Class:
    """Mark the constructor and every public method that a class defines."""
    for name, member in list(vars(cls).items()):
        if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
            setattr(cls, name, keeps_process_settings(member))
    return cls
