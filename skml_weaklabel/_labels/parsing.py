"""The one parser that tells the known cells of a label matrix from the unknown ones."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like, is_scalar
from scipy import sparse

from .._core.arrays import Array, MatrixLike, Sparse, masked_as_nan, ones_at, tidy_csr
from .._core.choices import ENCODINGS
from .._core.messages import with_options
from .._core.parameters import NONE, one_of
from .._core.process import keeps_process_settings
from .known import Labels
from .names import is_column_of_lists, tag_rows
from .size import is_large, require_room_for_dense
from .space import LabelSpace

RECODING_ADVICE = (
    "scikit-learn's cross_val_predict renumbers the values in each column of y, which changes "
    "their meaning unless they were 0 and 1. Use skml_weaklabel.model_selection.cross_val_predict."
)
_IRRELEVANT_VALUE = {"nan": 0, "signed": -1, "sentinel": 0}


def check_encoding(encoding: object) -> None:
    (NONE | one_of(*ENCODINGS)).check("label_encoding", encoding)


def parse_labels(y: MatrixLike, encoding: str | None) -> Labels:
    """Read ``y`` under ``encoding``. ``None`` is positives-only, unless that would be a guess."""
    check_encoding(encoding)
    stays_sparse = sparse.issparse(y) and y.ndim == 2 and is_large(y.shape)
    if stays_sparse and (known := _from_stored_values(tidy_csr(y), encoding)):
        return known
    return Labels.from_masks(*_known_cells(label_values(y), encoding))


def parse_complete_labels(y: MatrixLike, encoding: str | None, advice: str) -> Array:
    """Return the relevant cells of labels that may have no unknown cell."""
    check_encoding(encoding)
    values = label_values(y)
    if encoding is None:
        encoding = "sentinel" if (values == -1).any() else "nan"
    relevant, irrelevant = _known_cells(values, encoding)
    unknown = ~(relevant | irrelevant)
    if unknown.any():
        raise ValueError(
            f"y holds an unknown cell ({first_cell(values, unknown)}), but complete 0/1 labels "
            f"are needed here. {advice}"
        )
    return relevant


def sparse_ones(y: MatrixLike) -> Sparse | None:
    """Return ``y`` as a CSR matrix of integer ones, if it is sparse and holds only 0 and 1."""
    if (values := tidy_csr(y)) is None:
        return None
    values.eliminate_zeros()
    return values.astype("int64") if (values.data == 1).all() else None


def _known_cells(values: Array, encoding: str | None) -> tuple[Array, Array]:
    """Return masks of the relevant and of the irrelevant cells."""
    allowed = (values == 0) | (values == 1) | np.isnan(values)
    if encoding not in ("positive_only", "nan"):
        allowed |= values == -1
    if not allowed.all():
        meaning = (
            f"With `label_encoding={encoding!r}`, {ENCODINGS[encoding]}"
            if encoding
            else "y must be an indicator matrix with a column per label, where 1 is relevant"
        )
        found = f"y holds {first_cell(values, ~allowed)}, which is not a label value."
        other_cause = f" If y had no 2: {RECODING_ADVICE}" if values.max() == 2 else ""
        advice = f"Recode y or choose another `label_encoding`.{other_cause}"
        raise ValueError(with_options(f"{found} {meaning}. {advice}"))
    if encoding is None:
        _refuse_ambiguity(values)
    if encoding in _IRRELEVANT_VALUE:
        return values == 1, values == _IRRELEVANT_VALUE[encoding]
    return values == 1, np.zeros(values.shape, dtype=bool)


def _from_stored_values(values: Sparse, encoding: str | None) -> Labels | None:
    """Read a matrix without making it dense, or return None if its zeros must be listed."""
    stored = values.data
    is_plain = (stored == 0) | (stored == 1)
    if encoding in ("positive_only", "signed"):
        is_plain |= np.isnan(stored) | ((stored == -1) & (encoding == "signed"))
    if is_plain.all():
        space, is_complete = LabelSpace(values.shape[1]), encoding in ("nan", "sentinel")
        return Labels(ones_at(values == 1), ones_at(values == -1), space, is_complete)
    is_bad = ~(is_plain | np.isnan(stored) | (stored == -1))
    if is_bad.any():
        cells, first = values.tocoo(), is_bad.argmax()
        raise ValueError(
            f"y holds {cells.data[first]:g} at row {cells.row[first]}, column "
            f"{cells.col[first]}, which is not a label value. Use 1 for a relevant label."
        )
    return None


def require_a_positive(relevant: MatrixLike) -> None:
    if not relevant.sum():
        raise ValueError(
            "y has no known positive label, so it holds one class and nothing to learn from. "
            "Mark at least one relevant cell with 1."
        )


@keeps_process_settings
def label_values(y: MatrixLike, name: str = "y") -> Array:
    """Return a numeric 2-D array that may share memory with ``y``; 1-D input is one label."""
    if y is None:
        raise ValueError(f"This call requires {name} to be passed, but the target {name} is None.")
    if tag_rows(y) is not None:
        # Two arguments would each get columns of their own, which need not match.
        raise ValueError(
            f"{name} is lists of tags, but an indicator matrix is needed here. Make one with "
            "sklearn.preprocessing.MultiLabelBinarizer, or use the estimator's score."
        )
    if sparse.issparse(y):
        require_room_for_dense(y.shape)
        y = y.toarray()
    elif isinstance(y, np.ma.MaskedArray):
        y = masked_as_nan(y)
    elif is_column_of_lists(y):
        y = _listed_rows(y)
    elif isinstance(y, pd.DataFrame) and y.shape[1] == 1 and is_column_of_lists(y.iloc[:, 0]):
        raise ValueError(
            f"{name} is a frame whose one column holds lists. Pass the column itself, as in "
            f"frame[{y.columns[0]!r}]."
        )
    elif isinstance(y, pd.DataFrame | pd.Series):
        dtypes = y.dtypes if y.ndim == 2 else [y.dtype]
        if all(dtype.kind in "biuf" for dtype in dtypes):
            y = y.astype(float)
    try:
        values = np.asarray(y)
    except ValueError as error:
        raise ValueError(
            f"The rows of {name} differ in length. Pass an indicator matrix with a column per "
            "label, or lists of tag names; MultiLabelBinarizer takes lists of label numbers."
        ) from error
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported. Pass real numbers as {name}.")
    if values.dtype.kind not in "biuf":
        values = np.asarray(y, dtype=object)
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2 or 0 in values.shape:
        found = "no rows" if values.shape[:1] == (0,) else f"shape {values.shape}"
        raise ValueError(f"{name} has {found}. Pass a matrix with at least one row and one label.")
    return _objects_as_numbers(values, name) if values.dtype == object else values


def first_cell(values: Array, mask: Array) -> str:
    """Describe the first masked cell for an error message."""
    row, column = np.unravel_index(np.argmax(mask), mask.shape)
    value = values[row, column]
    shown = value.item() if isinstance(value, np.generic) else value
    return f"{shown!r} at row {row}, column {column}"


def _listed_rows(column: MatrixLike) -> list[Any]:
    """Return the list in each cell of a column. An empty cell is a row of NaN."""
    rows = list(column)
    width = max(len(row) for row in rows if is_list_like(row))
    return [[np.nan] * width if is_scalar(row) and pd.isna(row) else row for row in rows]


def _objects_as_numbers(values: Array, name: str) -> Array:
    missing = pd.isna(values)
    numeric = np.vectorize(lambda value: isinstance(value, Real | np.bool_))(values)
    if not (missing | numeric).all():
        raise ValueError(
            f"{name} holds {first_cell(values, ~(missing | numeric))}, which is not a number. "
            "Pass an indicator matrix with a column per label, where 1 is relevant, or give an "
            "estimator a list of tag names for each row, as from column.str.split('|')."
        )
    return np.where(missing, np.nan, values).astype(float)


def _refuse_ambiguity(values: Array) -> None:
    if (values == -1).any():
        found, candidates = "-1", ("signed", "sentinel")
    elif np.isnan(values).any() and (values == 0).any():
        found, candidates = "both 0 and NaN", ("nan", "positive_only")
    else:
        return
    ways = "; or ".join(f"`label_encoding={name!r}` if {ENCODINGS[name]}" for name in candidates)
    raise ValueError(with_options(f"y holds {found}, which can be read in two ways. Pass {ways}."))
