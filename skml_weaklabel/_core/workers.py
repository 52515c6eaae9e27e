"""Worker processes that end with their parent, however it ends."""

import os
import threading
import time
from contextlib import suppress
from typing import Any

import psutil
from joblib.parallel import LokyBackend, get_active_backend

_SECONDS_BETWEEN_LOOKS = 0.5


def worker_backend(code: str = "") -> Any:
    """Return the backend for ``Parallel``, or ``None`` if the caller chose another kind.

    Workers that are left from an earlier call are used again only if ``code`` is the same.
    """
    active, _ = get_active_backend()
    if type(active) is not LokyBackend:
        return None
    backend = _WatchfulBackend(
        nesting_level=active.nesting_level, inner_max_num_threads=active.inner_max_num_threads
    )
    backend.code = code
    return backend


class _WatchfulBackend(LokyBackend):
    code = ""

    # Only from joblib 1.5 on does Parallel take an initializer itself.
    def configure(self, *arguments: Any, **options: Any) -> Any:
        options |= {"initializer": _start_watching, "initargs": (os.getpid(), self.code)}
        return super().configure(*arguments, **options)


def _start_watching(parent_id: int, _code: str) -> None:
    threading.Thread(target=_end_with, args=(parent_id,), daemon=True).start()


def _end_with(parent_id: int) -> None:
    """A killed parent cannot stop its workers, so each looks for itself."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(1)
