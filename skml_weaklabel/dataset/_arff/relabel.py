"""Changing the labels in a file's text, and nothing else."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse

from ..._core.arrays import Matrix, to_dense
from ..._core.tags import tag_lists
from .._dataset import Dataset
from .._predictions import TAG_SEPARATOR
from .errors import ArffLimits
from .header import Attribute
from .labels import declared_numbers
from .new_attributes import NewAttributes
from .save import Destination
from .schema import Schema, schema_of
from .source import Source
from .syntax import tokenize
from .table import is_row, split_row
from .writer import quote_value


class RelabelledCopy:
    """A copy of the file that ``data`` was loaded from, to be written with other labels.

    Making one checks both paths, so that a fault shows before the labels are computed.
    """

    def __init__(
        self,
        data: Dataset,
        file: Path,
        output: Path,
        *,
        overwrite: bool,
        limits: ArffLimits | None,
        added_column: str | None = None,
    ) -> None:
        if not file.is_file():
            raise ValueError(f"{file} is read twice, so it must be a regular file, not a pipe.")
        schema = schema_of(data)
        assert schema is not None
        self._data, self._schema = data, schema
        self._source = Source(file, limits or ArffLimits(), schema.codec)
        self._added = None
        if added_column is not None:
            self._added = NewAttributes(schema.header, data.label_names, [added_column])
        self._destination = Destination(output, data, schema.dialect or "mulan", overwrite)

    def write(self, labels: Matrix) -> None:
        source, data = self._source, self._data
        if self._added:
            lines = _with_added(source, self._added, data, labels)
        else:
            lines = _relabel(source, self._schema, data, labels)
        with source.blamed():
            self._destination.write(lines, source.encoding)


def _with_added(
    source: Source, added: NewAttributes, data: Dataset, labels: Matrix
) -> Iterator[str]:
    is_new = sparse.csr_matrix(labels == 1) > sparse.csr_matrix(data.y == 1)
    tags = tag_lists(is_new, data.label_names)
    lines = source.written_lines()
    yield from added.in_header(list(islice(lines, added.header.end)))
    yield from added.in_rows(lines, ([TAG_SEPARATOR.join(row)] for row in tags))


def _relabel(source: Source, schema: Schema, data: Dataset, labels: Matrix) -> Iterator[str]:
    attributes = schema.header.attributes
    spellings = [
        (_spelling(attributes[position], irrelevant), _spelling(attributes[position], 1))
        for position, irrelevant in zip(schema.labels, schema.irrelevant, strict=True)
    ]
    row = 0
    for number, (line, ending) in enumerate(source.written_lines(), start=1):
        if number > schema.header.end and is_row(line):
            changes = {}
            new, old = to_dense(labels[row]).ravel(), to_dense(data.y[row]).ravel()
            for label in np.flatnonzero(new != old):
                spelling = spellings[label][int(new[label])]
                if spelling is None:
                    raise ValueError(
                        f"The label {data.label_names[label]!r} declares no value for "
                        f"{('irrelevant', 'relevant')[int(new[label])]}. Add one to the header, "
                        "or check the label encoding."
                    )
                changes[schema.labels[label]] = spelling
            line = _edit(line, changes, len(attributes)) if changes else line
            row += 1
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
