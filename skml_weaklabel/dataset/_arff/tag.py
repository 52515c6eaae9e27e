"""Writing an ARFF file again with predicted tags, a chunk of rows at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from ..._io.errors import FileError, shown_list
from ..._io.source import Source, chunks
from ..._io.text_files import atomic_text
from .._by_position import ROWS_JUDGED
from .._columns import encode_features
from .._dataset import Dataset
from .._format import Layout, Tagged, Tagger
from .._options import FileOptions
from .._predictions import (
    prediction_columns,
    require_own_format_or_csv,
    require_trained_on,
    wants_csv,
    write_csv,
)
from .dialects import meka_label_count
from .frame import feature_frame
from .header import Attribute, Header, parse_header
from .model_features import Features, features_by_name, features_by_position
from .new_attributes import Line, NewAttributes
from .schema import Schema, align
from .table import ArffTable, is_row, read_rows


def layout(data: Dataset) -> Layout | None:
    schema = data._origin
    if not isinstance(schema, Schema):
        return None
    roles = None
    attributes = [schema.header.attributes[position] for position in schema.features]
    if isinstance(data.X, pd.DataFrame):
        roles = {name: data.roles[name] for name in data.X.columns}
        attributes = [each for each in schema.header.attributes if each.name in roles]
    return {"attributes": [[a.name, a.kind, list(a.values)] for a in attributes], "roles": roles}


def check_tag_output(file: Path, output: Path, further_columns: Sequence[str]) -> None:
    require_own_format_or_csv((".arff",), file, output)


def tag(layout: Layout, file: Path, output: Path, tagger: Tagger, options: FileOptions) -> None:
    require_trained_on("ARFF", layout, file)
    source = Source(file, options.limits, options.encoding)
    with source.blamed():
        header, _ = parse_header(source.line_batches(), source.limits)
        source.limits.enforce("rows", source.check_text() - header.end - 1)
        features = _features(layout, header, source, options)
        lines = source.written_lines()
        header_lines = list(islice(lines, header.end))

        def tagged_chunks() -> Iterator[tuple[list[Line], Tagged]]:
            first = header.end + 1
            for chunk in chunks(lines, options.chunk_rows, lambda line: is_row(line[0])):
                table = read_rows(header, [[line for line, _ in chunk]], first)
                if not table.cells.shape[0]:
                    raise FileError("there is no row to tag")
                yield chunk, tagger(features(table))
                first += len(chunk)

        if wants_csv(output):
            write_csv((tagged for _, tagged in tagged_chunks()), output)
            return
        new, labels = None, layout.get("label_columns") or layout["label_names"]
        if layout["format"] is None:
            labels = [*layout.get("label_columns", []), *_last_labels(header)]
        with atomic_text(output, source.encoding) as text:
            for chunk, tagged in tagged_chunks():
                columns = prediction_columns(tagged)
                if new is None:
                    numeric = [n for n in columns if pd.Series(columns[n]).dtype.kind in "iuf"]
                    new = NewAttributes(header, labels, list(columns), numeric)
                    text.writelines(new.in_header(header_lines))
                text.writelines(new.in_rows(chunk, zip(*columns.values(), strict=True)))


def _features(layout: Layout, header: Header, source: Source, options: FileOptions) -> Features:
    if layout["format"] is not None:
        return partial(trained_features, layout=layout)
    if not layout.get("by_position"):
        return features_by_name(layout, header)
    lines = (line for line, _ in islice(source.written_lines(), header.end, None))
    first_rows = read_rows(header, [next(chunks(lines, ROWS_JUDGED, is_row))], header.end + 1)
    return features_by_position(layout, first_rows, source, options)


def _last_labels(header: Header) -> list[str]:
    """Return the labels that MEKA counts from the end, and which must therefore stay there."""
    count = meka_label_count(header.relation) or 0
    return [each.name for each in header.attributes[count:]] if count < 0 else []


def trained_features(table: ArffTable, layout: Layout) -> Any:
    """Pick the training file's attributes by name, and code them as they were coded there."""
    trained = tuple(
        Attribute(name, kind, (*values,)) for name, kind, values in layout["attributes"]
    )
    position_of = {each.name: position for position, each in enumerate(table.header.attributes)}
    if absent := [each.name for each in trained if each.name not in position_of]:
        raise FileError(f"the model needs {shown_list(absent)}, but no attribute is called so")
    positions = [position_of[each.name] for each in trained]
    header = replace(table.header, attributes=tuple(table.header.attributes[i] for i in positions))
    table = replace(table, header=header, cells=table.cells[:, positions])
    if layout["roles"] is not None:
        # A table's categories and texts go by their spelling, so new ones do no harm.
        for ours, theirs in zip(header.attributes, trained, strict=True):
            if ours.kind != theirs.kind:
                raise FileError(
                    f"{ours.name!r} is {ours.kind} here and {theirs.kind} in the training file",
                    ours.line,
                )
        return feature_frame(table, layout["roles"])
    table = align(table, Schema(Header("", trained), (), ()), "the training file")
    return encode_features(table.cells, trained, list(range(len(trained))))
