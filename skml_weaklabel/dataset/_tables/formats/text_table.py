"""What the tables that are text files share."""

from collections.abc import Iterator

from ...._io.source import Source, require_regular_file
from .table import TableFile

#: Twice the height of a spreadsheet, whose export may end in empty rows.
MOST_EMPTY_ROWS = 2**21


class TextTable(TableFile):
    is_text = True

    def _open(self) -> None:
        require_regular_file(self.path)
        self._source = Source(self.path, self.limits, self.options.encoding)
        self.n_lines = self._source.check_text()
        self.encoding = self._source.encoding

    def lines(self) -> Iterator[str]:
        """Yield the lines with their ends."""
        n_empty = 0
        for number, line in enumerate(self._source.lines(), start=1):
            n_empty = n_empty + 1 if line.isspace() else 0
            if n_empty > MOST_EMPTY_ROWS:
                cause = f"past the limit of {MOST_EMPTY_ROWS:,} empty lines. Remove them."
                raise self.error(cause, number)
            yield line


def line_end(text: str) -> str:
    return text[len(text.rstrip("\r\n")) :]


def ended_alike(lines: list[str], usual_end: str) -> str:
    """Join a row and its copies, which all lack an end if the row is the file's last."""
    return ("" if line_end(lines[0]) else usual_end).join(lines)
