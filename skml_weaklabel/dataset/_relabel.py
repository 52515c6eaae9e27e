"""Changing the labels in a file's text, and nothing else."""

import re
from collections.abc import Iterator

import numpy as np

from .._core.arrays import Array
from ._arff.header import Attribute
from ._arff.rows import split_row
from ._arff.source import Source
from ._arff.tokens import tokenize
from ._arff.writer import quote_value
from ._dataset import Dataset
from ._label_cells import declared_numbers

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


def relabelled_lines(source: Source, data: Dataset, labels: Array) -> list[str]:
    """Return the lines of the file that ``data`` was loaded from, with ``labels`` in them."""
    return source.parse(lambda _: list(_relabel(source, data, labels)))


def _relabel(source: Source, data: Dataset, labels: Array) -> Iterator[str]:
    schema = data._schema
    assert schema is not None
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
