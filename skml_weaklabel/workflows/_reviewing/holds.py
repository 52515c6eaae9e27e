"""Which rows are on someone's screen, so that nobody else gets them."""

import time
from collections.abc import Iterable

# A browser wakes a hidden tab once a minute. One that is silent for this long has crashed.
_SECONDS_OF_SILENCE = 10 * 60


class Holds:
    def __init__(self) -> None:
        self._rows: dict[str, set[int]] = {}
        self._heard: dict[str, float] = {}

    def give(self, tab: str, rows: Iterable[int]) -> None:
        self._rows[tab] = set(rows)
        self.renew(tab)

    def renew(self, tab: str) -> None:
        self._heard[tab] = time.monotonic()

    def of_others(self, tab: str) -> set[int]:
        since = time.monotonic() - _SECONDS_OF_SILENCE
        awake = (other for other in self._rows if other != tab and self._heard[other] > since)
        return {row for other in awake for row in self._rows[other]}
