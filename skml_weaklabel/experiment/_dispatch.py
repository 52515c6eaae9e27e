"""Doing a comparison's runs in this process, in joblib's workers or on a cluster."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from importlib import import_module
from typing import Any
from uuid import uuid4

from joblib import Parallel, delayed, effective_n_jobs

from .._core.dask_child import apart_from_dask
from .._core.notices import warn
from .._core.workers import worker_backend
from ._answers import shares_the_learner
from ._cluster import on_cluster
from ._code import code_digest, imported_parts
from ._datasets import Source
from ._protocol import last_encoded
from ._run import Run, perform

Parts = list[tuple[str, str]]


def performed(
    runs: list[Run], sources: dict[str, Source], n_jobs: int | None, scheduler: str | None
) -> Generator[dict[str, Any], None, None]:
    """Yield each run's results as it ends. They are always those of this process's code."""
    # The arrays are arguments of their own, so that each is sent to a worker only once.
    arrays = {
        name: [part for part in (source.data.X, source.data.y, source.truth) if part is not None]
        for name, source in sources.items()
    }
    left = {tuple(run.key.values()): run for run in runs}
    try:
        if runs and (scheduler or effective_n_jobs(n_jobs) > 1):
            with closing(_elsewhere(runs, arrays, n_jobs, scheduler)) as batches:
                for batch in batches:
                    for result in batch:
                        del left[tuple(result["key"].values())]
                        yield result
            if left:
                warn(
                    f"{len(left)} run(s) are done here, one at a time, since the workers import "
                    "other code or values than this process holds. To run them in parallel, reload "
                    "any module that you edited, and pass settings as parameters, not by setting "
                    "a module's variables."
                )
        for batch in _batches(list(left.values())):
            yield from perform(batch, *arrays[batch[0].key["dataset"]])
    finally:
        last_encoded.by_key.clear()


def _elsewhere(
    runs: list[Run], arrays: dict[str, list[Any]], n_jobs: int | None, scheduler: str | None
) -> Generator[Any, None, None]:
    shared = runs[0].classifiers, runs[0].hiding, runs[0].own_measures
    methods = {run.key["method"]: (run.method, run.grids) for run in runs}
    parts = imported_parts(perform, shared, methods)
    digest, batches = _digest_of(parts), _batches(runs)
    # Also for joblib, whose backend the caller may have set to Dask.
    task = partial(apart_from_dask, uuid4().hex, partial(_if_same_code, parts, digest))
    if scheduler:
        return on_cluster(scheduler, task, batches, arrays)
    tasks = (delayed(task)(batch, *arrays[batch[0].key["dataset"]]) for batch in batches)
    backend = worker_backend(digest)
    return Parallel(n_jobs, backend, return_as="generator_unordered", batch_size=1)(tasks)


#: A worker looks once, since its runs may then change a counter or a cache.
_is_same_code: dict[str, bool] = {}


def _if_same_code(parts: Parts, digest: str, batch: list[Run], *arrays: Any) -> list[Any]:
    if digest not in _is_same_code:
        _is_same_code[digest] = _digest_of(parts) == digest
    return perform(batch, *arrays) if _is_same_code[digest] else []


def _digest_of(parts: Parts) -> str:
    try:
        return code_digest([getattr(import_module(module), name) for module, name in parts])
    except (AttributeError, ImportError):
        return "absent"


def _batches(runs: list[Run]) -> list[list[Run]]:
    """Put together the runs of a split that share its questions or a learner."""
    has_budget = any(run.budget for run in runs)
    batches: dict[tuple[Any, ...], list[Run]] = {}
    for run in runs:
        shares = has_budget and (run.budget.answers or shares_the_learner(run.method))
        key = run.key | {"method": None} if shares else run.key
        batches.setdefault(tuple(key.values()), []).append(run)
    return list(batches.values())
