"""What a data set keeps of its file, so that writing it again loses nothing."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..._io.errors import FileError
from ..._io.limits import FileLimits
from .._dataset import Dataset
from .._options import FileOptions
from .formats.kinds import KINDS, name_of
from .formats.table import TableFile
from .labelling import Labelling
from .labels import ones_of

#: A file's content and how it was read, as plain values.
StoredSource = dict[str, Any]

_READING = ["encoding", "separator", "header_row", "sheet", "decimal", "date_order", "unreadable"]
_READING += ["label_threshold", "groups"]


def stored_source(
    table: TableFile, labelling: Labelling, data: Dataset, trained_conventions: dict[str, str]
) -> StoredSource:
    return {
        "kind": name_of(type(table)),
        "name": table.path.name,
        "content": table.path.read_bytes(),
        "expected": list(table.expected),
        "options": {name: getattr(table.options, name) for name in _READING},
        "limits": asdict(table.limits),
        "trained_conventions": trained_conventions,
        "labelling": labelling.stored(),
        "roles": dict(data.roles),
        "label_names": list(data.label_names),
        "label_encoding": data.label_encoding,
        "ones": ones_of(data.y),
        "unknown": None if data.sparse_labels else np.packbits(np.isnan(data.y), axis=1),
    }


def opened_at(source: StoredSource, path: Path) -> TableFile:
    options = replace(FileOptions(**source["options"]), limits=FileLimits(**source["limits"]))
    return KINDS[source["kind"]][0](path, source["expected"], options)


@contextmanager
def reopened(source: StoredSource) -> Iterator[TableFile]:
    """Yield the table as it was when it was loaded, whatever has become of its file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, source["name"])
        path.write_bytes(source["content"])
        try:
            yield opened_at(source, path)
        except FileError as error:
            raise FileError(error.cause, error.line, source["name"], error.unit) from error
