"""The data sets of a comparison: gathering, pooling and describing them."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from .._core.notices import warn
from .._core.validation import check_features
from ..dataset import Dataset, default_cap, load_arff


def gather(given: Any) -> dict[str, Dataset]:
    """Return a data set per name, from paths, Datasets, or a mapping that may hold (X, y) too."""
    is_pair = isinstance(given, tuple) and len(given) == 2 and hasattr(given[0], "shape")
    if is_pair or isinstance(given, Dataset | str | os.PathLike):
        given = [given]
    if isinstance(given, Mapping):
        pairs = [(str(name), _loaded(item)) for name, item in given.items()]
    else:
        pairs = [(data.name, data) for data in map(_loaded, given)]
    if not pairs:
        raise ValueError("Give at least one data set.")
    names = [name for name, _ in pairs]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(
                f"Two data sets are named {name!r}. Rename a file, or name the sets in a dict."
            )
    for name, count in Counter(map(_pool_name, names)).items():
        if count > 1:
            warn(
                f"{count} data sets look like parts of {name}, yet ranks and tests count each as "
                "independent. Join them, as the command's --pool does, or leave some out."
            )
    return dict(pairs)


def load_pooled(paths: Iterable[str], load: Callable[..., Dataset]) -> list[Dataset]:
    """Read each file with ``load(path, like=None)``, and join NAME-train and NAME-test as NAME."""
    sets: list[Dataset] = []
    for path in paths:
        data = load(path)
        whole = _pool_name(data.name)
        partners = [
            place
            for place, other in enumerate(sets)
            if other.name != data.name and _pool_name(other.name) == whole
        ]
        if whole == data.name or not partners:
            sets.append(data)
            continue
        first = sets[partners[0]]
        if first.name == whole:
            raise ValueError(f"{path} is a part of {whole}, which is given whole. Leave one out.")
        sets[partners[0]] = replace(first.stack(load(path, like=first)), name=whole)
    return sets


def _pool_name(name: str) -> str:
    """Return what the training and test files of one set have in common."""
    return re.sub(r"[-_](train|test)(?![a-z])", "", name, flags=re.IGNORECASE)


def record(name: str, data: Dataset, scheme: str, max_labels: int | None) -> dict[str, Any]:
    """Check that the set can be compared, and return what is stored about it."""
    n_unknown, counts = int(np.isnan(data.y).sum()), np.nansum(data.y, axis=1)
    if n_unknown and scheme != "none":
        raise ValueError(
            f"{name} already has unknown labels, so there is no truth to hide from. Compare it "
            "with the scheme 'none', which scores the known test cells."
        )
    if len(counts) < 4 or not counts.any():
        raise ValueError(f"{name} needs at least four rows and a known positive label.")
    if scheme == "none" and data.label_encoding == "positive_only":
        warn(
            f"{name} has positives only, so with nothing hidden its test zeros are scored as "
            "negatives. If labels are missing there, that punishes a correct recovery."
        )
    if data.sample_weight is not None:
        warn(f"The comparison ignores the row weights of {name}.")
    cap = (max_labels or default_cap(data.y)) if scheme == "cap" else None
    return {
        "rows": len(counts),
        "features": data.X.shape[1],
        "labels": data.y.shape[1],
        "cardinality": float(counts.mean()),
        "unknown_cells": n_unknown,
        "cap": None if cap is None else int(cap),
        "hidden_by_cap": cap and round(float(1 - counts.clip(max=cap).sum() / counts.sum()), 4),
        "label_encoding": data.label_encoding,
        "sha256": _digest(data),
    }


def _loaded(item: Any) -> Dataset:
    if isinstance(item, str | os.PathLike):
        return load_arff(item)
    if isinstance(item, tuple) and len(item) == 2:
        return Dataset(*item)
    if not isinstance(item, Dataset):
        raise ValueError(
            f"A data set must be a path, a Dataset or a pair (X, y); got {type(item).__name__}."
        )
    return item


def _digest(data: Dataset) -> str:
    X, digest = check_features(data.X), hashlib.sha256()
    for part in (*((X.data, X.indices, X.indptr) if sparse.issparse(X) else (X,)), data.y):
        digest.update(np.ascontiguousarray(part, dtype="<f8").tobytes())
    return digest.hexdigest()
