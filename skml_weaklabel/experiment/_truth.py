"""A fuller truth, against which the tags that people recorded are scored."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._core.arrays import Array, to_dense
from .._core.messages import Message, Option, text_of
from .._core.notices import warn
from .._labels.names import split_names, tag_rows
from .._labels.tags import tag_key
from ..dataset import Dataset, format_of, load
from ._truth_checks import warn_of_copies_among_features, warn_of_disagreement


class Loaded(NamedTuple):
    """The same rows with their recorded tags as the labels, and with the fuller ones."""

    data: Dataset
    truth: Dataset | None = None


def load_with_truth(
    path: str | os.PathLike[str], column: str | None, like: Loaded | None = None, **options: Any
) -> Loaded:
    """Load a file, and any truth in ``column``. Neither kind of tags is a feature of the other."""
    like_data, like_truth = like or (None, None)
    if column is None:
        return Loaded(load(path, like=like_data, **options))
    form = format_of(Path(path).expanduser(), options | {"labels": column})
    if "tag_separator" not in form.load_options:
        raise ValueError(
            f"The truth must be a table's column of tags, and {path} is read as {form.name}. Save "
            "it as a table, or in Python pass the true labels themselves."
        )
    ignored = [name for name in options.pop("ignore", []) if tag_key(name) != tag_key(column)]
    try:
        data = load(path, ignore=[*ignored, column], like=like_data, **options)
    except ValueError as error:
        # The user named that column as the truth, and knows nothing of its being ignored.
        if repr(column).casefold() not in str(error).casefold():
            raise
        advice = " The truth is one column of tags; in Python it may be the labels themselves."
        raise ValueError(Message(_as_truth(text_of(error)), advice)) from None
    recorded = [name for name, role in data.roles.items() if role == "labels"]
    options |= {"labels": column, "label_encoding": None}
    return Loaded(data, load(path, ignore=[*ignored, *recorded], like=like_truth, **options))


def true_labels(name: str, data: Dataset, truth: Any) -> Array:
    """Return the truth in the columns of ``data.y``, followed by the labels that only it has."""
    has_names = isinstance(truth, Dataset) or hasattr(truth, "columns") or tag_rows(truth)
    if not isinstance(truth, Dataset):
        truth = _as_dataset(name, truth)
    labels = _by_name(name, data, truth) if has_names else truth.y
    if len(labels) != len(data.y) or labels.shape[1] < data.y.shape[1]:
        raise ValueError(
            f"The truth of {name} has shape {labels.shape}, and its labels {data.y.shape}. Give "
            "it the same rows, and at least the same labels."
        )
    warn_of_disagreement(name, data.y, labels)
    warn_of_copies_among_features(name, data, labels)
    return labels


def with_labels(data: Dataset, names: list[str]) -> Array:
    """Return ``data.y`` with a column for each of ``names``, then one for each other label."""
    y, own = to_dense(data.y), [tag_key(name) for name in data.label_names]
    keys = dict.fromkeys([*map(tag_key, names), *own])
    column = {key: place for place, key in enumerate(keys)}
    wider = np.zeros((len(y), len(column)), y.dtype)
    wider[:, [column[key] for key in own]] = y
    return wider


def _as_dataset(name: str, truth: Any) -> Dataset:
    try:
        y, names = split_names(truth) if tag_rows(truth) else (truth, None)
        return Dataset(np.zeros((np.shape(y)[0], 1)), y, label_names=names)
    except ValueError as error:
        raise ValueError(f"The truth of {name} cannot be read as labels: {error}") from None


def _by_name(name: str, data: Dataset, truth: Dataset) -> Array:
    for column, role in truth.roles.items():
        if role == "labels" and column in data.feature_names:
            raise ValueError(
                f"The truth column {column!r} is a feature of {name}, and would give the answers "
                f"away. Load the data with ignore={column!r}."
            )
    in_truth = set(map(tag_key, truth.label_names))
    absent = [label for label in data.label_names if tag_key(label) not in in_truth]
    if len(absent) == len(data.label_names):
        raise ValueError(f"{name} and its truth have no label in common. Name the labels alike.")
    if data.row_ids and truth.row_ids and data.row_ids != truth.row_ids:
        raise ValueError(f"{name} and its truth have other row identifiers. Give the same rows.")
    if absent:
        warn(
            f"The truth of {name} lacks {len(absent)} recorded label(s), such as {absent[:5]}, so "
            "they are scored as wrong in every row. If it only spells them otherwise, rename them."
        )
    return with_labels(truth, data.label_names)


def _as_truth(part: str | Option) -> str | Option:
    """Return a message, or a part of one, that names the argument truth in place of ignore."""
    if isinstance(part, Message):
        return Message(*map(_as_truth, part.parts))
    return Option("truth", "") if part == Option("ignore", "") else part
