"""Refusing a data set of too many cells from its header and first rows, and a count of the rest.

Counting rows is far quicker than reading them. What only a later row shows is found once that is
read, by the same functions.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._core.arrays import stored_values
from ..._core.messages import Message, Option, with_options
from ..._io.errors import shown_list
from ..._io.limits import FileLimits
from ..._io.source import Source
from ...preprocessing import column_role
from .._columns import is_one_hot
from .._label_values import require_few_labels
from .._names import as_names
from .._options import FileOptions
from .header import Attribute, Header
from .identifier_marks import marked_identifiers
from .schema import read_texts
from .table import ArffTable, is_row, read_rows

_FIRST_ROWS, _FIRST_CHARACTERS = 1000, 2**20


class _RowCount(NamedTuple):
    dense: int
    sparse: int


def require_few_cells(
    source: Source, header: Header, labels: list[int], options: FileOptions, reads_text: bool
) -> None:
    attributes, limits = header.attributes, source.limits
    n_lines = source.check_text() - header.end
    if n_lines * sum(max(_width(each), 1) for each in attributes) <= limits.cells:
        return
    count = _count_rows(source, header)
    n_rows, first = sum(count), _first_rows(source, header)
    has_unknown = np.isnan(stored_values(first.cells[:, labels])).any()
    keeps_unknown = options.sparse_labels == "auto" and options.label_encoding != "positive_only"
    if not options.sparse_labels:
        require_few_labels((n_rows, len(labels)), limits)
    elif has_unknown and keeps_unknown:
        require_room_for_unknown((n_rows, len(labels)), limits)
    if options.like is not None:
        return

    roles = {"ignore": options.ignore, "id_columns": options.id_columns, "groups": options.groups}
    others = {name for argument, names in roles.items() for name in as_names(argument, names)}
    others.update(marked_identifiers(header), (attributes[i].name for i in labels))
    # A nominal with a value for each row may be an identifier.
    features = {
        position: each
        for position, each in enumerate(attributes)
        if each.name not in others and len(each.values) < n_rows and not each.is_hierarchical
    }
    is_clus = any(each.is_hierarchical for each in attributes)
    if options.sparse is False or not (options.sparse or count.sparse or is_clus):
        require_room_for_dense_features(n_rows, sum(map(_width, features.values())), limits)
    if reads_text and (texts := _texts(first, features, as_names("text", options.text))):
        n_others = sum(each.kind != "string" for each in features.values())
        require_room_for_text(n_rows * n_others, texts, limits)


def require_room_for_unknown(shape: tuple[int, ...], limits: FileLimits) -> None:
    require_few_labels(shape, limits, "pass `label_encoding='positive_only'`")


def require_room_for_dense_features(n_rows: int, n_columns: int, limits: FileLimits) -> None:
    way_out = Option("sparse", "True", shell="--ignore for its widest nominals")
    advice = Message(f"a dense X would have {n_columns:,} columns, so pass ", way_out)
    limits.enforce("cells", n_rows * n_columns, advice=advice)


def require_room_for_text(n_cells: int, texts: list[str], limits: FileLimits) -> None:
    advice = f"text makes all features dense, so name {shown_list(texts)} in "
    limits.enforce("cells", n_cells, advice=advice + with_options("`ignore=`"))


def _width(attribute: Attribute) -> int:
    return len(attribute.values) if is_one_hot(attribute) else int(attribute.kind != "string")


def _count_rows(source: Source, header: Header) -> _RowCount:
    dense = sparse = 0
    for lines in source.line_batches():
        starts = "".join(line.lstrip(" \t\x0b\x0c,")[:1] for line in lines)
        sparse += starts.count("{")
        dense += len(starts) - sum(map(starts.count, "%{@"))
        source.limits.enforce("cells", dense * len(header.attributes))
    return _RowCount(dense, sparse)


def _first_rows(source: Source, header: Header) -> ArffTable:
    lines, n_rows, size = [], 0, 0
    for line, _ in islice(source.written_lines(), header.end, None):
        lines.append(line)
        n_rows, size = n_rows + is_row(line), size + len(line) + 1
        if n_rows == _FIRST_ROWS or size > _FIRST_CHARACTERS:
            break
    return read_rows(header, [lines], header.end + 1)


def _texts(table: ArffTable, features: dict[int, Attribute], stated: list[str]) -> list[str]:
    def looks_like_text(position: int, name: str) -> bool:
        cells = pd.Series(read_texts(table, position), name=name, dtype=object)
        return column_role(cells) in ("text", "category")

    strings = {i: each.name for i, each in features.items() if each.kind == "string"}
    return stated or [name for i, name in strings.items() if looks_like_text(i, name)]
