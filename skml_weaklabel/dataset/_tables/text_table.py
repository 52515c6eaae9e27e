"""What the tables that are text files share."""

from collections.abc import Iterator
from pathlib import Path

from ..._io.text_files import file_encoding, open_text
from .table import MOST_EMPTY_ROWS, Reading, Table


class TextTable(Table):
    is_text = True

    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        self.encoding = file_encoding(path, reading.encoding)
        # Reading lines is quick, so a file past a limit is refused before any is parsed.
        for _ in self.lines():
            pass

    def lines(self) -> Iterator[str]:
        """Yield the lines with their ends, and stop at one that no table has."""
        longest, number, empty = self.reading.limits.line_length, 0, 0
        with open_text(self.path, self.encoding) as file:
            while line := file.readline(longest + 1):
                number += 1
                if len(line) > longest:
                    self.enforce("line_length", len(line), number)
                if "\0" in line:
                    raise self.error(
                        "this is not text. Give the file the suffix of its format, or state its "
                        "encoding, such as encoding='utf-16'.",
                        number,
                    )
                empty = empty + 1 if line.isspace() else 0
                if empty > MOST_EMPTY_ROWS:
                    raise self.error(
                        f"past the limit of {MOST_EMPTY_ROWS:,} empty lines. Remove them.", number
                    )
                yield line
