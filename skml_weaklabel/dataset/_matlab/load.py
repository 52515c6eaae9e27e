"""Loading a MATLAB file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from ..._core.arrays import Matrix, stored_values, to_dense
from ..._core.messages import Message, Option, with_options
from ..._core.notices import warn
from ..._core.parameters import NONE, one_of
from ..._io.errors import FileError, shown
from ..._io.limits import FileLimits
from ..._io.source import Source
from ..._io.text_files import without_compression_suffix
from ..._labels.encodings import check_encoding
from ..._labels.size import SparseChoice, prefers_sparse
from .._dataset import Dataset
from .._format import Layout
from .._names import Names, as_names
from .variables import (
    find_features,
    find_label_names,
    find_labels,
    holds_labels,
    matrices_among,
    named_like_features,
    read_variables,
)

NAME = "MATLAB"
SUFFIXES = (".mat",)


@dataclass(frozen=True)
class MatlabOrigin:
    """What a data set remembers of its file. Users' pickles hold it, so its name stays."""

    #: The name of the labels' variable.
    labels: str
    has_label_per_row: bool
    has_feature_per_row: bool
    #: The number that means irrelevant, 0 or -1.
    irrelevant: int


def load(
    path: Path,
    *,
    labels: Names = None,
    ignore: Names = None,
    labels_in: str | None = None,
    sparse_labels: SparseChoice = False,
    like: Dataset | None = None,
    label_encoding: str | None = None,
    limits: FileLimits | None = None,
) -> Dataset:
    check_encoding(label_encoding)
    (NONE | one_of("rows", "columns")).check("labels_in", labels_in)
    if len(stated := as_names("labels", labels)) > 1:
        raise ValueError("labels must name one variable of a MATLAB file.")
    ignored = as_names("ignore", ignore)
    source = Source(path, limits)
    with source.blamed():
        variables = read_variables(source)
        matrices = matrices_among(variables, ignored)
        y_name = find_labels(matrices, stated[0] if stated else None)
        y = matrices[y_name]
        if not holds_labels(y):
            raise FileError(f"{shown(y_name)} holds more than 0, 1 and -1, so it is not labels")
        named = named_like_features(variables, but=[y_name, *ignored])
        X = matrices[find_features(matrices, named, y.shape, y_name)]
        turn_X, turn_y = _orientation(X.shape, y.shape, labels_in)
        X, y = X.T if turn_X else X, y.T if turn_y else y
        source.limits.enforce("attributes", X.shape[1] + y.shape[1])
        names = find_label_names(variables, y.shape[1])
        if like is not None:
            _require_columns_of(like, X, y, names)
        as_sparse = prefers_sparse(sparse_labels, y.shape)
        y, encoding, irrelevant = _read_labels(y, label_encoding, as_sparse)
    return Dataset(
        X,
        y,
        label_names=names if like is None else like.label_names,
        label_encoding=encoding,
        name=without_compression_suffix(path).stem,
        _origin=MatlabOrigin(y_name, turn_y, turn_X, irrelevant),
        sparse_labels=sparse.issparse(y) if sparse_labels == "auto" else as_sparse,
    )


def layout(data: Dataset) -> Layout | None:
    origin = data._origin
    return dict(vars(origin)) if isinstance(origin, MatlabOrigin) else None


def _orientation(
    X_shape: tuple[int, ...], y_shape: tuple[int, ...], labels_in: str | None
) -> tuple[bool, bool]:
    """Tell whether ``X`` and ``y`` must be transposed, to have a row for each example."""
    y_axes = {None: (0, 1), "columns": (0,), "rows": (1,)}[labels_in]
    for X_axis in (0, 1):
        fitting = [axis for axis in y_axes if y_shape[axis] == X_shape[X_axis]]
        is_same_shape = X_shape == y_shape and labels_in is None
        if len(fitting) > 1 or is_same_shape:
            raise FileError(
                "the shapes do not tell whether each label is a row or a column; "
                + with_options("pass `labels_in='rows'` or `labels_in='columns'`")
            )
        if fitting:
            return X_axis == 1, fitting[0] == 1
    advice = with_options("drop `labels_in=`")
    raise FileError(f"features of shape {X_shape} fit no labels in {labels_in}; " + advice)


def _require_columns_of(like: Dataset, X: Matrix, y: Matrix, names: list[str] | None) -> None:
    if not isinstance(getattr(like, "_origin", None), MatlabOrigin):
        raise ValueError("like must be a Dataset that was loaded from a MATLAB file.")
    if (X.shape[1], y.shape[1]) != (like.X.shape[1], like.y.shape[1]):
        raise FileError(
            f"it has {X.shape[1]} features and {y.shape[1]} labels, but like= has "
            f"{like.X.shape[1]} and {like.y.shape[1]}"
        )
    if names not in (None, like.label_names):
        raise FileError("its labels have other names than those of like=, or another order")


def _read_labels(
    y: Matrix, encoding: str | None, as_sparse: bool
) -> tuple[Matrix, str | None, int]:
    """Return ``y`` and its encoding for ``Dataset``, and the number that means irrelevant."""
    values = stored_values(y)
    has_minus_one = bool((values == -1).any())
    irrelevant = -1 if encoding == "signed" or (has_minus_one and encoding != "sentinel") else 0
    if as_sparse and not irrelevant and np.isin(values, (0, 1)).all():
        return sparse.csr_matrix(y), "nan" if encoding == "sentinel" else encoding, irrelevant

    y = to_dense(y)
    if encoding is None and has_minus_one and (y == 0).any():
        warn(
            Message(
                "These labels hold -1, 0 and 1, and 0 is read as unknown. Pass ",
                Option("label_encoding", "'signed'"),
                " to confirm that, or 'sentinel' if -1 is the unknown one.",
            )
        )
    is_known = (y == 1) | (y == irrelevant)
    if encoding == "positive_only" or (encoding is None and not has_minus_one and is_known.all()):
        encoding = "positive_only"
    else:
        encoding = "nan"
    if is_known.all() or (as_sparse and encoding == "positive_only"):
        return sparse.csr_matrix(y == 1) if as_sparse else y == 1, encoding, irrelevant
    return np.where(is_known, y == 1, np.nan), encoding, irrelevant
