"""Changing the labels in a file's text, and nothing else."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..._core.arrays import Array
from .._dataset import Dataset
from .errors import ArffLimits
from .header import Attribute
from .labels import declared_numbers
from .save import Destination
from .schema import Schema, schema_of
from .source import Source
from .syntax import tokenize
from .table import split_row
from .writer import quote_value

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


class RelabelledCopy:
    """A copy of the file that ``data`` was loaded from, to be written with other labels.

    Making one checks both paths, so that a fault shows before the labels are computed.
    """

    def __init__(
        self, data: Dataset, file: Path, output: Path, *, overwrite: bool, limits: ArffLimits | None
    ) -> None:
        if not file.is_file():
            raise ValueError(f"{file} is read twice, so it must be a regular file, not a pipe.")
        schema = schema_of(data)
        assert schema is not None
        self._data, self._schema = data, schema
        self._source = Source(file, limits or ArffLimits())
        self._destination = Destination(output, data, schema.dialect or "mulan", overwrite)

    def write(self, labels: Array) -> None:
        source = self._source
        lines = source.parse(lambda _: list(_relabel(source, self._schema, self._data, labels)))
        self._destination.write(lines, source.encoding or "utf-8")


def _relabel(source: Source, schema: Schema, data: Dataset, labels: Array) -> Iterator[str]:
    attributes = schema.header.attributes
    spellings = [
        (_spelling(attributes[position], irrelevant), _spelling(attributes[position], 1))
        for position, irrelevant in zip(schema.labels, schema.irrelevant, strict=True)
    ]
    row = 0
    for number, match in enumerate(_LINE.finditer("".join(source.text_chunks())), start=1):
        line, ending = match.groups()
        if number > schema.header.end and line.lstrip(" \t\x0b\x0c,")[:1] not in ("", "%"):
            changes = {}
            for label in np.flatnonzero(labels[row] != data.y[row]):
                spelling = spellings[label][labels[row, label]]
                if spelling is None:
                    raise ValueError(
                        f"The label {data.label_names[label]!r} declares no value for "
                        f"{('irrelevant', 'relevant')[labels[row, label]]}. Add one to the header, "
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
