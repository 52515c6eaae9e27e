"""What the tables that are text files share."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..._core.messages import with_options
from ..._io.source import Source, require_regular_file
from .._options import FileOptions
from .table import MOST_EMPTY_ROWS, TableFile


class TextTable(TableFile):
    is_text = True

    def __init__(self, path: Path, expected: Sequence[str], options: FileOptions) -> None:
        super().__init__(path, expected, options)
        require_regular_file(path)
        # A table of any size can be tagged in chunks, so only all_rows enforces this limit.
        limits = replace(self.limits, decompressed_size=sys.maxsize)
        self._source = Source(path, limits, options.encoding)
        with self._source.blamed():
            self.encoding = self._source.encoding
        # Reading lines is quick, so a file past a limit is refused before any is parsed.
        for _ in self.lines():
            pass

    def lines(self) -> Iterator[str]:
        """Yield the lines with their ends, and stop at one that no table has."""
        longest, empty = self.limits.line_length, 0
        with self._source.blamed():
            for number, line in enumerate(self._source.lines(), start=1):
                if len(line) > longest:
                    self.enforce("line_length", len(line), number)
                if "\0" in line:
                    cause = "this is not text. Give the file the suffix of its format, "
                    advice = with_options("or state its encoding, such as `encoding='utf-16'`.")
                    raise self.error(cause + advice, number)
                empty = empty + 1 if line.isspace() else 0
                if empty > MOST_EMPTY_ROWS:
                    raise self.error(
                        f"past the limit of {MOST_EMPTY_ROWS:,} empty lines. Remove them.", number
                    )
                yield line
