"""Loading a file for a command: sparse where its labels are many, and with its groups."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .._labels.size import is_large
from .._labels.tags import tag_key
from ..dataset import Dataset, format_of, load


def load_any_size(file: str | os.PathLike[str], options: dict[str, Any]) -> Dataset:
    """Load a file, with sparse labels if they are many and the options do not say."""
    if "sparse_labels" in options or options.get("like") is not None:
        return load(file, **options)
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        try:
            data = load(file, sparse_labels=True, **options)
        except ValueError:
            # Unknown cells need dense labels. Any other fault shows again below.
            data = None
    # Read as positives only, sparse labels forget which cells the file marks as unknown.
    if data is None or (
        options.get("label_encoding") == "positive_only" and not is_large(data.y.shape)
    ):
        return load(file, **options)
    for notice in notices:
        warnings.warn_explicit(notice.message, notice.category, notice.filename, notice.lineno)
    if is_large(data.y.shape):
        return data
    return replace(data, y=data.y.astype(bool).toarray(), sparse_labels=False)


def load_with_groups(
    file: str | os.PathLike[str], column: str, options: dict[str, Any]
) -> tuple[Dataset, list[Any]]:
    """Load a file in which ``column`` is no feature, and return that column's values too."""

    def others(argument: str) -> list[str]:
        return [name for name in _names(options.get(argument)) if _key(name) != _key(column)]

    is_table = options.get("labels") is not None
    form = format_of(Path(file), options.get("file_format"), is_table=is_table).name
    if form in ("LibSVM", "MATLAB"):
        raise ValueError(f"{form} files have no named columns. Leave out --groups.")
    # A table keeps a column's values as written only if it is text or an identifier.
    if _key(column) in map(_key, _names(options.get("id_columns"))):
        roles = {}
    elif form == "ARFF":
        roles = {"ignore": [*others("ignore"), column], "text": others("text")}
    else:
        roles = {"text": [*others("text"), column], "ignore": others("ignore")}
    data = load_any_size(file, options | roles)

    if roles and form != "ARFF":
        name = next(name for name in data.X.columns if _key(name) == _key(column))
        values = data.X[name].tolist()
        data = replace(data, X=data.X.drop(columns=name), roles=data.roles | {name: "ignored"})
    else:
        identifiers = data.identifiers
        if roles:
            # Naming it an identifier above would have turned off the search for real ones.
            with warnings.catch_warnings(action="ignore"):
                as_identifier = {"id_columns": [column], "ignore": others("ignore")}
                as_identifier["text"] = others("text")
                identifiers = load_any_size(file, options | as_identifier).identifiers
        values = next(v for name, v in identifiers.items() if _key(name) == _key(column))
    for row, value in enumerate(values, start=1):
        if pd.isna(value) or value == "":
            raise ValueError(
                f"Row {row} of the data in {file} has no value in {column!r}, which --groups "
                "names. Give every row a group."
            )
    return data, values


def _names(given: Any) -> list[str]:
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def _key(name: str) -> list[str]:
    return tag_key(name).replace("_", " ").split()
