"""Changing the labels in a file's text, and nothing else."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix, to_dense
from ..._core.notices import warn
from ..._io.errors import shown
from ..._io.source import Source
from ..._labels.hierarchy import ancestors
from ..._labels.tags import tag_lists
from .._dataset import Dataset
from .._format import Copy
from .._options import FileOptions
from .._predictions import TAG_SEPARATOR
from .clus import class_cell, class_position
from .header import Attribute, Header, parse_header
from .labels import declared_numbers
from .new_attributes import NewAttributes
from .save import Destination
from .schema import Schema, schema_of
from .syntax import tokenize
from .table import is_row, split_row
from .writer import quote_value


def copy(data: Dataset, file: Path, output: Path, options: FileOptions) -> Copy:
    schema = schema_of(data)
    assert schema is not None
    source, header = Source(file, options.limits, schema.codec), schema.header
    if schema.dialect == "clus":
        # The schema has an attribute for each class, and the file has one for all.
        header, _ = parse_header(source.line_batches(), source.limits)
    name = options.added_column
    added = None if name is None else NewAttributes(header, data.label_names, [name])
    destination = Destination(output, data, schema.dialect or "mulan", options.overwrite)
    _warn_if_other_tools_differ(schema, output)

    def write(labels: Matrix) -> None:
        if added:
            lines = _with_added(source, added, data, labels)
        elif (position := class_position(header)) is not None:
            lines = _edited(source, header, _class_changes(position, data, labels))
        else:
            lines = _edited(source, header, _label_changes(schema, data, labels))
        with source.blamed():
            destination.write(lines, source.encoding)

    return write


def _with_added(
    source: Source, added: NewAttributes, data: Dataset, labels: Matrix
) -> Iterator[str]:
    is_new = sparse.csr_matrix(labels == 1) > sparse.csr_matrix(data.y == 1)
    tags = tag_lists(is_new, data.label_names)
    lines = source.written_lines()
    yield from added.in_header(list(islice(lines, added.header.end)))
    yield from added.in_rows(lines, ([TAG_SEPARATOR.join(row)] for row in tags))


def _warn_if_other_tools_differ(schema: Schema, output: Path) -> None:
    """A copy keeps the declarations, which Mulan or MEKA may not take as we do."""
    labels = [schema.header.attributes[position] for position in schema.labels]
    advice = "save_arff(load_arff(...), ...) writes the labels as {0,1}, which both tools read."
    has_meka_options = "-C" in schema.header.relation.partition(":")[2]
    if schema.dialect == "meka" or (schema.dialect is None and has_meka_options):
        nominal = (label for label in labels if label.kind == "nominal")
        if odd := next((a for a in nominal if declared_numbers(a)[1:] != [1]), None):
            warn(
                f"MEKA will misread {output.name}: it takes a label's second value for relevant, "
                f"and {shown(odd.name)} is declared {{{','.join(odd.values)}}}. {advice}"
            )
    if schema.dialect in ("mulan", None):
        if len(labels) < 2:
            warn(f"Mulan will not load {output.name}, since it needs at least two labels.")
        elif odd := next((a for a in labels if set(a.values) != {"0", "1"}), None):
            warn(
                f"Mulan will not load {output.name} as multi-label data, since "
                f"{shown(odd.name)} is not declared {{0,1}}. {advice}"
            )


def _rows(data: Dataset, labels: Matrix) -> Iterator[tuple[Array, Array]]:
    """Yield each row's new labels and its old ones."""
    for row in range(labels.shape[0]):
        yield to_dense(labels[row]).ravel(), to_dense(data.y[row]).ravel()


def _label_changes(schema: Schema, data: Dataset, labels: Matrix) -> Iterator[dict[int, str]]:
    """Yield, for each row, the new text of the cells that change, by position."""
    attributes = schema.header.attributes
    spellings = [
        (_spelling(attributes[position], irrelevant), _spelling(attributes[position], 1))
        for position, irrelevant in zip(schema.labels, schema.irrelevant, strict=True)
    ]
    for new, old in _rows(data, labels):
        changes = {}
        for label in np.flatnonzero(new != old):
            spelling = spellings[label][int(new[label])]
            if spelling is None:
                raise ValueError(
                    f"The label {data.label_names[label]!r} declares no value for "
                    f"{('irrelevant', 'relevant')[int(new[label])]}. Add one to the header, "
                    "or check the label encoding."
                )
            changes[schema.labels[label]] = spelling
        yield changes


def _class_changes(position: int, data: Dataset, labels: Matrix) -> Iterator[dict[int, str]]:
    names = data.label_names
    above = ancestors(data.hierarchy, names, len(names))
    for new, old in _rows(data, labels):
        yield {position: quote_value(class_cell(new, names, above))} if (new != old).any() else {}


def _edited(source: Source, header: Header, changes: Iterator[dict[int, str]]) -> Iterator[str]:
    for number, (line, ending) in enumerate(source.written_lines(), start=1):
        if number > header.end and is_row(line) and (cells := next(changes)):
            line = _edit(line, cells, len(header.attributes))
        yield line + ending


def _spelling(attribute: Attribute, number: int) -> str | None:
    if attribute.kind == "numeric":
        return str(number)
    declared = dict(zip(declared_numbers(attribute), attribute.values, strict=True))
    return quote_value(declared[number]) if number in declared else None


def _edit(line: str, changes: dict[int, str], n_attributes: int) -> str:
    tokens = tokenize(line)
    row = split_row(tokens, n_attributes)
    if row.closing is not None:
        cells = {position: line[token.start : token.end] for position, token in row.cells.items()}
        body = ",".join(
            f"{position} {text}" for position, text in sorted((cells | changes).items())
        )
        return line[: tokens[0].end] + body + line[row.closing.start :]
    for position in sorted(changes, reverse=True):
        token = row.cells[position]
        line = line[: token.start] + changes[position] + line[token.end :]
    return line
