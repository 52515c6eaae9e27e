"""Reading a table's labels as ``load`` does, and its features as each of some models does."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..._core.messages import with_options
from ..._io.text_files import without_compression_suffix
from .._dataset import Dataset
from .._format import LABEL_ARGUMENTS, Layout, RowsForModels
from .._label_values import dense_labels
from .._names import as_names
from .._options import FileOptions
from .block import Block
from .formats.table import TableFile
from .label_columns import USUAL_NAMES
from .labelling import Labelling, find_labelling, read_labels
from .load import _require_computed, fits_sparse, groups_in, stated_columns
from .model_features import ModelFeatures
from .tags.forms import NamedTags


def column_names(
    kind: type[TableFile], path: Path, layouts: Sequence[Layout], options: FileOptions
) -> list[str]:
    return _opened(kind, path, layouts, options).names


def load_for_models(
    kind: type[TableFile], path: Path, layouts: Sequence[Layout], options: FileOptions
) -> RowsForModels:
    """No column's role is guessed, so a small or uniform file is read like any other."""
    table = _opened(kind, path, layouts, options)
    block = table.read()
    if not block.n_rows:
        raise table.error("there are no rows below the column names.")
    block.read_numbers()

    wanted = as_names("labels", options.labels) or _trained_columns(table, layouts)
    wanted, columns, stated = stated_columns(table, block, wanted)
    labelling = _labelling(table, block, columns, stated, layouts)
    _require_computed(table, block.take(np.flatnonzero(labelling.item_of_row >= 0)), columns)
    y, names = read_labels(table, block, labelling, wanted)

    items = block.take(labelling.first_rows)
    stays_sparse = fits_sparse(y, options.label_encoding)
    data = Dataset(
        np.empty((items.n_rows, 0)),
        y if stays_sparse else dense_labels(y, path, options.limits),
        label_names=names,
        label_encoding=options.label_encoding,
        name=without_compression_suffix(path).stem,
        sparse_labels=stays_sparse,
        groups=None if options.groups is None else groups_in(table, items, options.groups),
    )
    features = [_features(table, items, layout, columns) for layout in layouts]
    arguments = {"tag_separator": options.tag_separator, "label_threshold": options.label_threshold}
    lists_tags = isinstance(labelling.form, NamedTags)
    return RowsForModels(data, features, lists_tags, arguments | {"labels": wanted})


def _opened(
    kind: type[TableFile], path: Path, layouts: Sequence[Layout], options: FileOptions
) -> TableFile:
    layout = layouts[0]
    # Names of tags would make a row that lists them pass for the header.
    trained = [name for name in _named_in_training(layout) if name not in layout["label_names"]]
    labels = as_names("labels", options.labels) or trained or USUAL_NAMES
    features = [] if layout.get("by_position") else layout["feature_names"]
    return kind(path, [*labels, *features], options)


def _named_in_training(layout: Layout) -> list[str]:
    return as_names("labels", layout.get(LABEL_ARGUMENTS, {}).get("labels"))


def _trained_columns(table: TableFile, layouts: Sequence[Layout]) -> list[str]:
    """Return those of training's label columns that the table has, or none for the usual one."""

    def among_columns(names: Sequence[str]) -> list[str]:
        return [name for name in names if table.find(name) or table.numbered(name)]

    named = among_columns(_named_in_training(layouts[0]))
    if named and not set(named) <= set(layouts[0]["label_names"]):
        return named
    if not named and among_columns(USUAL_NAMES):
        return []
    # A 0/1 column counts if any model has that label, so that dropping one does not go unseen.
    names: list[Any] = [each.get("label_columns", each["label_names"]) for each in layouts]
    return list(dict.fromkeys(filter(None, map(table.find, chain(*names)))))


def _labelling(
    table: TableFile,
    block: Block,
    columns: list[str],
    stated: dict[str, str],
    layouts: Sequence[Layout],
) -> Labelling:
    """Let the models' tags tell how cells are split, which a few rows may not show."""
    names = list(dict.fromkeys(name for layout in layouts for name in layout["label_names"]))
    known = Dataset(np.empty((0, 0)), np.empty((0, len(names)), bool), label_names=names)
    options = table.options
    table.options = replace(options, like=known)
    labelling = find_labelling(table, block, columns, stated, {})
    # With like=, the tags that no model has would be dropped.
    table.options = options
    return labelling


def _features(table: TableFile, items: Block, layout: Layout, label_columns: list[str]) -> object:
    features = ModelFeatures(table, layout)
    columns = [table.require(name, "which training used") for name in features.columns]
    if both := [name for name in columns if name in label_columns]:
        advice = with_options("Name the column of tags in `labels=`.")
        raise table.error(f"{both[0]!r} is a feature of the model, so it is no label. " + advice)
    _require_computed(table, items, columns)
    return features.reader([items])(items)
