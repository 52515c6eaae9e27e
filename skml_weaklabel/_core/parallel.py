"""Running blocks of array work side by side."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep BLAS from competing with our threads, and its rounding independent of their number."""
    return _blas().limit(limits=1)


def worker_count(n_jobs: int | None) -> int:
    """``None`` takes the threads that BLAS may use, which joblib lowers inside its workers."""
    if n_jobs is not None:
        return effective_n_jobs(n_jobs)
    return max([effective_n_jobs(None), *(pool["num_threads"] for pool in _blas().info())])


def map_blocks(
    function: Callable[..., Any], shared: Any, blocks: Sequence[Any], n_jobs: int | None
) -> Iterator[Any]:
    """Yield ``function(shared, block)`` in order, from threads or the active joblib backend."""
    workers = min(worker_count(n_jobs), len(blocks))
    with one_blas_thread():
        if workers <= 1:
            yield from (function(shared, block) for block in blocks)
        else:
            # The multiprocessing backend can only return all results at once.
            is_lazy = get_active_backend(prefer="threads")[0].supports_return_generator
            run = Parallel(workers, prefer="threads", return_as="generator" if is_lazy else "list")
            yield from run(delayed(function)(shared, block) for block in blocks)


def row_blocks(n_rows: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
