"""Copying a MATLAB file with one variable replaced or added."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.io import loadmat, savemat, whosmat

from ..._core.arrays import Matrix, to_dense
from ..._core.messages import with_options
from ..._io.errors import FileError
from ..._io.source import Source
from ..._io.text_files import atomic_bytes
from ..._labels.tags import tag_matrix
from .._dataset import Dataset
from .._format import LABELS_MOVED, Copy, Layout, Tagger
from .._names import as_names
from .._options import FileOptions
from .._original import reopened, save_as_copy
from .._predictions import (
    require_only_tags,
    require_own_format_or_csv,
    require_trained_on,
    wants_csv,
    write_csv,
)
from .by_position import origin_for
from .content import HEADER_BYTES, Content, elements
from .load import LAYOUT_FIELDS, NAME, SUFFIXES, MatlabOrigin
from .variables import Variables

# A header ends with the place of any MATLAB objects (none), the version (5 to 7) and byte order.
_PLAIN_HEADER_ENDS = (b"\0" * 8 + b"\0\1IM", b" " * 8 + b"\0\1IM")


def copy(data: Dataset, file: Path, output: Path, options: FileOptions) -> Copy:
    return _copy(data, Source(file, options.limits), output, str(file))


def save(data: Dataset, path: Path) -> None:
    def copy_of(content: bytes) -> Copy:
        return _copy(data, reopened(content), path, f"The file of {data.name}")

    original = data._origin.original if isinstance(data._origin, MatlabOrigin) else None
    save_as_copy(data, path, NAME, original, copy_of)


def _copy(data: Dataset, source: Source, output: Path, called: str) -> Copy:
    origin = data._origin
    assert isinstance(origin, MatlabOrigin)
    with source.blamed():
        content = _copyable(Content(source), called)

    def write(labels: Matrix) -> None:
        stream = io.BytesIO(content)
        old = loadmat(stream, variable_names=[origin.labels], mat_dtype=True)[origin.labels]
        is_logical = (origin.labels, old.shape, "logical") in whosmat(stream)
        new = _as_stored(labels, origin, sparse.issparse(old), bool if is_logical else old.dtype)
        _write_with(content, origin.labels, new, output)

    return write


def check_tag_output(file: Path, output: Path, further_columns: Sequence[str]) -> None:
    require_own_format_or_csv(SUFFIXES, file, output)
    require_only_tags(further_columns, output)


def tag(layout: Layout, file: Path, output: Path, tagger: Tagger, options: FileOptions) -> None:
    require_trained_on(NAME, layout, file)
    source, width = Source(file, options.limits), len(layout["feature_names"])
    with source.blamed():
        content = Content(source)
        variables = Variables(content, as_names("ignore", options.ignore))
        if layout["format"] is None:
            origin = origin_for(layout, variables, options)
        else:
            origin = MatlabOrigin(*(layout[name] for name in LAYOUT_FIELDS))
        variables.matrices.pop(origin.labels, None)
        X = variables.matrices[variables.find_features((width,), origin.labels, paired=False)]
        is_turned = _has_feature_per_row(X.shape, width, origin, options.features_in)
    X = X.T if is_turned else X
    X = sparse.csr_matrix(X) if sparse.issparse(X) else X
    size = options.chunk_rows
    tagged_chunks = (tagger(X[i : i + size].astype(float)) for i in range(0, X.shape[0], size))
    if wants_csv(output):
        write_csv(tagged_chunks, output)
        return
    if layout.get(LABELS_MOVED):
        raise ValueError(
            f"The model's guide has merged or added labels, and {output.name} has no names to tell "
            "which is which. End the output's name with .csv."
        )
    if "predicted" in content.declared:
        raise ValueError(f"{file} already has a variable 'predicted'. Rename that one.")
    copied = _copyable(content, str(file))
    blocks = [tag_matrix(tagged.tags, layout["label_names"])[0] for tagged in tagged_chunks]
    as_sparse = sparse.issparse(X) and not origin.irrelevant
    predicted = _as_stored(sparse.vstack(blocks), origin, as_sparse, float)
    _write_with(copied, "predicted", predicted, output)


def _has_feature_per_row(
    shape: tuple[int, ...], width: int, origin: MatlabOrigin, features_in: str | None
) -> bool:
    """Take the features to lie as stated, or else as they did in training."""
    in_rows = origin.has_feature_per_row if features_in is None else features_in == "rows"
    if (found := shape[0 if in_rows else 1]) != width:
        given, other = ("rows", "columns") if in_rows else ("columns", "rows")
        raise FileError(
            f"the model needs {width} features, but their matrix has {found} {given}; "
            + with_options(f"if its {width} {other} are the features, pass `features_in='{other}'`")
        )
    return in_rows


def _as_stored(labels: Matrix, origin: MatlabOrigin, as_sparse: bool, dtype: type) -> Matrix:
    """Return 0/1 labels with the orientation and the numbers of the file's own."""
    labels = labels.T if origin.has_label_per_row else labels
    if origin.irrelevant:
        labels = np.where(to_dense(labels) == 1, 1, -1)
        dtype = dtype if np.dtype(dtype).kind in "if" else float
    if as_sparse:
        # MATLAB's sparse matrices are logical or double.
        return sparse.csc_matrix(labels, dtype=bool if dtype is bool else float)
    return to_dense(labels).astype(dtype)


def _copyable(content: Content, called: str) -> bytes:
    if not content.bytes[:HEADER_BYTES].endswith(_PLAIN_HEADER_ENDS):
        raise ValueError(
            f"{called} cannot be copied whole: it is very old, or holds objects such as "
            "tables or strings. Save only its matrices, with save(..., '-v7')."
        )
    return content.bytes


def _write_with(content: bytes, name: str, matrix: Matrix, output: Path) -> None:
    """Copy the other variables byte for byte, since reading and saving them may change them."""
    new = io.BytesIO()
    savemat(new, {name: matrix}, do_compression=True)
    variables = _variables(content) | _variables(new.getvalue())
    with atomic_bytes(output) as file:
        file.write(content[:HEADER_BYTES])
        file.writelines(variables.values())


def _variables(content: bytes) -> dict[str, memoryview]:
    names = [name for name, *_ in whosmat(io.BytesIO(content))]
    return dict(zip(names, elements(content), strict=True))
