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
        if self.n_lines > MOST_EMPTY_ROWS:
            self._check_empty_lines()

    def lines(self) -> Iterator[str]:
        """Yield the lines with their ends."""
        return self._source.lines()

    def _check_empty_lines(self) -> None:
        n_ends = 0
        for text in self._source.text_chunks():
            n_ends += _count_ends(text[: len(text) - len(text.lstrip())])
            if n_ends > MOST_EMPTY_ROWS + 1:
                raise self.error(f"past the limit of {MOST_EMPTY_ROWS:,} empty lines. Remove them.")
            if text.strip():
                n_ends = _count_ends(text[len(text.rstrip()) :])


def _count_ends(text: str) -> int:
    return max(text.count("\n"), text.count("\r"))


def line_end(text: str) -> str:
    return text[len(text.rstrip("\r\n")) :]


def ended_alike(lines: list[str], usual_end: str) -> str:
    """Join a row and its copies, which all lack an end if the row is the file's last."""
    return ("" if line_end(lines[0]) else usual_end).join(lines)
