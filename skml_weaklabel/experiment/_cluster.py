"""Doing a comparison's runs on a Dask cluster.

Runs are not sent through joblib, whose backend counts the workers once, at the start, and keeps
all the work on this machine if it finds a single thread.

A worker does its runs in a child process, since some would otherwise differ from the serial result:
the host's RAkEL draws from Python's global generator, and so does the worker's event loop, from
another thread, when it guesses the size of a list. Workers are daemons, which may not use
``multiprocessing``: hence a plain subprocess.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import IO, Any, cast
from uuid import uuid4

from .._core.notices import import_extra
from ._run import Run

_PATIENCE_SECONDS = 30
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"
_READY = b"skml-weaklabel is ready\n"

_ONE_CALL_AT_A_TIME = threading.Lock()
_children: dict[str, "_Child"] = {}


def on_cluster(
    address: str,
    task: Callable[..., Any],
    batches: Sequence[list[Run]],
    arrays: Mapping[str, list[Any]],
) -> Generator[Any, None, None]:
    """Yield ``task(batch, *arrays[dataset])`` for each batch, as the workers finish them."""
    distributed = import_extra("distributed", "dask")
    names = [batch[0].key["dataset"] for batch in batches]
    with _connected(distributed, address) as client:
        sent = {name: client.scatter(arrays[name], hash=False) for name in set(names)}
        futures = [
            client.submit(partial(task, batch), *sent[name], key=f"run-{uuid4().hex}")
            for batch, name in zip(batches, names, strict=True)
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


def apart_from_dask(owner: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Return ``function(*arguments)``, from a child process if this is a Dask worker."""
    return call_in_child(owner, function, *arguments) if _on_dask_worker() else function(*arguments)


def call_in_child(owner: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Reuse the child for one ``owner`` only: the next may have uploaded newer code."""
    with _ONE_CALL_AT_A_TIME:
        if owner not in _children or _children[owner].process.poll() is not None:
            stop_child()
            _children[owner] = _Child()
        return _children[owner].call(function, arguments)


def stop_child() -> None:
    while _children:
        _children.popitem()[1].stop()


def _on_dask_worker() -> bool:
    try:
        sys.modules["distributed"].get_worker()
    except (KeyError, ValueError):
        return False
    return True


def _by_value(value: Any) -> bytes:
    """Pickle as Dask does, so that classes from a notebook or script arrive too."""
    import cloudpickle

    return cloudpickle.dumps(value)


def _send(message: bytes, pipe: IO[bytes]) -> None:
    # Pickled again, so that a message that cannot be loaded is still read to its end.
    pickle.dump(message, pipe)
    pipe.flush()


class _Child:
    def __init__(self) -> None:
        command = [sys.executable, "-c", _PROGRAM, *sys.path]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies = cast(IO[bytes], self.process.stdout)
        # Start-up hooks may print before the child takes the pipe for itself.
        for line in self.replies:
            if line.endswith(_READY):
                break

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        request = _by_value((function, arguments))
        try:
            _send(request, self.requests)
            reply = pickle.load(self.replies)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.stop()
            raise ChildProcessError(
                f"A worker's process ended during a run, with code {self.process.returncode}. It "
                "may have run out of memory: see the worker's log, or start fewer workers."
            ) from error
        result, failure = pickle.loads(reply)
        if failure is not None:
            raise failure
        return result

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.replies.close()
        with suppress(OSError):
            self.requests.close()


def _serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a method prints goes to the worker's log, not into our pipe.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    replies.write(_READY)
    replies.flush()
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    while True:
        _send(_answer(waiting.get()), replies)


def _listen(requests: IO[bytes], waiting: SimpleQueue[bytes]) -> None:
    """Pass requests on, and end the process with its worker, even in the middle of a run."""
    try:
        while True:
            waiting.put(pickle.load(requests))
    finally:
        os._exit(0)


def _answer(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return _by_value((function(*arguments), None))
    except Exception as error:
        error.add_note(traceback.format_exc())
        return _by_value((None, error))
    finally:
        sys.stdout.flush()
