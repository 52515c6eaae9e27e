"""Checks of the data that estimators receive."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from .._version import __version__
from .arrays import Array, Matrix, MatrixLike, Seed, masked_as_nan, stored_values
from .parameters import check_parameters
from .process import keeps_process_settings


def start_fit(estimator: Any, X: MatrixLike) -> Matrix:
    """Do what every ``fit`` begins with, and return the checked features."""
    features = check_features(X, estimator)
    start_fit_as_given(estimator, as_given(X, features))
    return features


def start_fit_as_given(estimator: Any, X: MatrixLike) -> None:
    """Check the parameters, and note the columns of ``X`` without looking at its values."""
    check_parameters(estimator, estimator._parameter_rules)
    validate_data(estimator, X, skip_check_array=True)
    estimator.package_version_ = __version__


def check_new_features(estimator: Any, X: MatrixLike) -> Matrix:
    """Check features against those that ``estimator`` was fitted on."""
    features = check_features(X, estimator)
    require_fitted_columns(estimator, as_given(X, features))
    return features


def require_fitted_columns(estimator: Any, X: MatrixLike) -> None:
    try:
        validate_data(estimator, X, reset=False, skip_check_array=True)
    except ValueError as error:
        raise ValueError(
            f"{error} Pass the columns used in fit; load_arff(path, like=train) gives a second "
            "file the columns of the first."
        ) from None


@keeps_process_settings
def check_features(X: MatrixLike, estimator: Any = None) -> Matrix:
    """Return a float64 ndarray or canonical CSR matrix, which may share memory with ``X``."""
    features = _as_floats(X, estimator)
    if features.shape[0] == 0:
        raise ValueError("X has no rows. Pass at least one.")
    if not isinstance(features, np.ndarray) and not features.has_canonical_format:
        features = features.copy()
        features.sum_duplicates()
    if np.isinf(stored_values(features)).any():
        cells = sparse.coo_matrix(features)
        first = np.argmax(np.isinf(cells.data))
        raise ValueError(
            f"X holds an infinite value at row {cells.row[first]}, column {cells.col[first]}. "
            "Clip it, or replace it with NaN to mark it as missing."
        )
    return features


def _as_floats(X: MatrixLike, estimator: Any) -> Matrix:
    if isinstance(X, sparse.csr_matrix) and X.dtype.kind == "f" and X.shape[1]:
        # What an encoder gives needs none of the checks below, which are slow beside one row.
        return sparse.csr_matrix((X.data.astype(float, copy=False), X.indices, X.indptr), X.shape)
    try:
        features = check_array(
            _convertible(X),
            accept_sparse="csr",
            dtype=np.float64,
            ensure_all_finite=False,
            ensure_min_samples=0,
            estimator=estimator,
            input_name="X",
        )
    except ValueError as error:
        if "could not convert string" not in str(error):
            raise
        raise ValueError(
            f"X must hold numbers here ({error}). For text or a table, put an encoder in front, "
            "as in make_pipeline(TableEncoder(), model)."
        ) from None
    return sparse.csr_matrix(features) if sparse.issparse(features) else features


def _convertible(X: MatrixLike) -> MatrixLike:
    """Unwrap the containers that scikit-learn refuses, or would give other values."""
    if sparse.issparse(X) and X.dtype == bool:
        # A True that is stored twice is still 1.
        return X.tocoo().tocsr()
    if isinstance(X, pd.DataFrame) and any(map(_has_awkward_gaps, X.dtypes)):
        values = X.to_numpy(dtype=object)
        return np.where(pd.isna(values), np.nan, values)
    X = masked_as_nan(X)
    return np.asarray(X) if isinstance(X, np.matrix) else X


def _has_awkward_gaps(dtype: Any) -> bool:
    if isinstance(dtype, pd.SparseDtype):
        return bool(pd.isna(dtype.fill_value) or dtype.fill_value != 0)
    return bool(pd.api.types.is_object_dtype(dtype))


def check_sample_weight(sample_weight: MatrixLike, n_rows: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.array(np.asarray(masked_as_nan(sample_weight)), dtype=float)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}. Pass one weight for each of {n_rows} rows."
        )
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise ValueError("Each sample_weight must be finite and at least 0, and not all zero.")
    return weights


def group_numbers(groups: MatrixLike, n_rows: int) -> Array:
    """Return each row's group as a number from 0."""
    values = np.asarray(masked_as_nan(groups), dtype=object)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"groups has shape {values.shape}. Pass one for each of {n_rows} rows.")
    numbers = pd.factorize(values.ravel())[0]
    if (numbers < 0).any():
        raise ValueError(f"groups has no value at row {numbers.argmin()}. Give every row a group.")
    return numbers


def draw_seed(random_state: Seed) -> int | None:
    """Return an integer seed, or ``None`` if the user gave none."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return None if random_state is None else int(random_state)


def as_given(X: MatrixLike, checked: Matrix) -> MatrixLike:
    """Keep a DataFrame, since a base pipeline may select its columns by name."""
    return X if hasattr(X, "columns") else checked
