"""Tagging on a thread of its own, so that the event loop goes on answering."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..._core.messages import for_shell
from ...workflows import Tagger
from .request import Row


def worded(error: ValueError) -> str:
    """Return an error's text, with flags for what only the server's start can set."""
    return for_shell(error, ["decimal", "date_order"])


class Worker:
    """Tags for one request at a time. More threads would only contend for the interpreter."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="tagging")

    async def tag(self, rows: list[Row], options: dict[str, Any]) -> list[dict[str, Any]]:
        def results() -> list[dict[str, Any]]:
            return self._tagger.tag(rows, **options).to_dict("records")

        return await asyncio.wrap_future(self._thread.submit(results))
