"""Writing an ARFF file again with predicted tags, a chunk of rows at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from ..._io.errors import FileError, shown_list
from ..._io.limits import FileLimits
from ..._io.source import Source
from ..._io.text_files import atomic_text
from .._columns import encode_features
from .._dataset import Dataset
from .._format import Layout, Tagged, Tagger
from .._predictions import prediction_columns, require_trained_on, wants_csv, write_csv
from .frame import feature_frame
from .header import Attribute, Header, parse_header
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


def tag(
    layout: Layout,
    file: Path,
    output: Path,
    tagger: Tagger,
    *,
    chunk_rows: int,
    progress: Callable[[int], object],
    encoding: str | None = None,
    limits: FileLimits | None = None,
) -> int:
    require_trained_on("ARFF", layout, file)
    as_csv = wants_csv(file, output, (".arff",))
    source = Source(file, limits, encoding)
    with source.blamed():
        header, _ = parse_header(source.line_batches(), source.limits)
        lines = source.written_lines()
        header_lines = list(islice(lines, header.end))

        def tagged_chunks() -> Iterator[tuple[list[Line], Tagged]]:
            first = header.end + 1
            for chunk in _chunks(lines, chunk_rows):
                table = read_rows(header, [[line for line, _ in chunk]], first)
                if not table.cells.shape[0]:
                    raise FileError("there is no row to tag")
                yield chunk, tagger(_features(table, layout))
                progress(table.cells.shape[0])
                first += len(chunk)

        if as_csv:
            return write_csv((tagged for _, tagged in tagged_chunks()), output)
        count, new = 0, None
        with atomic_text(output, source.encoding) as text:
            for chunk, tagged in tagged_chunks():
                columns = prediction_columns(tagged)
                if new is None:
                    numeric = [name for name, cells in columns.items() if _are_numbers(cells)]
                    new = NewAttributes(header, layout["label_names"], list(columns), numeric)
                    text.writelines(new.in_header(header_lines))
                text.writelines(new.in_rows(chunk, zip(*columns.values(), strict=True)))
                count += len(tagged.tags)
        return count


def _chunks(lines: Iterator[Line], size: int) -> Iterator[list[Line]]:
    """Yield runs of lines with up to ``size`` rows. Comments go with the row before them."""
    chunk: list[Line] = []
    rows = 0
    for line in lines:
        rows += is_row(line[0])
        if rows > size:
            yield chunk
            chunk, rows = [], 1
        chunk.append(line)
    yield chunk


def _are_numbers(cells: list[object]) -> bool:
    return pd.Series(cells).dtype.kind in "iuf"


def _features(table: ArffTable, layout: Layout) -> Any:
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
