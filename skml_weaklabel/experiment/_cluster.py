"""Sending a comparison's runs to a Dask cluster.

Not through joblib, whose backend counts the workers once, at the start, and keeps all the work on
this machine if it finds a single thread.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

from .._core.notices import import_extra
from ._run import Run

_PATIENCE_SECONDS = 30


def on_cluster(
    address: str, task: Callable[..., Any], runs: Sequence[Run], arrays: Mapping[str, list[Any]]
) -> Generator[Any, None, None]:
    """Yield ``task(run, *arrays[dataset])`` for each run, as the workers finish them."""
    distributed = import_extra("distributed", "dask")
    with _connected(distributed, address) as client:
        sent = {
            name: client.scatter(arrays[name], hash=False)
            for name in {run.key["dataset"] for run in runs}
        }
        futures = [
            client.submit(partial(task, run), *sent[run.key["dataset"]], key=f"run-{uuid4().hex}")
            for run in runs
        ]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except (CancelledError, distributed.KilledWorker) as error:
            raise ConnectionError(
                f"The cluster at {address} lost a run: a worker or the scheduler may have stopped. "
                "See their logs and run the comparison again; with an output folder, it resumes."
            ) from error


@contextmanager
def _connected(distributed: Any, address: str) -> Iterator[Any]:
    try:
        client = distributed.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except OSError as error:
        raise ConnectionError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError as error:
            raise ConnectionError(
                f"The scheduler has no workers. Start one with `dask worker {address}`."
            ) from error
        yield client
