"""Turning a data set back into the attributes and cells of a file."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix, stored_values, to_dense
from .._columns import column_names, is_one_hot, is_reversed, nominal_codes
from .._dataset import Dataset
from .dates import format_date, parse_date
from .dialects import meka_relation
from .header import Attribute, Header
from .schema import Schema, schema_of
from .table import ArffTable


@dataclass(frozen=True)
class _FileColumn:
    attribute: Attribute
    #: The cells, or the position of the column of X that holds them as they are.
    cells: Array | int


def tabulate(data: Dataset, dialect: str, as_sparse: bool) -> ArffTable:
    """Lay out ``data`` as its file was, as far as its columns still allow."""
    schema = schema_of(data)
    header = schema.header if schema else Header(data.name or "data", ())
    declared = {attribute.name: attribute for attribute in header.attributes}
    weights = {attribute.name: attribute.weight for attribute in header.attributes}
    X = data.X.tocsc() if sparse.issparse(data.X) else data.X
    strings: list[str] = []
    others = [
        _identifier(name, values, declared.get(name), strings)
        for name, values in data.identifiers.items()
    ]
    others += _features(data, X, schema)
    labels = [
        _FileColumn(Attribute(name, "nominal", ("0", "1"), weight=weights.get(name, 1.0)), cells)
        for name, cells in zip(data.label_names, to_dense(data.y).T, strict=True)
    ]
    columns = _in_file_order(others, labels, list(declared))
    relation = header.relation
    if dialect == "meka":
        is_label = set(data.label_names).__contains__
        was_meka = schema is not None and schema.dialect == "meka"
        stay_last = was_meka and not is_label(columns[0].attribute.name)
        columns.sort(key=lambda column: is_label(column.attribute.name) == stay_last)
        name = relation if was_meka else relation.replace(":", "_").replace(" -", " _")
        relation = meka_relation(name, -len(labels) if stay_last else len(labels))
    header = Header(relation, tuple(column.attribute for column in columns), header.comments)
    return ArffTable(header, _cells(columns, X, as_sparse), None, data.sample_weight, strings)


def _in_file_order(
    others: list[_FileColumn], labels: list[_FileColumn], order: list[str]
) -> list[_FileColumn]:
    names = [column.attribute.name for column in others + labels]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Two columns are named {repeated[0]!r}, which ARFF forbids. Rename one.")
    label_names = names[len(others) :]
    wanted = set(label_names)
    if not set(names) <= set(order) or label_names != [name for name in order if name in wanted]:
        return others + labels
    by_name = dict(zip(names, others + labels, strict=True))
    return [by_name[name] for name in order if name in by_name]


def _features(data: Dataset, X: Matrix, schema: Schema | None) -> list[_FileColumn]:
    """Restore each attribute whose columns still fit it; the others become plain numbers."""
    columns = [_FileColumn(Attribute(name), i) for i, name in enumerate(data.feature_names)]
    if schema is None:
        return columns
    starting_with = {
        names[0]: attribute
        for attribute in (schema.header.attributes[i] for i in schema.features)
        if (names := column_names(attribute))
    }
    restored, start = [], 0
    while start < len(columns):
        column, width = columns[start], 1
        if attribute := starting_with.get(data.feature_names[start]):
            names = column_names(attribute)
            span = slice(start, start + len(names))
            if data.feature_names[span] == names and (
                original := _restore(attribute, X[:, span], start)
            ):
                column, width = original, len(names)
        restored.append(column)
        start += width
    return restored


def _restore(attribute: Attribute, block: Matrix, start: int) -> _FileColumn | None:
    if is_one_hot(attribute) and not isinstance(block, np.ndarray) and (block.data == 1).all():
        # A wide nominal would not fit in memory as a dense block.
        rows = block.tocsr()
        return _FileColumn(attribute, rows.indices) if (rows.getnnz(axis=1) == 1).all() else None
    if is_one_hot(attribute) or is_reversed(attribute):
        codes = nominal_codes(to_dense(block), attribute)
        return None if codes is None else _FileColumn(attribute, codes)
    values = stored_values(block)
    values = values[~np.isnan(values)]
    if attribute.kind == "nominal":
        fits = bool(np.isin(values, (0, 1)).all())
    elif attribute.kind == "date":
        fits = all(_is_date(seconds, attribute.detail) for seconds in np.unique(values).tolist())
    else:
        fits = attribute.detail != "integer" or np.array_equal(values, np.rint(values))
    return _FileColumn(attribute, start) if fits else None


def _is_date(seconds: float, pattern: str) -> bool:
    try:
        return parse_date(format_date(seconds, pattern), pattern) == seconds
    except (ValueError, OverflowError):
        return False


def _identifier(
    name: str, values: list[Any], attribute: Attribute | None, strings: list[str]
) -> _FileColumn:
    present = [value for value in values if value is not None]
    are_numbers = all(isinstance(value, float) for value in present)
    if attribute and attribute.kind in ("numeric", "date") and are_numbers:
        return _FileColumn(attribute, np.array(values, dtype=float))
    texts = list(dict.fromkeys(map(str, present)))
    if attribute and attribute.kind == "nominal":
        attribute = replace(attribute, values=tuple(dict.fromkeys([*attribute.values, *texts])))
        codes = {text: code for code, text in enumerate(attribute.values)}
    else:
        attribute = Attribute(name, "string", weight=attribute.weight if attribute else 1.0)
        codes = {text: code for code, text in enumerate(texts, len(strings) + 1)}
        strings.extend(texts)
    cells = [np.nan if value is None else codes[str(value)] for value in values]
    return _FileColumn(attribute, np.array(cells))


def _cells(columns: list[_FileColumn], X: Matrix, as_sparse: bool) -> Matrix:
    """Put the columns that are not in ``X`` beside it, then pick all of them in order."""
    extra: list[Array] = []
    picks = []
    for column in columns:
        if isinstance(column.cells, int):
            picks.append(column.cells)
        else:
            picks.append(X.shape[1] + len(extra))
            extra.append(column.cells.astype(float)[:, None])
    if not as_sparse:
        return np.hstack([to_dense(X), *extra])[:, picks]
    joined = sparse.hstack([sparse.csc_matrix(block) for block in (X, *extra)], "csc")
    cells = joined[:, picks].tocsr()
    cells.sum_duplicates()
    cells.eliminate_zeros()
    return cells
