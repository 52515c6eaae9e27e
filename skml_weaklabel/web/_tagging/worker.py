"""Tagging on a thread of its own, so that the event loop goes on answering."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..._core.messages import for_shell
from ...dataset import name_key
from ...workflows import Tagger
from .request import Row

_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def worded(error: ValueError) -> str:
    """Return an error's text, with flags for what only the server's start can set."""
    return for_shell(error, ["decimal", "date_order"])


class Worker:
    """Tags for one request at a time. More threads would only contend for the interpreter."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="tagging")
        self._role_of = {name_key(name): role for name, role in tagger.columns.items()}

    async def tag(self, rows: list[Row], options: dict[str, Any]) -> list[dict[str, Any]]:
        # A Tagger lets "1,5" in one row decide what "1,234" means in another, as in a file.
        if not await asyncio.to_thread(any, map(self._has_notation, rows)):
            return await self._tag_together(rows, options)
        results = []
        for number, row in enumerate(rows, 1):
            try:
                results += await self._tag_together([row], options)
            except ValueError as error:
                raise ValueError(re.sub(r"^Row 1\b", f"Row {number}", worded(error))) from None
        return results

    async def _tag_together(self, rows: list[Row], options: dict[str, Any]) -> list[dict[str, Any]]:
        def results() -> list[dict[str, Any]]:
            return self._tagger.tag(rows, **options).to_dict("records")

        return await asyncio.wrap_future(self._thread.submit(results))

    def _has_notation(self, row: Row) -> bool:
        """Tell a row with a number or a date that may be written in one of two conventions."""
        return any(
            isinstance(cell, str)
            and self._role_of.get(name_key(key)) in ("number", "date")
            and cell != ""
            and not _ISO_DATE.match(cell)
            for key, cell in row.items()
        )
