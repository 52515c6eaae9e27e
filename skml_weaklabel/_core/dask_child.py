"""Doing a Dask worker's tasks in a child process, which has its global state to itself.

Some results would otherwise differ from the serial ones: the host's RAkEL draws from Python's
global generator, and so does the worker's event loop, from another thread, when it guesses the size
of a list. Workers are daemons, which may not use ``multiprocessing``: hence a plain subprocess.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, cast

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"
_READY = b"skml-weaklabel is ready\n"

_ONE_CALL_AT_A_TIME = threading.Lock()
_children: dict[str, "_Child"] = {}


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
