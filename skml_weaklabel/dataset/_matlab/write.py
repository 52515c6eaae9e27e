"""Copying a MATLAB file with one variable replaced or added."""

import io
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.io import loadmat, savemat, whosmat

from ..._core.arrays import Matrix, to_dense
from ..._core.notices import warn
from ..._io.source import Source
from ..._io.text_files import atomic_bytes
from ..._labels.tags import tag_matrix
from .._dataset import Dataset
from .._format import Copy, Layout, Tagger
from .._names import as_names
from .._options import FileOptions
from .._predictions import require_only_tags, wants_csv, write_csv
from .load import NAME, SUFFIXES, MatlabOrigin
from .variables import Variables

_HEADER_BYTES = 128
# A header ends with the place of any MATLAB objects (none), the version (5 to 7) and byte order.
_PLAIN_HEADER_ENDS = (b"\0" * 8 + b"\0\1IM", b" " * 8 + b"\0\1IM")


def copy(data: Dataset, file: Path, output: Path, options: FileOptions) -> Copy:
    origin, content = data._origin, _copyable_content(Source(file, options.limits))
    assert isinstance(origin, MatlabOrigin)

    def write(labels: Matrix) -> None:
        stream = io.BytesIO(content)
        old = loadmat(stream, variable_names=[origin.labels], mat_dtype=True)[origin.labels]
        is_logical = (origin.labels, old.shape, "logical") in whosmat(stream)
        new = _as_stored(labels, origin, sparse.issparse(old), bool if is_logical else old.dtype)
        _write_with(content, origin.labels, new, output)

    return write


def tag(layout: Layout, file: Path, output: Path, tagger: Tagger, options: FileOptions) -> None:
    as_csv = wants_csv(NAME, SUFFIXES, layout, file, output)
    origin = MatlabOrigin(*(layout[name] for name in MatlabOrigin.__dataclass_fields__))
    source, width = Source(file, options.limits), len(layout["feature_names"])
    with source.blamed():
        variables = Variables(source, as_names("ignore", options.ignore))
        variables.matrices.pop(origin.labels, None)
        name = variables.find_features((width,), origin.labels, paired=False)
    X = variables.matrices[name]
    is_turned = X.shape[1] != width or (X.shape[0] == width and origin.has_feature_per_row)
    if is_turned != origin.has_feature_per_row:
        warn(
            f"{file}: {name!r} has the shape {X.shape}, so each of its "
            f"{'columns' if is_turned else 'rows'} is read as an example, unlike in training. "
            f"If that is wrong, give it the model's {width} features."
        )
    X = X.T if is_turned else X
    X = sparse.csr_matrix(X) if sparse.issparse(X) else X
    size = options.chunk_rows
    tagged_chunks = (tagger(X[i : i + size].astype(float)) for i in range(0, X.shape[0], size))
    if as_csv:
        write_csv(tagged_chunks, output)
        return
    if "predicted" in variables.all:
        raise ValueError(f"{file} already has a variable 'predicted'. Rename that one.")
    content, blocks = _copyable_content(source), []
    for tagged in tagged_chunks:
        require_only_tags(tagged, output)
        blocks.append(tag_matrix(tagged.tags, layout["label_names"])[0])
    as_sparse = sparse.issparse(X) and not origin.irrelevant
    predicted = _as_stored(sparse.vstack(blocks), origin, as_sparse, float)
    _write_with(content, "predicted", predicted, output)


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


def _copyable_content(source: Source) -> bytes:
    content = b"".join(source.byte_chunks())
    if not content[:_HEADER_BYTES].endswith(_PLAIN_HEADER_ENDS):
        raise ValueError(
            f"{source.name} cannot be copied whole: it is very old, or holds objects such as "
            "tables or strings. Save only its matrices, with save(..., '-v7')."
        )
    return content


def _write_with(content: bytes, name: str, matrix: Matrix, output: Path) -> None:
    """Copy the other variables byte for byte, since reading and saving them may change them."""
    new = io.BytesIO()
    savemat(new, {name: matrix}, do_compression=True)
    variables = _variables(content) | _variables(new.getvalue())
    with atomic_bytes(output) as file:
        file.write(content[:_HEADER_BYTES])
        file.writelines(variables.values())


def _variables(content: bytes) -> dict[str, bytes]:
    """Return each variable's bytes, which begin with four of type and four of length."""
    variables, start = {}, _HEADER_BYTES
    for name, *_ in whosmat(io.BytesIO(content)):
        end = start + 8 + int.from_bytes(content[start + 4 : start + 8], "little")
        variables[name], start = content[start:end], end
    return variables
