"""Running blocks of array work side by side."""

from collections.abc import Callable, Generator, Sequence
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from .process import blas_pools, keeps_process_settings, one_blas_thread


def worker_count(n_jobs: int | None) -> int:
    """``None`` takes the threads that BLAS may use, which joblib lowers inside its workers."""
    if n_jobs is not None:
        return effective_n_jobs(n_jobs)
    return max([effective_n_jobs(None), *(pool["num_threads"] for pool in blas_pools().info())])


def map_blocks(
    function: Callable[..., Any], shared: Any, blocks: Sequence[Any], n_jobs: int | None
) -> Generator[Any, None, None]:
    """Yield ``function(shared, block)`` in order, from threads or the active joblib backend.

    BLAS stays limited until the generator ends or is closed.
    """
    workers = min(worker_count(n_jobs), len(blocks))
    with one_blas_thread():
        if workers <= 1:
            yield from (function(shared, block) for block in blocks)
        else:
            # The multiprocessing backend can only return all results at once.
            is_lazy = get_active_backend(prefer="threads")[0].supports_return_generator
            run = Parallel(workers, prefer="threads", return_as="generator" if is_lazy else "list")
            yield from run(delayed(_run_block)(function, shared, block) for block in blocks)


@keeps_process_settings
def _run_block(function: Callable[..., Any], shared: Any, block: Any) -> Any:
    return function(shared, block)


def row_blocks(n_rows: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
