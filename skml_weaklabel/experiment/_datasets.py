"""The data sets of a comparison: gathering, pooling and describing them."""

import hashlib
import math
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import Array, to_dense
from .._core.messages import Message, Option
from .._core.notices import warn
from .._core.process import ONE_AT_A_TIME
from .._core.validation import check_features
from .._labels.tags import tag_key
from ..dataset import Dataset, default_cap
from ..preprocessing import column_role, with_vectors_as_text
from ._splits import Rows, fixed_splits
from ._truth import Loaded, load_with_truth, true_labels, with_labels
from ._truth_checks import require_same_order


@dataclass(frozen=True)
class Source:
    """A data set, with what the researcher brought for it."""

    data: Dataset
    truth: Array | None
    splits: list[Rows] | None


def gather(given: Any, truth: Any, splits: Any, seed: int) -> dict[str, Source]:
    """Return a data set per name, from paths, Datasets, or a mapping that may hold tuples too."""
    is_one_tuple = _is_data_tuple(given) and hasattr(given[0], "shape")
    if is_one_tuple or isinstance(given, Dataset | str | os.PathLike):
        given = [given]
    is_named, column = isinstance(given, Mapping), truth if isinstance(truth, str) else None
    items = list(given.values() if is_named else given)
    sets = [_loaded(item, column) for item in items]
    names = list(map(str, given)) if is_named else [loaded.data.name for loaded in sets]
    _check_names(names)
    if column is not None:
        truth = {name: loaded.truth for name, loaded in zip(names, sets, strict=True)}
    if isinstance(splits, Iterator):
        splits = list(splits)
    sources = {}
    for name, item, (data, _) in zip(names, items, sets, strict=True):
        if len(sets) > 1 and truth is not None and not isinstance(truth, Mapping):
            raise ValueError("Each data set needs its own truth. Pass a dict from their names.")
        labels = rows = None
        if truth is not None:
            own_truth = _part_for(name, truth, "truth")
            require_same_order(name, item, own_truth)
            labels = true_labels(name, data, own_truth)
        if splits is not None:
            rows = fixed_splits(name, data, _part_for(name, splits, "splits"), seed)
        sources[name] = Source(data, labels, rows)
    return sources


def _part_for(name: str, given: Any, argument: str) -> Any:
    if not isinstance(given, Mapping):
        return given
    if name not in given:
        raise ValueError(f"{argument} has nothing for the data set {name!r}. Add it.")
    return given[name]


def _check_names(names: list[str]) -> None:
    if not names:
        raise ValueError("Give at least one data set.")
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


def load_sets(paths: Iterable[str], column: str | None, pool: bool, **options: Any) -> list[Loaded]:
    """Load each file with any truth in ``column``. ``pool`` joins NAME-train and NAME-test."""
    sets: list[Loaded] = []
    for path in paths:
        alone = load_with_truth(path, column, **options)
        name, whole = alone.data.name, _pool_name(alone.data.name)
        partners = [s for s in sets if s.data.name != name and _pool_name(s.data.name) == whole]
        if not pool or whole == name or not partners:
            sets.append(alone)
            continue
        first = partners[0]
        if first.data.name == whole:
            raise ValueError(f"{path} is a part of {whole}, which is given whole. Leave one out.")
        with ONE_AT_A_TIME, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Tags that are not among the training labels")
            second = load_with_truth(path, column, like=first, **options)
        data = _joined(first.data, second.data, alone.data)
        truth = None
        if first.truth and second.truth and alone.truth:
            truth = _joined(first.truth, second.truth, alone.truth)
        sets[sets.index(first)] = Loaded(data, truth)
    return sets


def _joined(first: Dataset, second: Dataset, alone: Dataset) -> Dataset:
    """Stack two parts. ``alone`` is the second read by itself, with the tags that only it has."""
    if isinstance(alone.X, pd.DataFrame) and alone.label_names != first.label_names:
        known = set(map(tag_key, first.label_names))
        names = [*first.label_names, *(n for n in alone.label_names if tag_key(n) not in known)]
        first = replace(first, y=with_labels(first, names), label_names=names)
        second = replace(second, y=with_labels(alone, names), label_names=names)
    return replace(first.stack(second), name=_pool_name(first.name))


def _pool_name(name: str) -> str:
    """Return what the training and test files of one set have in common."""
    return re.sub(r"[-_](train|test)(?![a-z])", "", name, flags=re.IGNORECASE)


