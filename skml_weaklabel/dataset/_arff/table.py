"""A whole ARFF file as one numeric table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, compress

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix, to_dense
from .errors import ArffLimits
from .header import Header, parse_header
from .plain_rows import PlainRowReader
from .rows import RowReader, Rows
from .source import Source


@dataclass
class Table:
    """The header and all rows; ``Rows`` says what the numbers in ``cells`` mean."""

    header: Header
    cells: Matrix
    lines: Array | None = None
    weights: Array | None = None
    strings: list[str] = field(default_factory=list)

    def columns(self, positions: list[int]) -> Array:
        """Return a dense copy of some columns."""
        if sparse.issparse(self.cells):
            return to_dense(self.cells[:, positions])
        return self.cells.take(positions, axis=1)

    def line_of(self, row: int) -> int | None:
        return None if self.lines is None else int(self.lines[row])


def read_table(source: Source) -> Table:
    return source.parse(partial(_parse, limits=source.limits))


def _parse(batches: Iterator[list[str]], limits: ArffLimits) -> Table:
    header, rest = parse_header(batches, limits)
    general, plain = RowReader(header.attributes), PlainRowReader(header.attributes)
    parts = [general.read([], np.empty(0))]
    first = header.end + 1
    for batch in chain([rest], batches):
        if any(batch):
            lines = [line.strip(" \t") for line in batch]
            is_row = [line[:1] not in "%" for line in lines]
            lines, numbers = list(compress(lines, is_row)), np.flatnonzero(is_row) + first
            cells = plain.read(lines) if lines else None
            parts.append(general.read(lines, numbers) if cells is None else Rows(cells, numbers))
        first += len(batch)

    if any(sparse.issparse(part.cells) for part in parts):
        cells = sparse.vstack([sparse.csr_matrix(part.cells) for part in parts], format="csr")
        cells.eliminate_zeros()
        cells.sort_indices()
    else:
        cells = np.vstack([part.cells for part in parts])
    line_numbers = np.concatenate([part.lines for part in parts])
    return Table(header, cells, line_numbers, _weights(parts), general.strings)


def _weights(parts: list[Rows]) -> Array | None:
    if all(part.weights is None for part in parts):
        return None
    stated = [np.ones(len(p.lines)) if p.weights is None else p.weights for p in parts]
    return np.nan_to_num(np.concatenate(stated), nan=1.0)
