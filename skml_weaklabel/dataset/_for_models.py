"""Loading tagged rows on which some models are to be measured."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from .._core.process import keeps_process_settings
from .._labels.parsing import check_encoding
from ._columns import stack_rows
from ._dataset import Dataset
from ._files import _format, _table_format_in, how_to_load, require_groups
from ._format import LABEL_ARGUMENTS, Arguments, Format, Layout, RowsForModels, Tagged
from ._names import as_names
from ._options import FileOptions

#: The arguments of ``load`` that say how labels are written, and so hold for later files too.
_SPELLINGS = ("tag_separator", "label_threshold", "labels_in")


def with_label_arguments(layout: Layout, data: Dataset, arguments: Arguments) -> Layout:
    """Add to a layout how ``load`` was told to find the labels of ``data``."""
    kept = {name: arguments.get(name) for name in ("tag_separator", "labels_in")}
    if (threshold := arguments.get("label_threshold")) is not None:
        kept["label_threshold"] = float(threshold)
    if arguments.get("labels") is not None:
        kept["labels"] = as_names("labels", arguments["labels"])
    elif any(arguments.get(name) is not None for name in ("label_names", "label_count", "xml")):
        # Names hold for a file with its attributes in another order too, and are no private path.
        kept["labels"] = list(data.label_names)
    return layout | {LABEL_ARGUMENTS: {name: value for name, value in kept.items() if value}}


@keeps_process_settings
def column_names(path: Path, layouts: Sequence[Layout], **arguments: Any) -> list[str]:
    """Return the names in a table's header, and none for a file that is no table."""
    form, options = _how_to_load(path, layouts, arguments)
    return form.column_names(path, layouts, options)


@keeps_process_settings
def load_for_models(path: Path, layouts: Sequence[Layout], **arguments: Any) -> RowsForModels:
    """Read a file's labels as ``load`` does, and its features as ``tag_file`` does for each layout.

    The labels are by default where they were in the training file of the first.
    """
    form, options = _how_to_load(path, layouts, arguments)
    if form.load_for_models is not None:
        rows = form.load_for_models(path, layouts, options)
    else:
        rows = _load_and_tag(form, path, layouts, options)
    require_groups(rows.data, path, options.groups)
    return rows


def _how_to_load(
    path: Path, layouts: Sequence[Layout], arguments: Arguments
) -> tuple[Format, FileOptions]:
    form = _format(path, arguments.get("file_format"), _table_format_in(layouts[0]))
    trained = layouts[0].get(LABEL_ARGUMENTS, {})
    given = {name: value for name, value in arguments.items() if value is not None}
    if "like" in given:
        raise ValueError("The model says how to read the file. Leave out like=.")
    defaults = {name: trained.get(name) for name in _SPELLINGS if name in form.load_options}
    check_encoding(given.get("label_encoding"))
    return how_to_load(path, **defaults | given | {"file_format": form.suffixes[0]})


def _load_and_tag(
    form: Format, path: Path, layouts: Sequence[Layout], options: FileOptions
) -> RowsForModels:
    """In these formats the labels are found without a guess about the features."""
    is_placed = options.labels is not None or options.n_label_choices
    if not is_placed and layouts[0]["format"] == form.name and not _has_label_file(form, path):
        options = replace(options, labels=layouts[0].get(LABEL_ARGUMENTS, {}).get("labels"))
    data = form.load(path, options)
    features = [_as_tagged(form, path, layout, options) for layout in layouts]
    if any(X.shape[0] != data.y.shape[0] for X in features):
        raise ValueError(
            f"The model's features in {path} have another number of rows than the labels. "
            "Give a file with one set of rows."
        )
    return RowsForModels(data, features, form.lists_tags, {"labels": options.labels})


def _has_label_file(form: Format, path: Path) -> bool:
    return any(other.is_file() for other in form.companions(path, {}))


def _as_tagged(form: Format, path: Path, layout: Layout, options: FileOptions) -> Any:
    """Collect what a tagger would be given, so that there is no second way to read features."""
    chunks = []

    def collect(X: Any) -> Tagged:
        chunks.append(X)
        return Tagged([[]] * X.shape[0])

    with TemporaryDirectory() as folder:
        form.tag(layout, path, Path(folder, "unused.csv"), collect, options)
    if isinstance(chunks[0], pd.DataFrame):
        return pd.concat(chunks, ignore_index=True)
    return stack_rows(chunks)
