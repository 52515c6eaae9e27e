"""Tagging many files: in this process, in several, or on a Dask cluster."""

import hashlib
import warnings
from collections.abc import Generator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from joblib import Parallel, delayed, effective_n_jobs

from .._core.cluster import cluster_results
from .._core.dask_child import apart_from_dask
from .._core.messages import text_of
from .._core.process import ONE_AT_A_TIME
from .._core.workers import worker_backend
from ._file_tagger import FileTagger, Request, Tally

#: A worker's model, under the name of the run that it was loaded for.
_loaded: dict[str, FileTagger] = {}


@dataclass(frozen=True)
class Task:
    file: Path
    #: Where to write the tagged file.
    draft: Path


@dataclass(frozen=True)
class Outcome:
    task: Task
    #: What was written, or else why nothing was.
    result: Tally | str
    #: The text and the category of each different warning.
    warnings: list[tuple[str, Any]]


def outcomes(
    tagger: FileTagger, tasks: list[Task], n_jobs: int | None, scheduler: str | None
) -> Generator[Outcome, None, None]:
    """Yield each task's outcome as it is finished. The tasks' paths are absolute."""
    n_processes = min(effective_n_jobs(n_jobs), len(tasks))
    if not tasks or (scheduler is None and n_processes == 1):
        yield from (_attempt(tagger, task) for task in tasks)
        return
    run, request = uuid4().hex, _from_any_folder(tagger.request)
    # Also for joblib, whose backend the caller may have set to Dask.
    work = partial(apart_from_dask, run, _on_worker, run, request, _digest(request.model))
    if scheduler is not None:

        def submit(client: Any) -> list[Any]:
            return [client.submit(partial(work, task), key=f"tag-{uuid4().hex}") for task in tasks]

        yield from cluster_results(scheduler, submit, "file", "See their logs.")
        return
    parallel = Parallel(
        n_processes, worker_backend(), return_as="generator_unordered", batch_size=1
    )
    try:
        yield from parallel(map(delayed(work), tasks))
    except BrokenExecutor as error:
        raise ChildProcessError(
            "A worker's process ended while it was tagging. It may have run out of memory: use "
            "fewer jobs, or smaller chunks."
        ) from error


def _attempt(tagger: FileTagger, task: Task) -> Outcome:
    result: Tally | str
    with ONE_AT_A_TIME, warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = tagger.tag(task.file, task.draft)
        except (ValueError, OSError, ImportError) as error:
            result = text_of(error)
    given: list[Any] = [each.message for each in caught]
    return Outcome(task, result, list(dict.fromkeys((text_of(w), type(w)) for w in given)))


def _on_worker(run: str, request: Request, model_digest: str, task: Task) -> Outcome:
    # The draft's folder is new, so a folder of the same name on another disk does not pass.
    for path in (request.model, task.file, task.draft.parent):
        if not path.exists():
            raise FileNotFoundError(
                f"A worker cannot see {path}. Every worker needs the model and both folders at "
                "the same paths as here. Put them on a shared file system."
            )
    with ONE_AT_A_TIME:
        if run not in _loaded:
            if _digest(request.model) != model_digest:
                raise ValueError(
                    f"A worker sees another file at {request.model}. Every worker needs the same "
                    "model at the same path, and it must not change during the run."
                )
            _loaded.clear()
            _loaded[run] = FileTagger(request)
        return _attempt(_loaded[run], task)


def _from_any_folder(request: Request) -> Request:
    """Make the paths absolute, since a worker has its own working folder."""
    embed, options = request.embed, dict(request.file_options)
    if embed is not None and Path(embed).expanduser().is_dir():
        embed = str(Path(embed).expanduser().absolute())
    if options.get("xml") is not None:
        options["xml"] = Path(options["xml"]).expanduser().absolute()
    return replace(request, model=request.model.absolute(), embed=embed, file_options=options)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
