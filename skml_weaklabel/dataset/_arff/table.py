"""A whole ARFF file as one numeric table.

``RowReader`` reads any row, token by token. The vectorised path of ``plain_rows`` must agree
with it.
"""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, compress

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix, to_dense
from ..._io.errors import FileError, shown, shown_list
from ..._io.source import Source
from .._columns import stack_rows
from .dates import parse_date
from .header import Attribute, Header, parse_header
from .plain_rows import PlainRowReader
from .syntax import Token, tokenize

_NUMBER = re.compile(r"[+-]?((\d++\.?\d*+|\.\d++)(e[+-]?\d++)?|nan|inf|infinity)", re.I | re.ASCII)


@dataclass
class Rows:
    """A run of rows with a float for each attribute, sparse if any row was.

    A nominal value is its declared position, and a string one more than its position among the
    file's strings. So an omitted sparse cell is 0 for every type. A missing value is NaN.
    """

    cells: Matrix
    lines: Array
    #: NaN where a row states no weight.
    weights: Array


@dataclass
class RowTokens:
    """``cells`` maps an attribute's position to its value's token."""

    cells: dict[int, Token]
    weight: float
    #: The closing brace, if the row is sparse.
    closing: Token | None


def split_row(tokens: list[Token], n_attributes: int) -> RowTokens:
    """Check the shape of a dense or sparse row, and take off its weight."""
    weight = math.nan
    if len(tokens) > 3 and (tokens[-3].kind, tokens[-1].kind) == ("{", "}"):
        text, tokens = tokens[-2].text, tokens[:-3]
        weight = float(text) if _NUMBER.fullmatch(text) else math.nan
        if not 0 <= weight < math.inf:
            raise FileError(f"the weight {shown(text)} is not a number of at least 0")
    is_sparse = tokens[0].kind == "{"
    if is_sparse and tokens[-1].kind != "}":
        raise FileError("the sparse row does not end with a closing brace")
    values = tokens[1:-1] if is_sparse else tokens
    if not all(token.is_value for token in values):
        raise FileError("a brace is out of place; quote any value that holds one")
    if is_sparse:
        return RowTokens(_sparse_cells(values, n_attributes), weight, tokens[-1])
    if len(values) != n_attributes:
        raise FileError(
            f"the row has {len(values)} values for {n_attributes} attributes; "
            "write ? for a missing value, and quote one that holds a space or a comma"
        )
    return RowTokens(dict(enumerate(values)), weight, None)


def _row_tokens(line: str, n_attributes: int) -> list[Token]:
    """Tokenise a row, but give up early on one that is far too long to be sound."""
    most = 2 * n_attributes + 1000
    tokens = tokenize(line, most)
    if len(tokens) == most:
        raise FileError(
            f"the row has far more values than the {n_attributes} attributes; "
            "check that each row has a line of its own"
        )
    return tokens


def _sparse_cells(tokens: list[Token], n_attributes: int) -> dict[int, Token]:
    if len(tokens) % 2:
        raise FileError("a sparse row must hold pairs of an index and a value")
    cells: dict[int, Token] = {}
    for index, value in zip(tokens[::2], tokens[1::2], strict=True):
        text = index.text
        if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) < n_attributes):
            raise FileError(f"the sparse index {shown(text)} is not in 0 to {n_attributes - 1}")
        if cells.setdefault(int(text), value) is not value:
            raise FileError(f"the sparse index {text} is given twice")
    return cells


class RowReader:
    """Reads any rows of one file, and collects its strings."""

    def __init__(self, attributes: tuple[Attribute, ...]) -> None:
        self.attributes = attributes
        self.strings: list[str] = []
        self._positions: dict[int, dict[str, int]] = {}

    def read(self, lines: list[str], numbers: Array) -> Rows:
        values: list[float] = []
        columns: list[int] = []
        starts, kept, weights, is_sparse = [0], [], [], False
        for line, number in zip(lines, numbers.tolist(), strict=True):
            try:
                if not (tokens := _row_tokens(line, len(self.attributes))):
                    continue
                row = split_row(tokens, len(self.attributes))
                values.extend(map(self._value, row.cells, row.cells.values()))
            except FileError as error:
                raise FileError(error.cause, number) from error.__cause__
            columns.extend(row.cells)
            starts.append(len(columns))
            kept.append(number)
            weights.append(row.weight)
            is_sparse |= row.closing is not None
        shape = (len(kept), len(self.attributes))
        flat = np.array(values, dtype=float)
        cells = (
            sparse.csr_matrix((flat, columns, starts), shape) if is_sparse else flat.reshape(shape)
        )
        return Rows(cells, np.array(kept, dtype=np.int64), np.array(weights))

    def _value(self, column: int, token: Token) -> float:
        attribute, text = self.attributes[column], token.text
        if token.is_missing:
            return math.nan
        if attribute.kind == "numeric":
            return _number(text, attribute)
        if attribute.kind == "string":
            self.strings.append(text)
            return len(self.strings)
        if attribute.kind == "date":
            return parse_date(text, attribute.detail)
        if column not in self._positions:
            self._positions[column] = {value: i for i, value in enumerate(attribute.values)}
        if text not in self._positions[column]:
            raise FileError(
                f"{shown(text)} is not a value of attribute {shown(attribute.name)}, "
                f"which declares {shown_list(attribute.values)}"
            )
        return self._positions[column][text]


def _number(text: str, attribute: Attribute) -> float:
    if _NUMBER.fullmatch(text):
        value = float(text)
        if not math.isinf(value) or "n" in text.lower():
            return value
    raise FileError(
        f"{shown(text)} is not a number that fits a double, as attribute "
        f"{shown(attribute.name)} requires; write ? for a missing value"
    )


@dataclass
class ArffTable:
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


def open_table(source: Source) -> tuple[Header, Callable[[], ArffTable]]:
    """Return the header, and a function that goes on to read the rows."""
    batches = source.line_batches()
    header, rest = parse_header(batches, source.limits)
    source.limits.enforce("rows", source.check_text() - header.end - 1)
    return header, lambda: read_rows(header, chain([rest], batches), header.end + 1)


def is_row(line: str) -> bool:
    """Tell a row from the comments and blank lines that may follow ``@data``."""
    return line.lstrip(" \t\x0b\x0c,")[:1] not in ("", "%")


def read_rows(header: Header, batches: Iterable[list[str]], first: int) -> ArffTable:
    """Read lines that follow the header, the first of which has the number ``first``."""
    general, plain = RowReader(header.attributes), PlainRowReader(header.attributes)
    parts = [general.read([], np.empty(0))]
    for batch in batches:
        if any(batch):
            lines = [line.strip(" \t") for line in batch]
            kept = [line[:1] not in "%" for line in lines]
            lines, numbers = list(compress(lines, kept)), np.flatnonzero(kept) + first
            if lines and (cells := plain.read(lines)) is not None:
                parts.append(Rows(cells, numbers, np.full(len(lines), np.nan)))
            else:
                parts.append(general.read(lines, numbers))
        first += len(batch)

    cells = stack_rows([part.cells for part in parts])
    if not isinstance(cells, np.ndarray):
        cells.eliminate_zeros()
        cells.sort_indices()
    line_numbers = np.concatenate([part.lines for part in parts])
    stated = np.concatenate([part.weights for part in parts])
    weights = None if np.isnan(stated).all() else np.nan_to_num(stated, nan=1.0)
    return ArffTable(header, cells, line_numbers, weights, general.strings)
