"""A blurry record of the rows that a model was trained on.

Each row sets one bit of a table, a quarter of whose bits are set. So a match confirms no row, but
a miss proves that no training row had these cells. Model files hold the table, so the way in which
a row finds its bit can never change.
"""

import base64
import hashlib
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse, stats

from .._core.arrays import Array, Matrix

#: The key under which a layout holds the record.
SEEN_ROWS = "seen_rows"
_SHARE_OF_SET_BITS = 0.25
_FEWEST_BYTES = 16
_BITS_AT_ONCE = 2**16
#: How often a file of new rows is taken to hold training rows.
_FALSE_ALARMS = 0.01
# pandas writes the category 12 as 12.0 once any cell of its column is empty.
_WHOLE_NUMBER = re.compile(rb"([-+]?[0-9]+)[.,]0")


@dataclass(frozen=True)
class SeenRows:
    table: bytes

    @classmethod
    def of(cls, batches: Iterable[Matrix], n_rows: int) -> Self:
        """Record some batches of features, which have ``n_rows`` rows in all."""
        n_bits = n_rows / -math.log(1 - _SHARE_OF_SET_BITS)
        table = np.zeros(max(math.ceil(n_bits / 8), _FEWEST_BYTES), np.uint8)
        for X in batches:
            _set_bits(table, row_hashes(X))
        _add_decoys(table)
        return cls(table.tobytes())

    @classmethod
    def restored(cls, text: str) -> Self:
        return cls(base64.b64decode(text))

    def stored(self) -> str:
        return base64.b64encode(self.table).decode("ascii")

    @property
    def chance(self) -> float:
        """The probability that an unseen row matches."""
        return _share_of_set_bits(self.table)

    def matches(self, hashes: Array) -> Array:
        table = np.frombuffer(self.table, np.uint8)
        places, masks = _bits(table, hashes)
        return table[places] & masks > 0

    def are_too_many(self, hashes: Array) -> bool:
        """Tell whether clearly more of these rows match than chance allows."""
        n_matches, n_rows = self._count(hashes)
        return bool(stats.binom.sf(n_matches - 1, n_rows, self.chance) < _FALSE_ALARMS)

    def most_seen(self, hashes: Array) -> float:
        """Return a 95% upper bound, Clopper and Pearson's, of the share that was trained on."""
        n_matches, n_rows = self._count(hashes)
        if n_matches == n_rows:
            return 1.0
        matching = stats.beta.ppf(0.95, n_matches + 1, n_rows - n_matches)
        return max(float(matching - self.chance) / (1 - self.chance), 0.0)

    def _count(self, hashes: Array) -> tuple[int, int]:
        # Copies of a row match or miss together, so they are one piece of evidence.
        distinct = np.unique(hashes)
        return int(self.matches(distinct).sum()), len(distinct)


def row_hashes(X: Matrix) -> Array:
    """Hash each row's cells, without what saving them in another format may change."""
    rows = _rows_of_frame(X) if isinstance(X, pd.DataFrame) else _rows_of_matrix(X)
    digests = b"".join(hashlib.blake2b(row, digest_size=8).digest() for row in rows)
    return np.frombuffer(digests, "<u8")


def _rows_of_frame(X: pd.DataFrame) -> Iterator[bytes]:
    numbers = X.select_dtypes("number")
    others = [_cells(column) for name, column in X.items() if name not in numbers]
    for row, *cells in zip(_rounded(numbers.to_numpy(float)), *others, strict=True):
        yield row.tobytes() + b"\n".join(cells)


def _rows_of_matrix(X: Matrix) -> Iterator[bytes]:
    """Go by the cells that are not 0, so that dense and sparse rows agree."""
    for start in range(0, X.shape[0], 1000):
        rows = sparse.csr_matrix(X[start : start + 1000], dtype=float, copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        columns, values = rows.indices.astype("<i8"), _rounded(rows.data)
        for first, end in zip(rows.indptr[:-1], rows.indptr[1:], strict=True):
            yield columns[first:end].tobytes() + values[first:end].tobytes()


def _rounded(numbers: Array) -> Array:
    """Keep seven digits, and give 0 and NaN one pattern of bits each."""
    with np.errstate(over="ignore"):
        return np.where(np.isnan(numbers), np.inf, numbers + 0.0).astype("<f4")


def _cells(column: pd.Series) -> list[bytes]:
    if column.dtype.kind == "M":
        seconds = column.to_numpy().astype("datetime64[s]").astype(np.int64)
        return [b"%d" % second for second in seconds.tolist()]
    return list(map(_cell, column.tolist()))


def _cell(cell: object) -> bytes:
    if isinstance(cell, np.ndarray):
        return _rounded(cell).tobytes()
    return b"" if pd.isna(cell) else _plain(str(cell))


def _plain(text: str) -> bytes:
    text = unicodedata.normalize("NFC", text)
    # As bytes, since Unicode's rules for letter case and spaces change with Python's version.
    # A sheet has an apostrophe before a text that looks like a formula.
    plain = b" ".join(text.encode("utf-8", "surrogatepass").lower().lstrip(b"'").split())
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(plain)) else plain


def _bits(table: Array, hashes: Array) -> tuple[Array, Array]:
    """Return each hash's byte of the table, and the mask of its bit."""
    bits = (hashes % np.uint64(8 * len(table))).astype(np.int64)
    return bits // 8, (1 << bits % 8).astype(np.uint8)


def _set_bits(table: Array, hashes: Array) -> None:
    np.bitwise_or.at(table, *_bits(table, hashes))


def _add_decoys(table: Array) -> None:
    """Fill up a table that copies of rows have left so empty that a match would confirm a row."""
    real = table.tobytes()
    n_decoys = int(
        8 * len(table) * math.log((1 - _share_of_set_bits(real)) / (1 - _SHARE_OF_SET_BITS))
    )
    # Seeded by the real bits, so that nobody can draw the decoys again and take them out.
    rng = np.random.default_rng(int.from_bytes(hashlib.sha256(real).digest()))
    for start in range(0, n_decoys, _BITS_AT_ONCE):
        size = min(_BITS_AT_ONCE, n_decoys - start)
        _set_bits(table, rng.integers(8 * len(table), size=size, dtype=np.uint64))


def _share_of_set_bits(table: bytes) -> float:
    return int.from_bytes(table).bit_count() / (8 * len(table))
