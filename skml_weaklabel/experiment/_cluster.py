"""Doing a comparison's runs on a Dask cluster."""

from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

from .._core.cluster import cluster_results
from ._run import Run


def on_cluster(
    address: str,
    task: Callable[..., Any],
    batches: Sequence[list[Run]],
    arrays: Mapping[str, list[Any]],
) -> Generator[Any, None, None]:
    """Yield ``task(batch, *arrays[dataset])`` for each batch, as the workers finish them."""
    names = [batch[0].key["dataset"] for batch in batches]

    def submit(client: Any) -> list[Any]:
        sent = {name: client.scatter(arrays[name], hash=False) for name in set(names)}
        return [
            client.submit(partial(task, batch), *sent[name], key=f"run-{uuid4().hex}")
            for batch, name in zip(batches, names, strict=True)
        ]

    advice = "See their logs and run the comparison again; with an output folder, it resumes."
    return cluster_results(address, submit, "run", advice)
