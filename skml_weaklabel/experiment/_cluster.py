"""Sending joblib's work to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config

from .._core.extras import import_extra

_PATIENCE_SECONDS = 30


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=_PATIENCE_SECONDS)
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
        with parallel_config(backend="dask"):
            yield
