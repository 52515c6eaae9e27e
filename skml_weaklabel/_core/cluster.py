"""Doing tasks on a Dask cluster.

They are not sent through joblib, whose backend counts the workers once, at the start, and keeps
all the work on this machine if it finds a single thread.
"""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from .notices import import_extra

_PATIENCE_SECONDS = 30


def cluster_results(
    address: str, submit: Callable[[Any], list[Any]], unit: str, advice: str
) -> Generator[Any, None, None]:
    """Yield the results of the futures from ``submit(client)``, as the workers finish them.

    ``unit`` is what a task is to the user, and ``advice`` what to do if one is lost.
    """
    distributed = import_extra("distributed", "dask")
    with _connected(distributed, address) as client:
        futures = submit(client)
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except (CancelledError, distributed.KilledWorker) as error:
            raise ConnectionError(
                f"The cluster at {address} lost a {unit}: a worker or the scheduler may have "
                f"stopped. {advice}"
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
