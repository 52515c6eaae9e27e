"""A fitted estimator as JSON values and arrays, and back, without pickle.

A JSON list or scalar stands for itself. Everything else is an object with one key, its kind.
"""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from .._core.arrays import Array
from ..adapt import PropensityClassifier
from ..preprocessing import TableEncoder

# The only classes that a file can have built.
_ESTIMATORS: dict[str, type] = {cls.__name__: cls for cls in (PropensityClassifier, TableEncoder)}
_SPARSE = {
    cls.__name__: cls
    for cls in (sparse.csr_matrix, sparse.csc_matrix, sparse.csr_array, sparse.csc_array)
}
_SCALARS = (type(None), bool, int, float, str)
#: An array is stored as the first of these that holds its values exactly.
_NARROWER = {
    "float32": ["float16"],
    "float64": ["float16", "float32"],
    "int32": ["uint8", "uint16"],
    "int64": ["uint8", "uint16", "int32"],
}
DEEPEST = 100


def encode(value: Any, store: Callable[[Array], str]) -> Any:
    """Return JSON values. Each array goes to ``store``, which gives the name to find it by."""

    def each(items: Any) -> list[Any]:
        return [item if type(item) in _SCALARS else encode(item, store) for item in items]

    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind is list:
        return each(value)
    if kind is tuple:
        return {"tuple": each(value)}
    if kind is dict:
        return {"dict": [each(value), each(value.values())]}
    if kind is np.ndarray and value.dtype == object:
        return {"objects": [value.shape, each(value.flat)]}
    if kind is np.ndarray and (narrow := _narrowed(value)).dtype != value.dtype:
        return {"narrowed": [store(narrow), value.dtype.name]}
    if kind is np.ndarray:
        return {"array": store(value)}
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, np.generic):
        return {"scalar": store(np.asarray(value))}
    if kind in _SPARSE.values():
        parts = each([value.data, value.indices, value.indptr])
        return {"sparse": [kind.__name__, [int(size) for size in value.shape], *parts]}
    if kind in _ESTIMATORS.values():
        return {"estimator": [kind.__name__, encode(value.__getstate__(), store)]}
    raise ValueError(
        f"A model file holds only numbers and text, so it cannot hold a {kind.__name__}. "
        "Fit with the default estimator and a whole number as random_state, or use pickle."
    )


def _narrowed(array: Array) -> Array:
    with np.errstate(over="ignore"):
        versions = map(array.astype, _NARROWER.get(array.dtype.name, []))
        return next((narrow for narrow in versions if np.array_equal(narrow, array)), array)


def decode(value: Any, fetch: Callable[[str], Array], depth: int = 0) -> Any:
    """Undo ``encode``."""
    if type(value) in _SCALARS:
        return value
    if depth > DEEPEST:
        raise ValueError(f"it is nested more than {DEEPEST} levels deep")
    if type(value) is list:
        return [decode(item, fetch, depth + 1) for item in value]
    ((kind, content),) = value.items()
    match kind, decode(content, fetch, depth + 1):
        case "tuple", list(items):
            return tuple(items)
        case "dict", [keys, values]:
            return dict(zip(keys, values, strict=True))
        case "objects", [shape, items]:
            return np.fromiter(items, dtype=object).reshape(shape)
        case "array", str(name):
            return fetch(name)
        case "narrowed", [str(name), str(dtype)] if dtype in _NARROWER:
            return fetch(name).astype(dtype)
        case "scalar", str(name):
            return fetch(name)[()]
        case "sparse", [name, shape, data, indices, starts] if name in _SPARSE:
            matrix = _SPARSE[name]((data, indices, starts), shape=tuple(shape))
            # SciPy's compiled code trusts the indices.
            matrix.check_format(full_check=True)
            return matrix
        case "estimator", [name, dict(state)] if name in _ESTIMATORS:
            estimator: Any = object.__new__(_ESTIMATORS[name])
            estimator.__setstate__(state)
            return estimator
    raise ValueError(f"it has an unknown part of the kind {kind!r}")
