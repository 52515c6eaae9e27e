"""How numbers, categories and dates become the columns of ``X``, whatever they were read from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, Matrix, to_dense

_NUMBERS = {"1": 1, "1.0": 1, "+1": 1, "0": 0, "0.0": 0, "-1": -1, "-1.0": -1}
_WORDS = {"true": 1, "yes": 1, "false": 0, "no": 0}


@dataclass(frozen=True)
class Column:
    """A column before encoding. ``kind`` is "numeric", "nominal", "string" or "date"."""

    name: str
    kind: str = "numeric"
    #: The values that a nominal can take, in their declared order.
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class FrameOrigin:
    """What a data set remembers of the DataFrame it was made from, so that saving restores it."""

    name: str
    columns: tuple[Column, ...]
    labels: tuple[str, ...]


def encode_frame(frame: pd.DataFrame) -> tuple[tuple[Column, ...], Matrix, list[str]]:
    """Return a frame's columns, then ``X`` and its names. Text stays out of ``X``."""
    pairs = [_frame_column(str(name), series) for name, series in frame.items()]
    columns = tuple(column for column, _ in pairs)
    cells = np.column_stack([numbers for _, numbers in pairs])
    features = [i for i, column in enumerate(columns) if column.kind != "string"]
    names = [name for i in features for name in column_names(columns[i])]
    return columns, encode_features(cells, columns, features), names


def stack_rows(blocks: list[Matrix]) -> Matrix:
    """Return the rows of all blocks, as a CSR matrix if any block is sparse."""
    if any(map(sparse.issparse, blocks)):
        return sparse.vstack(list(map(sparse.csr_matrix, blocks)), format="csr")
    return np.vstack(blocks)


def truth_value(text: str) -> int | None:
    """Return 1, 0 or -1 for a nominal value that spells one."""
    return _NUMBERS.get(text, _WORDS.get(text.lower()))


def is_one_hot(column: Column) -> bool:
    return column.kind == "nominal" and len(column.values) != 2


def is_reversed(column: Column) -> bool:
    """Tell whether a two-valued nominal declares its yes first."""
    return len(column.values) == 2 and truth_value(column.values[0]) == 1


def column_names(column: Column) -> list[str]:
    if is_one_hot(column):
        return [f"{column.name}={value}" for value in column.values]
    return [column.name]


def encode_features(cells: Matrix, columns: Sequence[Column], positions: list[int]) -> Matrix:
    """Return ``X`` for the columns at ``positions``, sparse if ``cells`` is.

    ``cells`` holds a number for each of ``columns``; a nominal's is the position of its value.
    """
    is_sparse = sparse.issparse(cells)
    recoded = [i for i in positions if is_one_hot(columns[i]) or is_reversed(columns[i])]
    if not recoded:
        return cells[:, positions] if is_sparse else cells.take(positions, axis=1)

    cells = sparse.csc_matrix(cells) if is_sparse else cells
    blocks, unchanged, needs_recoding = [], [], set(recoded)
    for position in positions:
        if position not in needs_recoding:
            unchanged.append(position)
            continue
        if unchanged:
            blocks.append(cells[:, unchanged])
            unchanged = []
        blocks.append(_recode(to_dense(cells[:, [position]]), columns[position], is_sparse))
    blocks.append(cells[:, unchanged])
    return sparse.hstack(blocks, format="csr") if is_sparse else np.hstack(blocks)


def nominal_codes(block: Array, column: Column) -> Array | None:
    """Undo the encoding of one nominal; ``None`` if the columns no longer spell its values."""
    missing = np.isnan(block).all(axis=1)
    present = block[~missing]
    if not np.isin(present, (0, 1)).all():
        return None
    if not is_one_hot(column):
        return 1 - block[:, 0] if is_reversed(column) else block[:, 0]
    if (present.sum(axis=1) != 1).any():
        return None
    return np.where(missing, np.nan, block @ np.arange(block.shape[1]))


def _recode(codes: Array, column: Column, is_sparse: bool) -> Matrix:
    if not is_one_hot(column):
        return sparse.csc_matrix(1 - codes) if is_sparse else 1 - codes
    width, missing = len(column.values), np.isnan(codes[:, 0])
    rows = np.flatnonzero(~missing)
    ones = (np.ones(len(rows)), (rows, codes[rows, 0].astype(int)))
    gaps = sparse.csc_matrix(np.where(missing, np.nan, 0)[:, None])[:, np.zeros(width, dtype=int)]
    block = sparse.csc_matrix(ones, shape=(len(codes), width)) + gaps
    return block if is_sparse else block.toarray()


def _frame_column(name: str, column: pd.Series) -> tuple[Column, np.ndarray]:
    """Return a DataFrame column as a ``Column``, and a number for each of its cells."""
    column = column.infer_objects()
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = tuple(map(str, column.cat.categories))
        return Column(name, "nominal", values), np.where(column.isna(), np.nan, column.cat.codes)
    if column.dtype.kind == "M":
        # A finer unit than the column's own could not hold its distant dates.
        elapsed = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
        # Counted in nanoseconds, a quarter of a second would come out as 0.2499998.
        return Column(name, "date"), elapsed.dt.total_seconds().to_numpy(float).round(6)
    if column.dtype.kind in "biuf":
        return Column(name), column.to_numpy(dtype=float, na_value=np.nan)
    if not all(isinstance(value, str) for value in column.dropna()):
        raise ValueError(
            f"Column {name!r} of X is not all numbers, dates, categories or text. Convert it."
        )
    return Column(name, "string"), np.zeros(len(column))
