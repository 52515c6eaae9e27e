"""The container for a multi-label data set."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import MatrixLike, check_same_rows
from .._core.messages import with_options
from .._labels.hierarchy import HIERARCHY, ancestors, parents_of
from .._labels.parsing import label_values, parse_labels
from .._labels.tags import tag_lists
from .._stored.datasets import dataset_state
from ._columns import FrameOrigin, encode_frame, stack_rows
from ._origins import stacked_origin, taken_origin


@dataclass(eq=False, repr=False)
class Dataset:
    """Features, labels, and what is needed to save them without loss.

    :func:`load` returns one. To make one, pass arrays or DataFrames. To change one, use
    ``dataclasses.replace(data, y=new_labels)``.

    Parameters
    ----------
    X : array-like, sparse matrix or DataFrame of shape (n_rows, n_features)
        Stored as a float64 ndarray or CSR matrix, with NaN for a missing value. A DataFrame's
        categories become one 0/1 column if there are two and one-hot columns if not, its dates
        become seconds, and its text columns become identifiers. With ``roles``, a DataFrame stays
        as it is.
    y : array-like, sparse matrix or DataFrame of shape (n_rows, n_labels)
        Stored as a dense 0/1 array, which is float with NaN if any cell is unknown.
    feature_names, label_names : list of str, optional
        By default a DataFrame's column names, or else ``x0, x1, ...`` and ``y0, y1, ...``.
    sample_weight : array-like of shape (n_rows,), optional
        ``None`` if the rows are not weighted.
    label_encoding : str, optional
        How to read ``y``. Stored as ``"nan"`` if its zeros are known negatives, and as
        ``"positive_only"`` if not. By default they are known if ``y`` holds NaN.
    name : str, default="data"
        The name that tables and reports use.
    hierarchy : dict, optional
        The parent of each label that has one, or a list of its parents, by name.
    identifiers : dict, optional
        The values of each string or identifier column, which stay out of ``X``.
    credit : str, optional
        Who made and labelled the data; :func:`fetch_dataset` sets it.
    _origin : object, optional
        Leave it out. A loader keeps here what it needs to write the file again.
    roles : dict, optional
        What each column of a table is: ``"text"``, ``"category"``, ``"number"``, ``"date"``,
        ``"vector"``, ``"identifier"``, ``"ignored"`` or ``"labels"``. :func:`load` sets it.
    sparse_labels : bool, default=False
        Whether to store ``y`` as a CSR matrix, which holds only 0 and 1.
    groups : list of length n_rows, optional
        A value for each row, which related rows share; :func:`load` reads it from a column.

    See Also
    --------
    skml_weaklabel.load : Load a file of any supported format.
    skml_weaklabel.dataset.save : Write a file of any supported format.
    skml_weaklabel.dataset.describe : The statistics of a data set.

    Examples
    --------
    >>> from skml_weaklabel.dataset import Dataset
    >>> Dataset([[0.5], [1.5]], [[1, 0], [0, 1]], label_names=["frog", "newt"])
    Dataset('data': 2 rows, 1 features, 2 labels, label_encoding='positive_only')
    """

    X: Any
    y: Any
    feature_names: Any = None
    label_names: Any = None
    sample_weight: Any = None
    label_encoding: Any = None
    name: str = "data"
    hierarchy: dict[str, str | list[str]] = field(default_factory=dict)
    identifiers: dict[str, list[Any]] = field(default_factory=dict)
    credit: str = ""
    _origin: object = None
    roles: dict[str, str] = field(default_factory=dict)
    sparse_labels: bool = False
    groups: Any = None

    def __post_init__(self) -> None:
        if self.label_names is None:
            self.label_names = getattr(self.y, "columns", None)
        self._read_labels()
        self._read_features()
        check_same_rows(self.X, self.y)
        self.feature_names = _names(self.feature_names, self.X.shape[1], "feature_names", "x")
        self.label_names = _names(self.label_names, self.y.shape[1], "label_names", "y")
        if repeated := [name for name, count in Counter(self.label_names).items() if count > 1]:
            raise ValueError(f"Two labels are named {repeated[0]!r}. Rename one.")
        self._check_row_data()
        self._check_hierarchy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(dataset_state(state))

    def __repr__(self) -> str:
        return (
            f"Dataset({self.name!r}: {self.X.shape[0]} rows, {self.X.shape[1]} features, "
            f"{self.y.shape[1]} labels, label_encoding={self.label_encoding!r})"
        )

    @property
    def tags(self) -> list[list[str]]:
        """Each row's relevant labels, by name.

        Fit on these in place of ``y``, and an estimator knows the labels' names. They hold no
        known negatives, and no label that no row has.
        """
        return tag_lists(self.y, self.label_names)

    @property
    def row_ids(self) -> list[str] | None:
        """A text that identifies each row, or ``None`` if the identifiers do not tell them apart.

        The values of several identifier columns are joined by ``|``.
        """
        ids = joined_ids(self.identifiers.values())
        return ids if ids and len(set(ids)) == len(ids) else None

    def take(self, rows: MatrixLike | slice) -> "Dataset":
        """Return some of the rows, with their weights, groups and identifiers.

        Parameters
        ----------
        rows : array-like or slice
            Positions, in the order wanted, or a boolean for each row.

        Returns
        -------
        Dataset
            A copy of those rows, with the same columns.

        Examples
        --------
        >>> from skml_weaklabel.dataset import Dataset
        >>> Dataset([[0.5], [1.5], [2.5]], [[1], [0], [1]]).take([2, 0]).X.ravel()
        array([2.5, 0.5])
        """
        positions = np.arange(self.X.shape[0])[rows]
        if positions.ndim != 1:
            raise ValueError("rows must be a list of positions, a boolean per row, or a slice.")
        is_table = isinstance(self.X, pd.DataFrame)
        return replace(
            self,
            X=self.X.iloc[positions].reset_index(drop=True) if is_table else self.X[positions],
            y=self.y[positions],
            _origin=taken_origin(self, positions),
            sample_weight=None if self.sample_weight is None else self.sample_weight[positions],
            groups=None if self.groups is None else [self.groups[row] for row in positions],
            identifiers={
                name: [values[row] for row in positions]
                for name, values in self.identifiers.items()
            },
        )

    def stack(self, *others: "Dataset") -> "Dataset":
        """Return these rows followed by those of other data sets with the same columns.

        The parts are taken for parts of one data set. So if one of them tells unknown labels from
        irrelevant ones (``label_encoding="nan"``), the zeros of all count as known negatives.

        Parameters
        ----------
        *others : Dataset
            The same features, labels and identifiers, as loading with ``like=`` ensures. Either all
            parts have groups, or none does.

        Returns
        -------
        Dataset
            It has this one's name, hierarchy and credit. ``X`` is sparse if any part's is. If only
            some parts are weighted, the other rows weigh 1.

        Examples
        --------
        >>> from skml_weaklabel.dataset import Dataset
        >>> Dataset([[0.5]], [[1, 0]]).stack(Dataset([[1.5]], [[0, 1]])).y
        array([[1, 0],
               [0, 1]])
        """
        for other in others:
            self._require_same_columns(other)
        parts = (self, *others)
        if isinstance(self.X, pd.DataFrame):
            X = pd.concat([part.X for part in parts], ignore_index=True)
            X = X.astype(dict.fromkeys(self.X.select_dtypes("category"), "category"))
        else:
            X = stack_rows([part.X for part in parts])
        weights = [
            np.ones(p.y.shape[0]) if p.sample_weight is None else p.sample_weight for p in parts
        ]
        is_weighted = any(part.sample_weight is not None for part in parts)
        has_negatives = any(part.label_encoding == "nan" for part in parts)
        return replace(
            self,
            X=X,
            y=stack_rows([part.y for part in parts]),
            _origin=stacked_origin(parts),
            sample_weight=np.hstack(weights) if is_weighted else None,
            groups=None if self.groups is None else [g for part in parts for g in part.groups],
            label_encoding="nan" if has_negatives else "positive_only",
            identifiers={
                name: [value for part in parts for value in part.identifiers[name]]
                for name in self.identifiers
            },
        )

    def _require_same_columns(self, other: "Dataset") -> None:
        if not isinstance(other, Dataset):
            raise TypeError(f"stack takes Datasets, one per argument; got {type(other).__name__}.")
        for kind, ours, theirs in [
            ("features", self.feature_names, other.feature_names),
            ("labels", self.label_names, other.label_names),
            ("identifiers", sorted(self.identifiers), sorted(other.identifiers)),
        ]:
            if ours != theirs:
                raise ValueError(
                    f"{self.name} and {other.name} have different {kind}, so they cannot be "
                    "stacked. Load the second with like= set to the first."
                )
        if (self.groups is None) != (other.groups is None):
            raise ValueError(
                f"Only one of {self.name} and {other.name} has groups, so they cannot be stacked. "
                "Load both with groups=, or neither."
            )

    def _read_features(self) -> None:
        if isinstance(self.X, pd.DataFrame):
            if self.roles:
                self.feature_names = self.X.columns
                return
            self._read_frame(self.X)
        is_sparse = sparse.issparse(self.X)
        self.X = sparse.csr_matrix(self.X, dtype=float) if is_sparse else np.asarray(self.X, float)
        if self.X.ndim != 2:
            raise ValueError(f"X has shape {self.X.shape}. Pass a matrix of rows and features.")

    def _read_sparse_labels(self) -> None:
        y = sparse.csr_matrix(self.y, copy=True)
        y.sum_duplicates()
        y.eliminate_zeros()
        if (y.data != 1).any() or self.label_encoding not in (None, "positive_only", "nan"):
            raise ValueError(
                "Sparse labels hold only 0 and 1, so they cannot tell unknown from irrelevant. "
                + with_options("Leave out `sparse_labels=`.")
            )
        self.y, self.label_encoding = y.astype(np.int64), self.label_encoding or "positive_only"

    def _read_labels(self) -> None:
        if self.sparse_labels:
            self._read_sparse_labels()
            return
        is_matrix = type(self.y) is np.ndarray and self.y.ndim == 2
        needs_no_check = is_matrix and (self.y.dtype == bool or not len(self.y))
        if needs_no_check and self.label_encoding in (None, "positive_only", "nan"):
            self.y = self.y.astype(np.int64)
            self.label_encoding = self.label_encoding or "positive_only"
            return
        values = label_values(self.y)
        has_nan = values.dtype.kind == "f" and np.isnan(values).any()
        encoding = self.label_encoding
        if encoding is None and not (values == -1).any():
            encoding = "nan" if has_nan else "positive_only"
        known = parse_labels(values, encoding)
        if encoding == "positive_only":
            self.y, self.label_encoding = values.astype(float if has_nan else np.int64), encoding
        else:
            self.y, self.label_encoding = known.with_nan(), "nan"

    def _read_frame(self, frame: pd.DataFrame) -> None:
        columns, self.X, feature_names = encode_frame(frame)
        label_names = _names(self.label_names, self.y.shape[1], "label_names", "y")
        self._origin = FrameOrigin(self.name, columns, tuple(label_names))
        if self.feature_names is None:
            self.feature_names = feature_names
        self.identifiers = self.identifiers | {
            column.name: [None if pd.isna(text) else text for text in frame.iloc[:, i]]
            for i, column in enumerate(columns)
            if column.kind == "string"
        }

    def _check_row_data(self) -> None:
        for name, values in self.identifiers.items():
            if len(values) != self.y.shape[0]:
                raise ValueError(f"identifiers[{name!r}] must have one value for each row.")
        if self.groups is not None:
            self.groups = list(self.groups)
            if len(self.groups) != self.y.shape[0]:
                raise ValueError("groups must have one value for each row.")
        if self.sample_weight is not None:
            weights = self.sample_weight = np.asarray(self.sample_weight, dtype=float)
            is_valid = np.isfinite(weights) & (weights >= 0)
            if weights.shape != self.y.shape[:1] or not is_valid.all():
                raise ValueError("sample_weight must have a finite weight, at least 0, per row.")

    def _check_hierarchy(self) -> None:
        HIERARCHY.check("hierarchy", self.hierarchy)
        self.hierarchy = self.hierarchy or {}
        parents = parents_of(self.hierarchy)
        if strangers := set(parents).union(*parents.values()) - set(self.label_names):
            raise ValueError(f"hierarchy names {sorted(strangers, key=str)}, which are not labels.")
        if parents:
            ancestors(parents, self.label_names, len(self.label_names))  # Refuses a cycle.


def joined_ids(columns: Iterable[list[Any]]) -> list[str]:
    """Return one text for each row of some identifier columns."""
    rows = zip(*columns, strict=True)
    return ["|".join("" if value is None else str(value) for value in row) for row in rows]


def _names(given: Any, count: int, argument: str, prefix: str) -> list[str]:
    names = [f"{prefix}{i}" for i in range(count)] if given is None else list(map(str, given))
    if len(names) != count:
        raise ValueError(f"{argument} has {len(names)} names for {count} columns.")
    return names
