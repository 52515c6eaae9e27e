"""Loading a LibSVM file."""

from dataclasses import dataclass
from pathlib import Path

from scipy import sparse

from ..._core.notices import warn
from ..._core.parameters import NONE, one_of
from ..._io.errors import FileError
from ..._io.source import Source
from ..._io.text_files import without_compression_suffix
from ..._labels.size import prefers_sparse
from ..._labels.tags import tag_matrix
from .._dataset import Dataset
from .._format import Layout
from .._label_values import dense_labels
from .._options import FileOptions
from .rows import LibsvmReader

NAME = "LibSVM"
SUFFIXES = (".svm", ".libsvm", ".svmlight", ".xc")


@dataclass(frozen=True)
class LibsvmOrigin:
    """What a data set remembers of its file. Users' pickles hold it, so its name stays."""

    #: The index of the first feature, 0 or 1.
    first_index: int
    codec: str


def load(path: Path, options: FileOptions) -> Dataset:
    (NONE | one_of("positive_only", "nan")).check("label_encoding", options.label_encoding)
    source = Source(path, options.limits, options.encoding)
    reader = LibsvmReader(source)
    blocks, labels = [], []
    for chunk in reader.chunks(options.chunk_rows):
        blocks.append(chunk.X)
        labels.extend(chunk.labels)
    end = max(block.shape[1] for block in blocks)
    for block in blocks:
        block.resize(block.shape[0], end)
    X = sparse.vstack(blocks, format="csr")

    if (like := options.like) is not None:
        if not isinstance(origin := getattr(like, "_origin", None), LibsvmOrigin):
            raise ValueError("like must be a Dataset that was loaded from a LibSVM file.")
        first, width, names = origin.first_index, like.X.shape[1], like.label_names
    elif reader.counts:
        first, width = 0, reader.counts.features
        names = list(map(str, range(reader.counts.labels)))
    else:
        first = 0 if (X.indices == 0).any() else 1
        width = end - first
        names = list(map(str, sorted({label for row in labels for label in row})))
    if not names or not width:
        raise FileError(f"no row has a {'feature' if names else 'label'}", file=source.name)

    y, _ = tag_matrix((map(str, row) for row in labels), names)
    sparse_labels = prefers_sparse(options.sparse_labels, y.shape)
    return Dataset(
        known_features(X, first, width),
        y if sparse_labels else dense_labels(y, path),
        [f"x{index}" for index in range(first, first + width)],
        names,
        label_encoding=options.label_encoding,
        name=without_compression_suffix(path).stem,
        _origin=LibsvmOrigin(first, source.encoding.codec),
        sparse_labels=sparse_labels,
    )


def known_features(X: sparse.csr_matrix, first: int, width: int) -> sparse.csr_matrix:
    """Return the ``width`` columns from ``first`` on, with a warning if others hold anything."""
    is_outside = (X.indices < first) | (X.indices >= first + width)
    if X.data[is_outside].any():
        warn(
            f"Features outside the training file's indices, {first} to {first + width - 1}, are "
            "left out. Check that both files number their features alike."
        )
    X.resize(X.shape[0], first + width)
    return X[:, first:]


def layout(data: Dataset) -> Layout | None:
    origin = data._origin
    return {"first_index": origin.first_index} if isinstance(origin, LibsvmOrigin) else None
