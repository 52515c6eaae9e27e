"""Loading a MATLAB file."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import sparse

from ..._core.arrays import Matrix, stored_values, to_dense
from ..._core.messages import with_options
from ..._io.errors import FileError, shown
from ..._io.limits import FileLimits
from ..._io.source import Source
from ..._io.text_files import without_compression_suffix
from ..._labels.parsing import check_encoding
from ..._labels.size import prefers_sparse
from .._dataset import Dataset
from .._format import Layout
from .._label_values import require_few_labels, three_values_error, with_unknown
from .._names import as_names
from .._options import FileOptions
from .._original import Original, original_of
from .content import Content
from .variables import Variables, holds_labels

NAME = "MATLAB"
SUFFIXES = (".mat",)
LAYOUT_FIELDS = ("labels", "has_label_per_row", "has_feature_per_row", "irrelevant")


@dataclass(frozen=True)
class MatlabOrigin:
    """What a data set remembers of its file. Users' pickles hold it, so its name stays."""

    #: The name of the labels' variable.
    labels: str
    has_label_per_row: bool
    has_feature_per_row: bool
    #: The number that means irrelevant, 0 or -1.
    irrelevant: int
    original: Original | None = field(default=None, compare=False, repr=False)


def load(path: Path, options: FileOptions) -> Dataset:
    check_encoding(options.label_encoding)
    if len(stated := as_names("labels", options.labels)) > 1:
        raise ValueError("labels must name one variable of a MATLAB file.")
    source, like = Source(path, options.limits), options.like
    with source.blamed():
        variables = Variables(Content(source), as_names("ignore", options.ignore))
        y_name = variables.find_labels(stated[0] if stated else None)
        y = variables.matrices[y_name]
        if not holds_labels(y):
            raise FileError(f"{shown(y_name)} holds more than 0, 1 and -1, so it is not labels")
        X = variables.matrices[variables.find_features(y.shape, y_name)]
        turn_X, turn_y = _orientation(X.shape, y.shape, options)
        X, y = X.T if turn_X else X, y.T if turn_y else y
        source.limits.enforce("attributes", X.shape[1] + y.shape[1])
        source.limits.enforce("rows", X.shape[0])
        names = variables.find_label_names(y.shape[1])
        if like is not None:
            _require_columns_of(like, X, y, names)
        as_sparse = prefers_sparse(options.sparse_labels, y.shape)
        y, encoding, irrelevant = _read_labels(y, options.label_encoding, as_sparse, source.limits)
    data = Dataset(
        X,
        y,
        label_names=names if like is None else like.label_names,
        label_encoding=encoding,
        name=without_compression_suffix(path).stem,
        sparse_labels=sparse.issparse(y) if options.sparse_labels == "auto" else as_sparse,
    )
    data._origin = MatlabOrigin(y_name, turn_y, turn_X, irrelevant, original_of(data, source))
    return data


def layout(data: Dataset) -> Layout | None:
    origin = data._origin
    if not isinstance(origin, MatlabOrigin):
        return None
    return {name: getattr(origin, name) for name in LAYOUT_FIELDS}


def _orientation(
    X_shape: tuple[int, ...], y_shape: tuple[int, ...], options: FileOptions
) -> tuple[bool, bool]:
    """Tell whether ``X`` and ``y`` must be transposed, to have a row for each example."""
    example_axes = {None: (0, 1), "columns": (0,), "rows": (1,)}
    is_stated = options.labels_in or options.features_in
    for X_axis in example_axes[options.features_in]:
        fitting = [a for a in example_axes[options.labels_in] if y_shape[a] == X_shape[X_axis]]
        if len(fitting) > 1 or (X_shape == y_shape and not is_stated):
            raise FileError(
                "the shapes do not tell whether each label is a row or a column; "
                + with_options("pass `labels_in='rows'` or `labels_in='columns'`")
            )
        if fitting:
            return X_axis == 1, fitting[0] == 1
    advice = with_options("drop `labels_in=` and `features_in=`")
    raise FileError(f"features of shape {X_shape} fit no labels of shape {y_shape} so; " + advice)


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
    y: Matrix, encoding: str | None, as_sparse: bool, limits: FileLimits
) -> tuple[Matrix, str | None, int]:
    """Return ``y`` and its encoding for ``Dataset``, and the number that means irrelevant."""
    values = stored_values(y)
    has_minus_one = bool((values == -1).any())
    irrelevant = -1 if encoding == "signed" or (has_minus_one and encoding != "sentinel") else 0
    if as_sparse and not irrelevant and np.isin(values, (0, 1)).all():
        return sparse.csr_matrix(y), "nan" if encoding == "sentinel" else encoding, irrelevant

    if as_sparse:
        require_few_labels(y.shape, limits, "write the labels as 0 and 1")
    require_few_labels(y.shape, limits)
    y = to_dense(y)
    if encoding is None and has_minus_one and (y == 0).any():
        raise three_values_error("labels")
    y, encoding = with_unknown(y == 1, (y == 1) | (y == irrelevant), encoding, has_minus_one)
    if as_sparse and (y.dtype == bool or encoding == "positive_only"):
        y = sparse.csr_matrix(y == 1)
    return y, encoding, irrelevant
