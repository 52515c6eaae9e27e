"""An ARFF file as ``load`` reads it: like ``load_arff``, but its strings may be features."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scipy.sparse import issparse

from ..._core.messages import Option, with_options
from ..._core.notices import warn
from ..._io.errors import FileError, shown, shown_list
from ..._io.limits import FileLimits
from ..._io.source import PathOrFile, Source
from ..._labels.size import SparseChoice
from .._dataset import Dataset
from .._names import Names, as_names, spelling_among
from .frame import feature_columns, feature_frame, find_roles
from .identifier_marks import marked_identifiers
from .labels import LabelRequest, named_positions
from .load import read_dataset
from .table import ArffTable

# A DataFrame is dense, and this many cells take 1 GiB.
_MOST_CELLS_FROM_SPARSE = 2**27


def load_file(
    path: Path,
    *,
    labels: Names = None,
    id_columns: Names = None,
    ignore: Names = None,
    text: Names = None,
    groups: str | None = None,
    encoding: str | None = None,
    sparse_labels: SparseChoice = False,
    like: Dataset | None = None,
    xml: PathOrFile | None = None,
    label_names: Sequence[str] | None = None,
    label_count: int | None = None,
    label_location: str = "end",
    sparse: bool | None = None,
    label_encoding: str | None = None,
    limits: FileLimits | None = None,
) -> Dataset:
    """``X`` is a DataFrame if any string is a feature, and the matrix of ``load_arff`` if not."""
    if labels is not None and label_names is not None:
        raise ValueError("Give only one of labels and label_names.")
    names = label_names if labels is None else as_names("labels", labels)
    stated_ids, ignored = as_names("id_columns", id_columns), as_names("ignore", ignore)
    if groups is not None:
        groups = spelling_among(stated_ids, groups) or groups
    source = Source(path, limits, encoding)
    data, table = read_dataset(
        source,
        LabelRequest(xml, names, label_count, label_location),
        sparse=sparse,
        id_columns=id_columns,
        like=like,
        label_encoding=label_encoding,
        sparse_labels=sparse_labels,
        ignore=ignored,
        groups=groups,
    )
    if groups is not None and groups not in stated_ids:
        ignored.append(groups)
    with source.blamed():
        if like is not None:
            roles = dict(like.roles)
        elif data.identifiers or text:
            roles = _roles(data, table, stated_ids, ignored, as_names("text", text))
        else:
            roles = {}
        if not roles:
            return data
        X = feature_frame(table, roles) if _text_features(table, roles) else data.X
    identifiers = {n: values for n, values in data.identifiers.items() if roles[n] == "identifier"}
    return replace(data, X=X, roles=roles, identifiers=identifiers)


def _roles(
    data: Dataset, table: ArffTable, id_columns: list[str], ignore: list[str], text: list[str]
) -> dict[str, str]:
    attributes = table.header.attributes
    nominal_ids = [a.name for a in attributes if a.name in data.identifiers and a.kind != "string"]
    stated = (
        dict.fromkeys(nominal_ids + marked_identifiers(table.header) + id_columns, "identifier")
        | dict.fromkeys(ignore, "ignored")
        | dict.fromkeys(data.label_names, "labels")
    )
    for position in named_positions(table.header, text, Option("text")):
        name, kind = attributes[position].name, attributes[position].kind
        if kind not in ("string", "nominal") or name in (*id_columns, *ignore, *data.label_names):
            raise FileError(f"{shown(name)} cannot be text: it is {stated.get(name, kind)}")
        stated[name] = "text"
    roles = find_roles(table, dict(data.identifiers), stated)

    texts = _text_features(table, roles)
    n_cells = table.cells.shape[0] * len(feature_columns(roles))
    if texts and issparse(table.cells) and n_cells > _MOST_CELLS_FROM_SPARSE:
        if text:
            advice = with_options("leave out `text=`")
            raise FileError("the sparse rows are too many to join with text; " + advice)
        warn(f"The strings {shown_list(texts)} are ignored, since the sparse rows are too many.")
        roles |= dict.fromkeys(texts, "ignored")
    return roles


def _text_features(table: ArffTable, roles: dict[str, str]) -> list[str]:
    """Return the features that a matrix cannot hold."""
    strings = {each.name for each in table.header.attributes if each.kind == "string"}
    return [name for name in feature_columns(roles) if name in strings or roles[name] == "text"]
