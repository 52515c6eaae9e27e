"""Keeping the advice up to date, on a thread that no request waits for."""

import threading
from collections.abc import Callable

from .._session import Session
from .advice import Advice


class Updates:
    """Answers that come during an update are all taken in by the next one."""

    def __init__(self, advice: Advice, read: Callable[[], Session]) -> None:
        self.advice, self._read = advice, read
        #: Why the last update failed, if it did.
        self.error: Exception | None = None
        self._lock, self._is_due, self.is_running = threading.Lock(), False, False

    def request(self) -> None:
        with self._lock:
            self._is_due = True
            if not self.is_running:
                self.is_running = True
                # All answers are on disk, so the process need not wait for it to end.
                threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        while self._take_request():
            try:
                self.advice, self.error = self.advice.updated(self._read()), None
            except Exception as error:
                self.error = error

    def _take_request(self) -> bool:
        with self._lock:
            self.is_running, self._is_due = self._is_due, False
            return self.is_running
