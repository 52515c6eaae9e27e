"""Adding attributes to a file's text, and changing nothing else."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import pandas as pd

from .header import Header
from .syntax import tokenize
from .table import is_row, split_row
from .writer import quote_name, quote_value

#: A line and its ending.
Line = tuple[str, str]


class NewAttributes:
    """They go last, but before any labels there, which MEKA counts from the end."""

    def __init__(
        self, header: Header, labels: list[str], names: list[str], numeric: Collection[str] = ()
    ) -> None:
        self.header, self._names, self._numeric = header, names, numeric
        present, is_label = [attribute.name for attribute in header.attributes], set(labels)
        is_label.update(each.name for each in header.attributes if each.is_hierarchical)
        if taken := [name for name in names if name in present]:
            raise ValueError(f"The file already has an attribute {taken[0]!r}. Rename that one.")
        self._after = max((i for i, name in enumerate(present) if name not in is_label), default=0)

    def in_header(self, lines: list[Line]) -> Iterator[str]:
        for number, (line, ending) in enumerate(lines, start=1):
            yield line + ending
            if number == self.header.attributes[self._after].line:
                for name in self._names:
                    kind = "numeric" if name in self._numeric else "string"
                    yield f"@attribute {quote_name(name)} {kind}{ending}"

    def in_rows(self, lines: Iterable[Line], rows: Iterator[Sequence[object]]) -> Iterator[str]:
        for line, ending in lines:
            yield (self._in_row(line, next(rows)) if is_row(line) else line) + ending

    def _in_row(self, line: str, cells: Sequence[object]) -> str:
        texts = ["?" if pd.isna(cell) else quote_value(str(cell)) for cell in cells]
        tokens = tokenize(line)
        row = split_row(tokens, len(self.header.attributes))
        if row.closing is None:
            end = row.cells[self._after].end
            return ",".join([line[:end], *texts]) + line[end:]
        values = dict(enumerate(texts, start=self._after + 1))
        for position, token in row.cells.items():
            moved = position + len(texts) if position > self._after else position
            values[moved] = line[token.start : token.end]
        body = ",".join(f"{position} {text}" for position, text in sorted(values.items()))
        return line[: tokens[0].end] + body + line[row.closing.start :]