def record(
    name: str, source: Source, options: dict[str, Any], max_labels: int | None
) -> dict[str, Any]:
    """Check that the set can be compared, and return what is stored about it."""
    data, truth, scheme = source.data, source.truth, options["scheme"]
    n_unknown, counts = int(np.isnan(data.y).sum()), np.nansum(data.y, axis=1)
    if n_unknown and options["wrong"]:
        raise ValueError(f"{name} has unknown labels, so no tag is surely wrong. Add none.")
    if n_unknown and scheme != "none":
        raise ValueError(
            f"{name} already has unknown labels, so there is no truth to hide from. Compare it "
            "with the scheme 'none', which scores the known test cells."
        )
    if len(counts) < 4 or not counts.any():
        raise ValueError(f"{name} needs at least four rows and a known positive label.")
    if source.splits is None and math.ceil(options["test_share"] * len(counts)) >= len(counts):
        share = Option("test_share", str(options["test_share"]))
        raise ValueError(Message(share, f" leaves {name} no training row. Lower it."))
    if scheme == "none" and truth is None and data.label_encoding == "positive_only":
        warn(
            f"{name} has positives only, so with nothing hidden its test zeros are scored as "
            "negatives. If labels are missing there, that punishes a correct recovery."
        )
    _warn_of_unused_strings(name, data)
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
        "is_table": isinstance(data.X, pd.DataFrame),
        "truth": None if truth is None else _truth_record(data.y, truth),
        "splits": source.splits
        and _hash([part for pair in source.splits for rows in pair for part in (len(rows), rows)]),
    }


def _truth_record(y: Array, truth: Array) -> dict[str, Any]:
    shared = truth[:, : y.shape[1]]
    n_right = ((y == 1) & (shared == 1)).sum()
    return {
        "labels": truth.shape[1],
        "missing": round(float(1 - n_right / max((truth == 1).sum(), 1)), 4),
        "wrong": round(float(((y == 1) & (shared == 0)).sum() / (y == 1).sum()), 4),
        "sha256": _hash([truth]),
    }


def _loaded(item: Any, truth_column: str | None) -> Loaded:
    if isinstance(item, str | os.PathLike):
        return load_with_truth(item, truth_column)
    if truth_column is not None:
        raise ValueError(
            f"truth={truth_column!r} names a column of a file. Give the data sets as paths, or "
            "pass the true labels themselves."
        )
    if _is_data_tuple(item):
        X, y, features, labels = item if len(item) == 4 else (*item, None, None)
        return Loaded(Dataset(X, y, _attribute_names(features), _attribute_names(labels)))
    if not isinstance(item, Dataset):
        raise ValueError(
            "A data set must be a path, a Dataset, a pair (X, y) or a tuple (X, y, feature_names, "
            f"label_names); got {type(item).__name__}."
        )
    if item.sparse_labels:
        item = replace(item, y=to_dense(item.y), sparse_labels=False)
    return Loaded(item)


def _is_data_tuple(given: Any) -> bool:
    return isinstance(given, tuple) and len(given) in (2, 4)


def _attribute_names(attributes: Any) -> list[Any] | None:
    """The host's loaders give each name in a pair with its ARFF type."""
    if attributes is None:
        return None
    return [item[0] if isinstance(item, tuple | list) else item for item in attributes]


def _warn_of_unused_strings(name: str, data: Dataset) -> None:
    """A Dataset without roles keeps its strings out of X, however much they tell."""
    for column, values in {} if data.roles else data.identifiers.items():
        if column_role(pd.Series(values, name=column, dtype=object)) in ("text", "category"):
            warn(
                f"The strings in the column {column!r} of {name} are no feature. To learn from "
                "them, give a file's path, or Dataset(X, y, roles=...) with each column's role."
            )


def _digest(data: Dataset) -> str:
    if isinstance(data.X, pd.DataFrame):
        roles = [data.roles[name] for name in data.X.columns]
        table = with_vectors_as_text(data.X)
        return _hash([data.y], text=f"{roles}{table.to_csv(index=False, lineterminator='|')}")
    X = check_features(data.X)
    parts = [X] if isinstance(X, np.ndarray) else [X.data, X.indices, X.indptr]
    return _hash([*parts, data.y])


def _hash(arrays: list[Any], text: str = "") -> str:
    digest = hashlib.sha256(text.encode(errors="backslashreplace"))
    for part in arrays:
        digest.update(np.ascontiguousarray(part, dtype="<f8").tobytes())
    return digest.hexdigest()
